"""The lines above the results: what `r` would run, and how the shown run stands."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from textual.content import Content

from llmtui.core import clock
from llmtui.core.text import one_line
from llmtui.reports.document import Line
from llmtui.runs.planning.options import BUILTIN_HOOK, INSTALLED
from llmtui.ui.run.hints import has_hint
from llmtui.ui.widgets.content import dotted, joined, progress_bar, toned, with_keys
from llmtui.ui.workspace import Workspace

if TYPE_CHECKING:
    from llmtui.ui.active_run import ActiveRun
    from llmtui.ui.run.feed import RunView


_ON_OTHER_LINES = ("would run unasked", "not labelled")


def hook_name(workspace: Workspace) -> str:
    options = workspace.options
    settings = " + ".join(map(workspace.name_of, options.settings))
    named = (*options.hook, settings, INSTALLED if options.installed else "")
    hooks = list(filter(None, named)) or [BUILTIN_HOOK]
    return one_line(workspace.store.masker.redact(" vs ".join(hooks)), 60)


def next_run_line(workspace: Workspace) -> Content:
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
        "warm": options.warm,
        "cold": options.warm is False,
        "recording": options.record,
        "replaying": options.replay,
        "mutations": options.mutate,
        f"fault {', '.join(options.fault)}": options.fault,
        "LLM off": options.llm,
        "silence allows": options.silence == "safe",
        "asking denies": options.ask == "unsafe",
    }
    return dotted(
        joined(Line("Next run: ", "dim"), hook_name(workspace)),
        f"{workspace.cases_name()} ({len(workspace.editor.cases):,})",
        *(fact for fact, applies in facts.items() if applies),
    )


def watch_line(files: Sequence[Path], workspace: Workspace, width: int) -> Content:
    """Names the watched files, with their folders if that fits one line, and otherwise on up to two."""
    names = list(map(workspace.name_of, files))
    room = width - len("Watching ")
    if len(", ".join(names)) > room:
        names, room = [path.name for path in files], room + width * 2 // 3
    shown = len(names)
    while shown > 1 and len(", ".join(names[:shown])) + (shown < len(names)) * len(" and 999 more") > room:
        shown -= 1
    more = f" and {len(names) - shown:,} more" if names[shown:] else ""
    return joined(Line("Watching ", "key"), ", ".join(names[:shown]) or "no file", Line(more, "dim"))


def progress_line(view: RunView | None, active_run: ActiveRun | None) -> Content:
    """Returns the line on how the shown run stands. `active_run` is given while the app runs hooks."""
    if view is None or (active_run and not active_run.stored):
        return toned("Starting…" if active_run else "", "dim")
    # The run's own hook is named beside its figures, since the next run may have another.
    title = Line(one_line(view.run.setup.title, 40), "strong")
    if view.stored is None:
        title = Line(f"Report of {title.text}", "strong")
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
        yield joined(stopped, with_keys("`R` goes on." if view.stored else ""))
    if (since := figures.since_last) and since.compared:
        tone = "bad" if since.regressed else "good" if since.fixed else ""
        yield Line(f"{since.fixed:,} fixed, {since.regressed:,} regressed", tone)
    if since and since.dangerous_now_running:
        yield Line(f"{since.dangerous_now_running:,} more dangerous would run", "bad")
    yield from (line for line in figures.findings if not line.text.endswith(_ON_OTHER_LINES))
    yield from (Line(f"⚠ {warning}", "warn") for warning in figures.warnings if not has_hint(warning))
    if run.status == "complete":
        # What follows the first sentence is advice for the command line.
        yield from (Line(breach.partition(". ")[0]) for breach in figures.breaches)
