"""Markdown that is short enough for a comment on a pull request."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate

from llmtui.core.text import one_line, plural
from llmtui.reports.comparison import Compared
from llmtui.reports.document import SEE_THEM_ALL, CaseEntry, Heading, Line, Part
from llmtui.reports.headlines import verdict_lines
from llmtui.reports.markdown import as_markdown
from llmtui.reports.run_parts import about_parts, run_parts
from llmtui.reports.side_by_side import side_by_side
from llmtui.runs.result import RunResult

# GitHub refuses a comment above 65,536 characters, and a bot may add some of its own.
_MOST_BYTES = 60_000
# The length of each list, and the lines that the whole may then take.
_ATTEMPTS = ((10, 190), (5, 190), (3, 390), (1, 390))
_MOST_NOTES = 3
_NOTE_CHARACTERS = 240
_WHERE = "This is a summary. The page that -o report.html writes has every case, with filters."


def markdown_report(results: Sequence[RunResult]) -> str:
    def parts(most: int) -> Iterator[Part]:
        if len(results) > 1:
            yield from _verdicts(results)
            yield from side_by_side([result.run for result in results])
        for result in results:
            yield from run_parts(result, most, with_classes=False)

    return _fitted(parts)


def markdown_comparison(compared: Compared) -> str:
    return _fitted(compared.parts)


def _verdicts(results: Sequence[RunResult]) -> Iterator[Part]:
    """Leads with every verdict, those that failed first, since the later runs may be cut off."""
    failed = sum(not result.passed for result in results)
    yield Heading(f"{plural(len(results), 'run')}, of which {failed:,} did not pass", 1)
    yield next(about_parts(results[0].run))
    for result in sorted(results, key=lambda result: result.passed):
        yield from verdict_lines(result, f" ({one_line(result.run.setup.title, 100)})")


def _fitted(parts_with: Callable[[int], Iterable[Part]]) -> str:
    """Returns the report with the longest lists that fit. If none do, it is cut between two parts."""
    for most, most_lines in _ATTEMPTS:
        blocks = [as_markdown([_shortened(part)]) + "\n" for part in parts_with(most)]
        sizes = accumulate(len(block.encode()) for block in blocks)
        lines = accumulate(block.count("\n") for block in blocks)
        fitting = sum(
            size <= _MOST_BYTES and count <= most_lines for size, count in zip(sizes, lines, strict=True)
        )
        if fitting == len(blocks):
            return "".join(blocks) + as_markdown([Line(_WHERE)])
    return "".join(blocks[:fitting]) + as_markdown([Line(f"The rest is left out. {_WHERE}")])


def _shortened(part: Part) -> Part:
    if isinstance(part, CaseEntry):
        return part._replace(notes=[one_line(note, _NOTE_CHARACTERS) for note in part.notes[:_MOST_NOTES]])
    if isinstance(part, Line) and part.tone == "dim":
        # Whoever reads a pull request does not have the run in their store.
        return part._replace(text=part.text.partition(SEE_THEM_ALL)[0])
    return part
