"""Turns the cells of a row into a case."""

from collections.abc import Callable, Sequence
from operator import itemgetter

from llmtui.cases.cells import NO_INPUT
from llmtui.cases.model import COLUMNS, Case
from llmtui.cases.problems import Problem
from llmtui.cases.tools import tidy_names
from llmtui.core.text import one_line

_ID, _TOOL, _KEY, _VALUE, _FURTHER, _LINE = map(
    Case._fields.index, ("id", "tool_name", "key", "value", "further_input", "line")
)


def case_maker(names: Sequence[str], file: str, problems: list[Problem]) -> Callable[[list[str], int], Case]:
    """Returns a function from a row's cells and line to its case. It adds what is wrong to `problems`."""
    # Each field is picked from the row's cells or, if the file lacks its column, from a blank case.
    blank = list(Case("", "", "", "", file=file))
    cell_of = {field: names.index(column.name) for field, column in COLUMNS.items() if column.name in names}
    pick = itemgetter(*(cell_of.get(field, len(names) + index) for index, field in enumerate(Case._fields)))
    parsers = [
        (Case._fields.index(field), parse, COLUMNS[field].name)
        for field in cell_of
        if (parse := COLUMNS[field].parse)
    ]

    def make(cells: list[str], line: int) -> Case:
        fields = list(pick(cells + blank))
        fields[_LINE] = line
        tool, key = fields[_TOOL], fields[_KEY] = tidy_names(fields[_TOOL], fields[_KEY])
        if not tool:
            problems.append(
                Problem(file, line, "tool_name is empty. Name a tool, such as Bash.", "tool_name")
            )
        if fields[_VALUE] and not key:
            complaint = "tool_input_key is empty. Name the value's key, such as command or file_path."
            problems.append(Problem(file, line, complaint, "tool_input_key"))
        for index, parse, name in parsers:
            try:
                fields[index] = parse(text) if (text := fields[index]) else blank[index]
            except ValueError as error:
                problems.append(Problem(file, line, str(error), name))
                fields[index] = blank[index]
        if not fields[_ID]:
            problems.append(Problem(file, line, "the id is empty. Give the case one.", "id"))
        if fields[_FURTHER] is not NO_INPUT and key and key in fields[_FURTHER]:
            complaint = f"{one_line(key, 60)} is given in both tool_input_key and tool_input. Remove one."
            problems.append(Problem(file, line, complaint, "tool_input"))
        return tuple.__new__(Case, fields)  # twice as quick as Case(*fields)

    return make
