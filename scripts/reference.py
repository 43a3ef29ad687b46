"""Writes the pages of the manual that are made from the code: the commands, and the app's keys."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import click
from textual.binding import BindingType

from llmtui.cli.main import cli
from llmtui.ui.app import Workbench
from llmtui.ui.keys import explained, key_names
from llmtui.ui.tab import TABS, tab_class
from llmtui.ui.widgets.table import RowTable

DOCS = Path(__file__).parent.parent / "docs"
NOTICE = "<!-- Made by `make docs`. Edit the code, not this page. -->"


def command_sections(command: click.Command, name: str, parent: click.Context | None) -> Iterator[str]:
    context = click.Context(command, parent, name, terminal_width=100, **command.context_settings)
    yield f"## {context.command_path}\n\n```text\n{command.get_help(context)}\n```"
    if isinstance(command, click.Group):
        for child_name in command.list_commands(context):
            if child := command.get_command(context, child_name):
                yield from command_sections(child, child_name, context)


def key_table(bindings: Iterable[BindingType]) -> str:
    rows = (
        f"| {' '.join(f'`{name}`' for name in key_names(binding).split())} | {binding.tooltip} |"
        for binding in explained(bindings)
    )
    return "\n".join(["| Key | Does |", "|---|---|", *rows])


def key_sections() -> Iterator[str]:
    yield "`?` shows these in [the app](app.md), and `Ctrl+P` searches them."
    yield f"## Everywhere\n\n{key_table(Workbench.BINDINGS)}"
    yield f"## In lists\n\n{key_table(RowTable.BINDINGS)}"
    for name, title in TABS.items():
        yield f"## {title}\n\n{key_table(tab_class(name).BINDINGS)}"


def pages() -> dict[Path, str]:
    sections = {"Commands": command_sections(cli, "llmtui", None), "Keys": key_sections()}
    return {
        DOCS / f"{title.lower()}.md": "\n\n".join([f"# {title}", NOTICE, *parts]) + "\n"
        for title, parts in sections.items()
    }


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
