"""Ranks passages against a question in plain words. benchmarks/search.py measures any change to this."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable
from typing import NamedTuple

from llmtui.rag.fulltext.passages import PATH_LINE
from llmtui.rag.fulltext.question import Lookup, lookups_of
from llmtui.rag.fulltext.standing import is_aside
from llmtui.rag.fulltext.table import PassageTable

_COLUMN_WEIGHTS = (1.0, 3.0, 2.0, 3.0)  # body, name, class or path, documentation
_FLATTENING = 0.7  # a power below 1, so that one rare word does not outweigh several common ones
_COVERAGE = 0.75  # the power of the share of the terms that a passage holds
_BEST, _PATH = 0.25, 0.5  # what a term's best passage, and its place in the path, add to the whole file
_K1, _B = 1.2, 0.75  # BM25's usual constants
_ASIDE, _MARKUP = 0.4, 0.7
_MARKUP_SUFFIXES = (".html", ".htm", ".css", ".scss", ".less")
_SAME_FILE = 0.7  # each further passage of one file counts this much less
_WEAKEST = 0.5  # a passage is listed if it has this share of the best score

_Place = tuple[int, int]  # a file's id and a line


class Ranking(NamedTuple):
    places: list[tuple[str, int]]
    """The path and line of each passage that fits well enough, best first."""
    absent: list[str]
    """The question's terms that no file holds."""


def rank(table: PassageTable, question: str, is_wanted: Callable[[str], bool]) -> Ranking:
    lookups = lookups_of(question)
    lengths = {held.id: held.length for held in table.files.values()}
    of_passage: dict[_Place, float] = defaultdict(float)
    covered: dict[_Place, float] = defaultdict(float)
    of_file: dict[int, float] = defaultdict(float)
    absent = []
    for lookup in lookups:
        scores = _passage_scores(table, lookup)
        for place, score in scores.items():
            of_passage[place] += lookup.weight * score
            covered[place] += lookup.weight
        for file, score in _file_scores(scores, lengths).items():
            of_file[file] += lookup.weight * score
        if lookup.term and not scores:
            absent.append(lookup.term)
    wants_tests = any(lookup.term in ("test", "tests") for lookup in lookups[:1])
    files = {
        held.id: (path, _weight(path, held.is_generated, wants_tests))
        for path, held in table.files.items()
        if held.id in of_file and is_wanted(path)
    }
    whole = sum(lookup.weight for lookup in lookups if lookup.term) or 1
    scored = []
    for (file, line), score in of_passage.items():
        if file in files and line != PATH_LINE:
            path, weight = files[file]
            own = score * (covered[file, line] / whole) ** _COVERAGE
            scored.append(((own + of_file[file]) * weight, path, line))
    return Ranking(_spread(scored), absent)


def _passage_scores(table: PassageTable, lookup: Lookup) -> dict[_Place, float]:
    """Returns the score of one word in each passage that holds it, by its best spelling there."""
    scores: dict[_Place, float] = {}
    for spelling, share in lookup.spellings.items():
        for file, line, bm25 in table.scores(spelling, _COLUMN_WEIGHTS):
            scores[file, line] = max(share * bm25**_FLATTENING, scores.get((file, line), 0))
    return scores


def _file_scores(scores: dict[_Place, float], lengths: dict[int, int]) -> dict[int, float]:
    """Scores each file for one word, by BM25 over its passages that hold it, their best, and its path."""
    holding: dict[int, list[float]] = defaultdict(list)
    for (file, _), score in scores.items():
        holding[file].append(score)
    rarity = math.log1p(len(lengths) / (len(holding) + 1))
    usual_length = (sum(lengths.values()) + 1) / (len(lengths) + 1)
    return {
        file: rarity
        * len(held)
        * (_K1 + 1)
        / (len(held) + _K1 * (1 - _B + _B * lengths[file] / usual_length))
        + _BEST * max(held)
        + _PATH * scores.get((file, PATH_LINE), 0)
        for file, held in holding.items()
    }


def _weight(path: str, is_generated: bool, wants_tests: bool) -> float:
    if is_generated or is_aside(path) != wants_tests:
        return _ASIDE
    return _MARKUP if path.endswith(_MARKUP_SUFFIXES) else 1


def _spread(scored: list[tuple[float, str, int]]) -> list[tuple[str, int]]:
    """Returns the strong passages, best first, in such a way that one file does not fill the top."""
    weakest = _WEAKEST * max(scored)[0] if scored else 0
    listed: Counter[str] = Counter()
    spread = []
    for score, path, line in sorted((-score, path, line) for score, path, line in scored if score >= weakest):
        spread.append((score * _SAME_FILE ** listed[path], path, line))
        listed[path] += 1
    return [(path, line) for _, path, line in sorted(spread)]
