"""Suggestions as text for people."""

from collections.abc import Iterator

from llmtui.core.text import plural
from llmtui.runs.suggesting.suggest import Suggestion, Suggestions


def as_lines(found: Suggestions) -> Iterator[str]:
    """Yields the lines. The JSON comes last, where a terminal leaves it in sight."""
    effects, prompts = found.effects, found.effects["prompts"]
    counts = f"{effects['runs']:,} run, {prompts:,} prompt, {effects['blocked']:,} blocked"
    yield f"{plural(sum(effects.values()), 'call')}: {counts}"
    yield from found.notes
    width = len(f"{prompts:,}") + 2
    if found.unspared:
        yield from ("", "The most frequent prompts that get no rule")
        for cause, count, reason in found.unspared:
            yield from (f"{count:>{width},}  {cause}", f"{'':>{width}}  {reason}")
    yield ""
    if not found.suggestions:
        yield "No rule is both safe and of use." if prompts else "No call prompts, so no rule is needed."
        return
    spared = found.prompts_spared
    yield f"{plural(len(found.suggestions), 'rule')} would spare {spared:,} of {plural(prompts, 'prompt')}"
    for one in found.suggestions:
        yield f"{one.prompts_spared:>{width},}  {one.rule}  ({_remark_on(one)})"
    yield from ("", f"Add to {found.file}, beside what it holds:", *found.json_text.splitlines())


def _remark_on(one: Suggestion) -> str:
    is_shared = one.prompts_spared_alone != one.prompts_spared
    return f"{one.covers}; {one.prompts_spared_alone:,} without the others" if is_shared else one.covers
