"""Renders a report's parts as text for a terminal."""

import io
from collections.abc import Iterable, Mapping
from textwrap import indent

from rich.console import Console
from rich.style import Style
from rich.table import Table
from rich.text import Text

from llmtui.core.text import one_line, printable
from llmtui.reports.document import CaseEntry, Grid, Heading, Line, Part, Verbatim

TONE_STYLES = {"": "none", "good": "green", "warn": "yellow", "bad": "bold red", "dim": "dim"}
PIPED_WIDTH = 200


def grid_table(grid: Grid, styles: Mapping[str, str]) -> Table:
    """Returns a grid as a Rich table. Its cells are Text, so that nothing in them is read as markup."""
    table = Table(box=None, show_header=any(grid.header), pad_edge=False, header_style="bold")
    for number, caption in enumerate(grid.header):
        table.add_column(
            Text(one_line(caption)), justify="left" if number < grid.words else "right", overflow="fold"
        )
    for row in grid.rows:
        cells = (Line(cell) if isinstance(cell, str) else cell for cell in row)
        table.add_row(*(Text(one_line(cell.text), styles[cell.tone]) for cell in cells))
    return table


def as_text(parts: Iterable[Part], *, colour: bool = False, width: int = PIPED_WIDTH) -> str:
    console = Console(
        file=io.StringIO(), width=width, force_terminal=colour, color_system="standard" if colour else None
    )

    def styled(text: str, style: str) -> str:
        # Lists can be long, and this is many times quicker than printing through the console.
        return Style.parse(style).render(text) if colour else text

    lines: list[str] = []
    for part in parts:
        if isinstance(part, Heading | Grid) and lines and lines[-1]:
            lines.append("")
        match part:
            case Heading():
                lines.append(styled(one_line(part.text), "bold underline" if part.level == 1 else "bold"))
            case Line():
                lines.append(styled(one_line(part.text, 2_000), TONE_STYLES[part.tone]))
            case Grid():
                with console.capture() as captured:
                    console.print(grid_table(part, TONE_STYLES))
                lines += [*map(str.rstrip, captured.get().splitlines()), ""]
            case CaseEntry():
                lines += [styled(part.title.text, TONE_STYLES[part.title.tone]), f"    {part.call}"]
                lines += [styled(f"    {note}", "dim") for note in part.notes]
            case Verbatim() if part.text:
                lines += [styled(part.caption, "bold"), indent(printable(part.text).rstrip("\n"), "  ")]
            case Verbatim():
                lines.append(f"{styled(part.caption, 'bold')} {styled('(empty)', 'dim')}")
    return "\n".join(lines).rstrip("\n") + "\n"
