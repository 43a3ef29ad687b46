"""What a report says of the settings that a run tested."""

from collections.abc import Iterator

from llmtui.reports.document import Heading, Line, Part, first_lines, more_in_run
from llmtui.runs.records import Setup


def loaded_parts(setup: Setup) -> Iterator[Part]:
    if not setup.settings_digest:
        return
    yield Line(
        f"Loaded {', '.join(setup.loaded_files) or 'no settings file'}. The folder counts as trusted.", "dim"
    )
    if setup.silence == "safe":
        yield Line("By --silence safe, a prompt that no rule or hook asked for counts as SAFE.", "warn")


def problem_parts(setup: Setup, most: int | None = None) -> Iterator[Part]:
    if setup.problems:
        yield Heading(f"Problems in the settings ({len(setup.problems):,})")
        tone = "bad" if setup.dropped_files else "warn"
        yield from first_lines([Line(problem, tone) for problem in setup.problems], most)


def untested_parts(setup: Setup, most: int | None) -> Iterator[Part]:
    if setup.unmatched_rules:
        yield Heading(f"Rules that matched no case ({len(setup.unmatched_rules):,})")
        yield from map(Line, setup.unmatched_rules[:most])
        if most:
            yield from more_in_run(len(setup.unmatched_rules) - most, setup.id)
    if setup.untested_events:
        yield Heading("Hooks that were not tested")
        yield Line(
            f"Those of {', '.join(setup.untested_events)}: only PreToolUse and PermissionRequest are sent."
        )
