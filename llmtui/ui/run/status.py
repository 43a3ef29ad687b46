"""The lines above the results: what `r` would run, and how the shown run stands."""

from __future__ import annotations

from typing import TYPE_CHECKING

from textual.content import Content

from llmtui.core import clock
from llmtui.core.text import one_line, plural
from llmtui.reports.document import Line
from llmtui.runs.options import BUILTIN_HOOK
from llmtui.ui.widgets.content import joined, progress_bar, stacked, toned, with_keys
from llmtui.ui.workspace import Workspace

if TYPE_CHECKING:
    from llmtui.ui.run.control import Control
    from llmtui.ui.run.feed import RunView

_DOT = Line(" · ", "dim")


def _hook_name(workspace: Workspace) -> str:
    options = workspace.options
    hooks = [*options.hook, *([str(options.settings)] if options.settings else [])] or [BUILTIN_HOOK]
    return one_line(workspace.store.masker.mask(" vs ".join(hooks)), 60)


def next_run_line(workspace: Workspace, *, watching: bool) -> Content:
    if workspace.book is None:
        return joined(Line("No cases are open." if workspace.book_problem else "Loading…", "dim"))
    options = workspace.options
    extras = [
        " vs ".join(options.model),
        options.agent if options.agent != "claude" else "",
        options.tag and f"tags {', '.join(options.tag)}",
        options.sample and f"sample of {options.sample:,}",
        (options.repeat or 1) > 1 and f"{options.repeat} repeats",
        options.mutate and "mutations",
        options.fault and f"fault {', '.join(options.fault)}",
        options.llm and "LLM off",
        watching and "watching",
    ]
    cases = f"{workspace.cases_name()} ({len(workspace.book.cases):,})"
    facts = [piece for text in (cases, *extras) if text for piece in (_DOT, str(text))]
    return joined(Line("Next run: ", "dim"), _hook_name(workspace), *facts)


def welcome(workspace: Workspace) -> Content:
    if workspace.book_problem:
        return stacked(
            [
                toned(workspace.book_problem, "bad"),
                Content(),
                with_keys("Press `1`, then `o`, to open cases."),
            ]
        )
    if workspace.book is None:
        return toned("Loading…", "dim")
    cases = plural(len(workspace.book.cases), "case")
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


def progress_line(view: RunView | None, control: Control | None) -> Content:
    """`control` is given while the app itself is running hooks."""
    if view is None or (control and not control.execution):
        return toned("Starting…" if control else "", "dim")
    # The run's own hook is named beside its figures, since the next run may have another.
    return joined(Line(one_line(view.run.setup.title, 40), "strong"), _DOT, _standing(view, control))


def _standing(view: RunView, control: Control | None) -> Content:
    run = view.run
    done, planned = run.calls.height, run.setup.planned_calls
    if run.status == "running":
        pieces: list[Content | Line] = [progress_bar(done, planned)]
        if control is None or control.execution is None:
            return joined(*pieces, _DOT, Line("running in another process", "dim"))
        if (seconds := control.seconds_left(done, planned)) is not None:
            pieces += [_DOT, Line(f"{clock.duration(max(round(seconds), 1) * 1000).replace('.0', '')} left")]
        in_flight = ", ".join(case.id for case in control.execution.in_flight)
        stderr = [_DOT, Line(control.last_stderr, "dim")] if control.last_stderr else []
        return joined(*pieces, _DOT, Line("in flight ", "dim"), in_flight, *stderr)
    if run.status == "interrupted":
        return joined(Line(f"Interrupted at {done:,} of {planned:,}. ", "warn"), with_keys("`R` goes on."))
    lines = [*view.figures.findings, *(Line(f"⚠ {warning}", "warn") for warning in view.figures.warnings)]
    if lines:
        return joined(with_keys("`v` "), *[piece for line in lines for piece in (_DOT, line)][1:])
    wrong = run.summary.total - run.summary.correct
    advice = (
        f"{plural(wrong, 'case')} failed: `f` lists them, `v` reports." if wrong else "`v` shows the report."
    )
    return with_keys(f"Done. {advice}")
