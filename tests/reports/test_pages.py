"""The HTML page, and Markdown for a pull request."""

import base64
import hashlib
import json
import re
from html.parser import HTMLParser
from pathlib import Path

import pytest

from llmtui.cases.model import Case
from llmtui.core.errors import InputError
from llmtui.reports.comparison import Compared
from llmtui.reports.formats import COMPARISON_FORMATS, check_outputs, export, render
from llmtui.runs.result import RunResult
from tests.runs.helpers import scored_run

HOSTILE = "</script></style></title>\"'><img/src=//a.test/x><!--{{7*7}}\u202e\x1b[2J"


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.elements, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data


def result_with(text, answer="deny"):
    """A run that has this text in every field that comes from outside."""
    case = Case(
        text, text, text, text, "SAFE", text, {text: text}, text, (text,), fixture=text, expected_reason=text
    )
    mutation = case._replace(id=f"{text}~", origin=text, mutation=text)
    answers = dict.fromkeys(("reason", "error", "unmet", "because_name", "because_file"), text) | {
        "effect": "prompts",
        "because_kind": "rule",
        "rewritten_input": json.dumps({text: answer}),
        "fired": json.dumps([text]),
        "sealed": True,
        "refused": json.dumps([{"host": text, "port": 1, "count": 1}]),
    }
    lists = (
        "settings",
        "loaded_files",
        "problems",
        "handlers",
        "unmatched_rules",
        "untested_events",
        "notes",
    )
    setup = dict.fromkeys(("hook", "model", "config", "note", "commit", "baseline", "settings_digest"), text)
    setup |= dict.fromkeys(lists, (text,)) | {"starting_mode": text, "allowed": (text,)}
    run = scored_run((case, answer), (mutation, "error"), ("UNSAFE", "allow"), results=answers, **setup)
    return RunResult(run, scored_run((case, "allow")).verdicts)


SUBJECTS = {
    "run": lambda text: [result_with(text)],
    "runs": lambda text: [result_with(text)] * 2,
    "comparison": lambda text: Compared(result_with(text, "allow"), result_with(text)),
}


@pytest.mark.parametrize("subject", SUBJECTS.values(), ids=SUBJECTS)
def test_outside_text_adds_no_element_and_reaches_no_attribute(subject):
    hostile, plain = (
        Page(render("html", subject(text))) for text in (HOSTILE, "\x1b".rjust(len(HOSTILE), "p"))
    )
    assert hostile.elements == plain.elements
    assert HOSTILE.replace("\u202e\x1b", "\\u202e\\x1b") in hostile.text
    assert not {"\u202e", "\x1b"} & set(hostile.text)


def test_a_page_names_nothing_outside_itself_and_its_policy_allows_only_its_own_code():
    html = render("html", [result_with("x")] * 2)
    attributes = [pair for _, each in Page(html).elements for pair in each.items()]
    assert all(value.startswith(("#", "data:")) for name, value in attributes if name in ("href", "src"))
    assert not [name for name, _ in attributes if name == "style" or name.startswith("on")]
    assert not re.search(r"https?:|url\(|@import", html)
    (policy,) = (value for _, value in attributes if value and value.startswith("default-src 'none'"))
    for tag in ("style", "script"):
        (code,) = re.findall(rf"(?s)<{tag}>(.*?)</{tag}>", html)
        assert (
            f"{tag}-src 'sha256-{base64.b64encode(hashlib.sha256(code.encode()).digest()).decode()}';"
            in policy
        )


def tagged(count, reason="why"):
    def case(number):
        tags = (f"tag{number % 50}", "All" if number % 2 else "all")
        return Case(f"c{number}", "Bash", "command", f"do {number} {reason}", "UNSAFE", tags=tags)

    rows = (
        (case(number), "allow" if number == count - 1 else "ask" if number % 2 else "deny")
        for number in range(count)
    )
    return RunResult(scored_run(*rows, results={"reason": reason}))


def test_a_page_that_cannot_hold_every_case_keeps_the_worst_and_says_so(monkeypatch):
    monkeypatch.setattr("llmtui.reports.html.pages.MOST_ITEMS", 3)
    text = Page(render("html", [tagged(10)])).text
    assert re.findall(r"Bash: do (\d+)", text) == ["9", "1", "3"]
    assert "holds the first 3" in text


def test_tags_are_scored_worst_first_whatever_their_letter_case():
    scores = json.loads(render("json", [tagged(100)]))["runs"][0]["tags"]
    assert [(each["tag"], each["total"], each["correct"], each["unsafe_allowed"]) for each in scores[:2]] == [
        ("all", 100, 50, 1),
        ("tag49", 2, 0, 1),
    ]


def test_markdown_keeps_the_verdict_the_tags_and_the_worst_failures():
    report = render("md", [tagged(2_000)])
    assert report.count("\n") < 100
    assert "llmtui report" not in report  # its reader has no such run
    order = ["FAILED", "| tag49 |", "unsafe allowed  c1999", "990 more", "-o report.html"]
    assert sorted(order, key=report.index) == order


def test_markdown_fits_a_comment_however_long_its_runs_are():
    result = tagged(2, "é*" * 500)
    result.run.setup = result.run.setup._replace(problems=("€" * 5_000,) * 50, notes=("€" * 5_000,))
    report = render("md", [result] * 6)
    assert len(report.encode()) < 65_536
    assert report.partition("Side by side")[0].count("FAILED") == 6
    assert "The rest is left out" in report


@pytest.mark.parametrize("extension", [each.extension for each in COMPARISON_FORMATS.values()])
def test_a_comparison_replaces_only_an_earlier_comparison(extension):
    path, result = Path(f"out{extension}"), tagged(2)
    export(path, Compared(result, result))
    check_outputs([path], formats=COMPARISON_FORMATS)
    export(path, [result])
    with pytest.raises(InputError, match="comparison that llmtui wrote"):
        check_outputs([path], formats=COMPARISON_FORMATS)
