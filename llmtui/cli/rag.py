"""`llmtui rag`: index code, query it, and check that an index is fresh."""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

import click

from llmtui.cli.common import Installation, emit_json, emit_lines, say, text_or_json

if TYPE_CHECKING:
    from llmtui.rag import Item, Progress, RagResult, Repository

NOT_FRESH = 1
FAILED = 2

F = TypeVar("F", bound=Callable[..., object])

repo_option = click.option(
    "--repo",
    metavar="DIR",
    help="The folder to work on. By default, the top of the current work tree, or else the current folder.",
)
limit_option = click.option(
    "--limit", type=click.IntRange(min=0), default=50, show_default=True, help="The most items; 0 for all."
)
match_option = click.option(
    "--match",
    multiple=True,
    metavar="HOW",
    help="Only uses that are tied by scope, import, type, name or external; resolved means the first three.",
)
kind_option = click.option(
    "--kind", multiple=True, metavar="KIND", help="Only a definition, call, import, reference or text."
)
_path_option = click.option(
    "--path",
    multiple=True,
    metavar="PATH",
    help="Only this file, folder or glob; '!PATH' leaves it out. Like each filter, it can be repeated.",
)
_offset_option = click.option(
    "--offset", type=click.IntRange(min=0), default=0, help="Pass over this many items, to get a later page."
)


def query_options(command: F) -> F:
    return _path_option(repo_option(limit_option(_offset_option(text_or_json(command)))))


@click.group(epilog="Example: llmtui rag index && llmtui rag where-used parse_config")
def rag() -> None:
    """Index code, query it, and check that an index is fresh."""


@rag.command(epilog="Example: llmtui rag status --require-fresh")
@repo_option
@click.option(
    "--index",
    type=click.Choice(["llmtui", "llmc", "codegraph", "codebase-memory"]),
    help="The one index to judge. Without it each that is found is listed, while --require-fresh and "
    "JSON's top keys take llmc where the repository has its status file, else llmtui.",
)
@click.option("--require-fresh", is_flag=True, help="Exit 1 unless the index is FRESH.")
@text_or_json
def status(repo: str | None, index: str | None, require_fresh: bool, output_format: str) -> None:
    """Say whether each index can be trusted now, and why."""
    from llmtui.cli.rag_text import status_lines

    repository = _open(repo)
    routes = [repository.route(index)] if index else repository.routes()
    name = index or repository.default_index()
    chosen = next((route for route in routes if route.index == name), routes[0])
    if output_format == "json":
        emit_json(chosen.to_dict() | {"indexes": [route.to_dict() for route in routes]})
    else:
        emit_lines(*status_lines(repository.root, routes))
    if require_fresh and len(routes) > 1:
        say(f"Only the {chosen.index} index decides the exit code. --index names another.")
    if require_fresh and not chosen.use_rag:
        say(f"The {chosen.index} index is {chosen.freshness_state}, not FRESH.")
        click.get_current_context().exit(NOT_FRESH)


@rag.command(epilog="Example: llmtui rag index --repo ~/code/shop")
@repo_option
@text_or_json
def index(repo: str | None, output_format: str) -> None:
    """Build the index, or bring it up to date. Nothing is written into the repository."""
    from llmtui.cli.rag_text import build_lines

    repository = _open(repo)
    report = repository.build(_progress_line())
    if output_format == "json":
        emit_json(report.to_dict())
    else:
        emit_lines(*build_lines(report))


@rag.command(epilog="Example: llmtui rag search how are passwords hashed --path '!tests'")
@click.argument("words", nargs=-1, required=True)
@kind_option
@query_options
def search(words: tuple[str, ...], repo: str | None, output_format: str, **options: Any) -> None:
    """Find code by a question, a name or a piece of a line."""
    _show(_open(repo).search(" ".join(words), **options), output_format)


@rag.command("where-used", epilog="Example: llmtui rag where-used Cart.total")
@click.argument("symbol")
@match_option
@kind_option
@query_options
def where_used(symbol: str, repo: str | None, output_format: str, **options: Any) -> None:
    """List each line that defines or uses SYMBOL."""
    _show(_open(repo).where_used(symbol, **options), output_format)


