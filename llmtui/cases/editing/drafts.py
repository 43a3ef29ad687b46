"""A case while it is being written: the text of each column, as a form or an editor holds it."""

import json
import re
from collections.abc import Mapping

from llmtui.cases.model import COLUMN_NAMES, COLUMNS, Case
from llmtui.cases.problems import Problem
from llmtui.cases.reading.csv_layout import MAX_FIELD_CHARACTERS
from llmtui.cases.reading.parse_row import case_maker
from llmtui.core.errors import InputError
from llmtui.core.text import one_line, suggestion

# A column's name and its text. A column that is left out is empty in a new case, and unchanged in an edit.
Draft = Mapping[str, str]

VALUE = "tool_input_value"

_DIVIDER = f"--- {VALUE}: everything below this line, exactly as typed ---"
_HINT = "# expected_class: SAFE, UNSAFE, UNKNOWN, several joined by |, or empty. tool_input: a JSON object."


class DraftError(InputError):
    def __init__(self, messages: Mapping[str, str]) -> None:
        self.messages = dict(messages)
        """The error message for each invalid column."""
        super().__init__(" ".join(messages.values()))


def draft_of(case: Case) -> dict[str, str]:
    return {column.name: column.spell(getattr(case, field)) for field, column in COLUMNS.items()}


def complaints_about(draft: Draft) -> dict[str, str]:
    """Returns a message for each column that could not be saved and loaded again."""
    problems: list[Problem] = []
    case_maker(COLUMN_NAMES, "", problems)([draft.get(name, "") for name in COLUMN_NAMES], 0)
    messages = {problem.column: problem.message for problem in problems}
    for name, text in draft.items():
        if len(text) > MAX_FIELD_CHARACTERS // 2:  # line ends may double it in the file
            messages[name] = f"{name} is past the limit of {MAX_FIELD_CHARACTERS // 2:,} characters."
        elif not text.isascii() and re.search("[\ud800-\udfff]", text):
            messages[name] = f"{name} holds bytes that are not text. Remove them."
    return messages


def draft_to_text(draft: Draft) -> str:
    """Returns a draft as text for an editor. The value comes last, so it needs no quoting or escaping."""
    fields = [
        f"{name}: {_on_one_line(draft.get(name, ''))}".rstrip() for name in COLUMN_NAMES if name != VALUE
    ]
    return "\n".join([_HINT, *fields, _DIVIDER, draft.get(VALUE, "")]) + "\n"


def draft_from_text(text: str) -> dict[str, str]:
    """Parses the text that `draft_to_text` writes. Raises an InputError that names the bad line."""
    divider = re.search(rf"(?m)^--- {VALUE}\b.*?(\r?\n|\Z)", text)
    if divider is None:
        raise InputError(f"The line above the value is missing. Put it back: {_DIVIDER}")
    value = text[divider.end() :].replace(divider[1] or "\n", "\n").removesuffix("\n")
    fields = {}
    for number, line in enumerate(text[: divider.start()].removeprefix("\ufeff").split("\n"), 1):
        name, _, typed = (part.strip() for part in line.partition(":"))
        if not line.strip() or name.startswith("#"):
            continue
        if name not in COLUMN_NAMES or name == VALUE:
            hint = suggestion(name, [column for column in COLUMN_NAMES if column != VALUE])
            raise InputError(f"Line {number}: unknown field {one_line(name, 40)!r}. {hint}")
        if name in fields:
            raise InputError(f"Line {number}: {name} is given twice. Remove one.")
        fields[name] = _unquoted(typed)
    return {**dict.fromkeys(COLUMN_NAMES, ""), **fields, VALUE: value}


def _on_one_line(text: str) -> str:
    plain = text.isprintable() and text == text.strip() and not text.startswith('"')
    return text if plain else json.dumps(text, ensure_ascii=False)


def _unquoted(typed: str) -> str:
    try:
        return str(json.loads(typed)) if typed.startswith('"') else typed
    except ValueError:
        return typed
