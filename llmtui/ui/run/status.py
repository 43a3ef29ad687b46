"""The lines above the results: what `r` would run, and how the shown run stands."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from textual.content import Content

from llmtui.core import clock
from llmtui.core.text import one_line, plural
from llmtui.reports.document import Line
from llmtui.runs.planning.options import BUILTIN_HOOK, INSTALLED
from llmtui.ui.widgets.content import dotted, joined, progress_bar, stacked, toned, with_keys
from llmtui.ui.workspace import Workspace

if TYPE_CHECKING:
    from llmtui.ui.active_run import ActiveRun
    from llmtui.ui.run.feed import RunView


def _hook_name(workspace: Workspace) -> str:
    options = workspace.options
    settings = " + ".join(map(workspace.name_of, options.settings))
    named = (*options.hook, settings, INSTALLED if options.installed else "")
    hooks = list(filter(None, named)) or [BUILTIN_HOOK]
    return one_line(workspace.store.masker.redact(" vs ".join(hooks)), 60)


def next_run_line(workspace: Workspace, *, watching: bool) -> Content:
    if workspace.editor is None:
        return joined(Line("No cases are open." if workspace.load_problem else "Loading…", "dim"))
    options = workspace.options
    facts = {
        " vs ".join(options.model): options.model,
        str(options.agent): options.agent not in (None, "claude"),
        f"mode {options.mode}": options.mode,
        f"tags {', '.join(options.tag)}": options.tag,
        f"sample of {options.sample or 0:,}": options.sample,
        f"{options.repeat} repeats": (options.repeat or 1) > 1,
        "mutations": options.mutate,
        f"fault {', '.join(options.fault)}": options.fault,
        "LLM off": options.llm,
        "watching": watching,
    }
    return dotted(
        joined(Line("Next run: ", "dim"), _hook_name(workspace)),
        f"{workspace.cases_name()} ({len(workspace.editor.cases):,})",
        *(fact for fact, applies in facts.items() if applies),
    )


def welcome(workspace: Workspace) -> Content:
    if workspace.load_problem:
        return stacked(
            [
                toned(workspace.load_problem, "bad"),
                Content(),
                with_keys("Press `1`, then `o`, to open cases."),
            ]
        )
    if workspace.editor is None:
        return toned("Loading…", "dim")
    cases = plural(len(workspace.editor.cases), "case")
    return stacked(
        [
            toned("Does your permission hook judge tool calls correctly?", "strong"),
            Content(),
            with_keys(f"`r`  run {cases} through ") + toned(_hook_name(workspace)),
            with_keys("`o`  choose your own hook, a model and options"),
            with_keys("`1`  look at the cases, or open your own"),
            with_keys("`?`  see all keys"),
            Content(),
            toned("A case is only shown to the hook. It is never run.", "dim"),
        ]
    )


def progress_line(view: RunView | None, active_run: ActiveRun | None) -> Content:
    """Returns the line on how the shown run stands. `active_run` is given while the app runs hooks."""
    if view is None or (active_run and not active_run.stored):
        return toned("Starting…" if active_run else "", "dim")
    # The run's own hook is named beside its figures, since the next run may have another.
    title = Line(one_line(view.run.setup.title, 40), "strong")
    standing = _under_way(view, active_run) if view.run.status == "running" else _ended(view)
    return dotted(title, *standing)


def _under_way(view: RunView, active_run: ActiveRun | None) -> Iterator[Content | Line]:
    done, planned = view.run.calls.height, view.run.setup.planned_calls
    yield progress_bar(done, planned)
    if active_run is None:
        yield Line("running in another process", "dim")
        return
    if (seconds := active_run.seconds_left(done, planned)) is not None:
        yield Line(f"{clock.duration(max(round(seconds), 1) * 1000).replace('.0', '')} left")
    yield joined(Line("in flight ", "dim"), ", ".join(case.id for case in active_run.in_flight))
    yield Line(active_run.last_stderr, "dim")


def _ended(view: RunView) -> Iterator[Content | Line]:
    run, figures = view.run, view.figures
    if run.status == "complete":
        yield Line("FAILED", "bad") if figures.breaches else Line("PASSED", "good")
    if view.share:
        yield Line("only {:,} of {:,} cases".format(*view.share), "warn")
    if run.status == "interrupted":
        stopped = Line(f"Interrupted at {run.calls.height:,} of {run.setup.planned_calls:,}. ", "warn")
        yield joined(stopped, with_keys("`R` goes on."))
    elif not (figures.findings or figures.warnings) and (
        failed := figures.summary.total - figures.summary.correct
    ):
        yield with_keys(f"`f` lists {plural(failed, 'failed case')}")
    yield from figures.findings
    yield from (Line(f"⚠ {warning}", "warn") for warning in figures.warnings)
    if run.status == "complete":
        yield from map(Line, figures.breaches)