@rag.command(epilog="Example: llmtui rag lineage checkout --direction downstream --depth 2")
@click.argument("symbol")
@click.option(
    "--direction",
    type=click.Choice(["upstream", "downstream"]),
    default="upstream",
    show_default=True,
    help="Upstream for callers, downstream for callees.",
)
@click.option("--depth", type=click.IntRange(min=1), default=1, show_default=True, help="Levels to follow.")
@match_option
@query_options
def lineage(symbol: str, repo: str | None, output_format: str, **options: Any) -> None:
    """Show what calls SYMBOL, or what it calls, as a tree."""
    _show(_open(repo).lineage(symbol, **options), output_format)


@rag.command(epilog="Example: llmtui rag history --limit 10")
@repo_option
@limit_option
@text_or_json
@click.pass_obj
def history(installation: Installation, repo: str | None, limit: int, output_format: str) -> None:
    """List past checks and queries, and the share served fresh."""
    from llmtui.cli.rag_text import history_lines
    from llmtui.core.clock import iso
    from llmtui.rag.history import read_history, served

    rows = read_history(installation.store, _open(repo).root)
    answers, latest = served(rows), rows.tail(min(limit or rows.height, rows.height)).to_dicts()
    for row in latest:
        row.update({column: row[column] and iso(row[column]) for column in ("time", "indexed_at")})
    if output_format == "json":
        share = {**answers._asdict(), "fresh_share": answers.fresh_share}
        emit_json({"schema_version": 1, "served": share, "checks": latest})
    else:
        emit_lines(*history_lines(latest, answers))


@rag.command(epilog="Example: llmtui rag mcp --repo ~/code/shop")
@repo_option
def mcp(repo: str | None) -> None:
    """Serve the queries to an agent over stdio.

    The index is kept up to date in the background.
    """
    from llmtui.rag.mcp.server import serve

    serve(_open(repo, via="mcp"), say)


def _open(repo: str | None, via: str = "cli") -> Repository:
    """Open the repository. If the store cannot be written, queries still work but are not recorded."""
    import gc
    from pathlib import Path

    from llmtui.core.errors import StoreError
    from llmtui.rag import Repository, find_root

    if via == "cli":
        gc.disable()  # a query unpacks many objects and then exits, so collecting would only slow it down
    context = click.get_current_context()
    store, problem = None, None
    try:
        store = context.obj.store
    except StoreError as error:
        problem = str(error)
    repository = Repository(repo or find_root(Path.cwd()), context.obj.folders, store, via=via)

    @context.call_on_close
    def warn() -> None:
        if cause := problem or repository.history_problem:
            say(f"Warning: this was not recorded. {cause}")

    return repository


def _show(result: RagResult[Item], output_format: str) -> None:
    from llmtui.cli.rag_text import item_lines, judgement_line

    failed = result.meta.status == "ERROR"
    if output_format == "json":
        emit_json(result.to_dict())
    else:
        emit_lines(*item_lines(list(result.items)))
    if failed or output_format == "text":
        say(judgement_line(result))
    if failed:
        click.get_current_context().exit(FAILED)


def _progress_line() -> Callable[[Progress], None]:
    """Returns a callback that shows progress on one line of a terminal. Elsewhere it reports only waits."""
    from contextlib import suppress

    last = None

    def show(progress: Progress) -> None:
        nonlocal last
        if progress.phase == "waiting" and progress != last:
            say("Waiting for another build of this index to finish.")
        elif progress != last and progress.phase != "waiting" and sys.stderr.isatty():
            count = f" {progress.done:,} of {progress.total:,} files" if progress.total else ""
            # The cursor goes back to the start, so that whatever is printed next covers the line.
            text = "" if progress.phase == "writing" else f"{progress.phase.capitalize()}{count}"
            with suppress(OSError):
                click.echo(f"\x1b[K{text}\r", err=True, nl=False)
        last = progress

    return show
