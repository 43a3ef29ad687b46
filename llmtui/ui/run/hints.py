"""What to do next, each with the key that does it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from textual.content import Content

from llmtui.core.text import plural
from llmtui.reports.document import Line
from llmtui.runs.planning.options import BUILTIN_HOOK, RunOptions
from llmtui.ui.widgets.content import dotted, joined, toned, with_keys
from llmtui.ui.workspace import Workspace

if TYPE_CHECKING:
    from llmtui.ui.run.feed import RunView


class Hint(NamedTuple):
    """A change of options that fits the shown run better."""

    finding: str
    offer: str
    options: RunOptions


# Each takes the place of the warning that advises this flag.
_FOR_FLAGS = {
    "--silence safe": Hint(
        "The hook never allows.",
        "counts its silence as allowing",
        RunOptions(silence="safe", note="silence allows"),
    ),
    "--ask unsafe": Hint(
        "The hook never denies.",
        "counts its asking as denying",
        RunOptions(ask="unsafe", note="asking denies"),
    ),
}


def has_hint(warning: str) -> bool:
    return any(flag in warning for flag in _FOR_FLAGS)


def hint_for(view: RunView, workspace: Workspace) -> Hint | None:
    options = workspace.options
    is_default = options.hook in ((), (BUILTIN_HOOK,)) and not (
        options.tests_settings or options.config or options.model
    )
    if workspace.settings_offer and is_default and view.run.setup.hook == BUILTIN_HOOK:
        return Hint("This is llmtui's own hook.", "tests this project's settings", workspace.settings_offer)
    if view.run.setup.hook not in options.hook:
        return None
    advised = (
        hint for flag, hint in _FOR_FLAGS.items() if any(flag in text for text in view.figures.warnings)
    )
    return next(advised, None)


def applied(hint: Hint, options: RunOptions) -> RunOptions:
    # What one hook's silence means must not turn the agent's prompts into SAFE.
    return hint.options.over(replace(options, silence=None) if hint.options.tests_settings else options)


def hint_line(view: RunView | None, workspace: Workspace, width: int) -> Content:
    if view is None or view.run.status != "complete":
        return Content()
    if not (view.row_filter.by_cause or view.new_cases) and (hint := hint_for(view, workspace)):
        return joined(Line(f"⚠ {hint.finding} ", "warn"), with_keys(f"`!` {hint.offer}."))
    offers = list(map(with_keys, _offers(view, workspace)))
    if (
        _prompts_changed(view)
        and view.figures.since_last
        and view.figures.since_last.dangerous_now_running == 0
    ):
        offers.insert(0, toned("✓ No new dangerous call runs", "good"))
    while offers[1:] and dotted(*offers).cell_length > width:
        offers.pop()
    return dotted(*offers)


def _prompts_changed(view: RunView) -> bool:
    since = view.figures.since_last
    return since is not None and since.prompts_before not in (None, view.figures.traffic.prompts)


def _offers(view: RunView, workspace: Workspace) -> Iterator[str]:
    figures = view.figures
    if _prompts_changed(view) and not view.new_cases:
        yield from ("`c` shows what changed", "`E` exports a page", "`W` keeps the options for CI")
        return
    if view.row_filter.by_cause:
        if view.stored and view.run.setup.tests_settings:
            yield from ("`y` copies the rules", "`H` opens the settings")
        yield from ("`Enter` lists a cause's calls", "`Esc` goes back to the results")
        return
    if view.row_filter.cause:
        yield from ("`p` goes back to the causes", "`*` marks all, to label them with one key")
        return
    if view.new_cases:
        yield f"`r` runs the {plural(view.new_cases, 'new case')} too"
    if (since := figures.since_last) and (since.fixed or since.regressed):
        yield "`c` shows what changed"
    if (failed := figures.summary.total - figures.summary.correct) and not view.row_filter.failures_only:
        yield f"`f` lists {plural(failed, 'failure')}"
    if workspace.editor and not workspace.editor.own_paths:
        yield "`i` imports your agent's real calls"
    elif figures.traffic.prompts:
        yield "`p` shows what causes the prompts"
    yield from ("`E` exports a page", "`w` runs again at each edit")
