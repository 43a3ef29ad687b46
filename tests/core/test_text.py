from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from llmtui.core.errors import InputError
from llmtui.core.text import decode, one_line, printable


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("text", ["café “x” €5", ":(){ :|:& };: # coding=cp1252 é", "plain"])
def test_text_reads_the_same_however_it_was_saved(text, encoding):
    assert decode(text.encode(encoding), Path("f")).text == text


def test_bytes_that_are_no_text_are_refused():
    with pytest.raises(InputError, match="Save it as UTF-8"):
        decode(b"\x81\x8d\x8f", Path("f"))


def test_colour_codes_are_dropped_and_other_controls_are_spelled_out():
    assert (
        printable("\x1b[31mred\x1b[0m \x1bc \x9b2J \r \u202e\n\tok") == "red \\x1bc \\x9b2J \\r \\u202e\n\tok"
    )


@given(st.text(st.characters() | st.sampled_from("\x1b[0m\r\n\x07\ud800")), st.integers(1, 50))
def test_one_line_is_short_single_and_harmless(text, limit):
    line = one_line(text, limit)
    assert len(line) <= limit
    assert not any(character < " " or "\x7f" <= character <= "\x9f" for character in line)
    assert line.encode().decode() == line
