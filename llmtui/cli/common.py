"""What every command shares. Data goes to stdout; progress and messages go to stderr."""

from __future__ import annotations

import os
import sys
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, TextIO

import click

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

    from llmtui.core.folders import Folders
    from llmtui.store import Store


class Installation:
    """The folders and the store, opened on first use. Commands get it with `@click.pass_obj`."""

    @cached_property
    def folders(self) -> Folders:
        from llmtui.core.folders import Folders

        return Folders.locate()

    @cached_property
    def store(self) -> Store:
        from llmtui.store import Store

        return Store(self.folders)

    def name_damaged_files(self) -> None:
        if "store" in vars(self):
            for path, cause in self.store.damaged.items():
                say(f"Warning: {path} is damaged: {cause}")


text_or_json = click.option(
    "--format",
    "output_format",
    type=click.Choice(["text", "json"]),
    default="text",
    help="Text for people, or JSON for programs.",
)


def file_names(ctx: click.Context, param: click.Parameter | None, incomplete: str) -> list[CompletionItem]:
    """Completes file names in the shell, for a value that is often a path but need not be one."""
    from click.shell_completion import CompletionItem

    return [CompletionItem(incomplete, type="file")]


def hand_down_options(ctx: click.Context) -> None:
    """Passes a group's options to its subcommand, so that they may stand before or after its name."""
    ctx.default_map = {str(ctx.invoked_subcommand): ctx.params}


def is_terminal(stream: TextIO | None) -> bool:
    return stream is not None and stream.isatty()


def say(message: str) -> None:
    """Prints a message on stderr, with its control characters made harmless."""
    from llmtui.core.text import printable

    with suppress(OSError):  # the terminal may be gone
        click.echo(printable(message), err=True)


def emit(text: str) -> None:
    """Writes text to stdout exactly as given. A closed pipe changes neither the work nor the exit code."""
    if sys.stdout is None:  # started with `>&-`
        return
    try:
        sys.stdout.buffer.write(text.encode(errors="backslashreplace"))
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def emit_lines(*lines: str) -> None:
    """Prints lines for people on stdout, with their control characters made harmless."""
    from llmtui.core.text import printable

    emit("".join(f"{printable(line)}\n" for line in lines))


def emit_json(data: object) -> None:
    import json

    emit(json.dumps(data, indent=2) + "\n")
