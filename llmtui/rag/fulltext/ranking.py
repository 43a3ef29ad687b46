"""Ranks passages against a question in plain words. benchmarks/search.py measures any change to this."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

from llmtui.rag.fulltext.passages import PATH_LINE
from llmtui.rag.fulltext.standing import is_aside
from llmtui.rag.fulltext.table import PassageTable
from llmtui.rag.fulltext.terms import parts_of, terms_of

MAX_TERMS = 30

_COLUMN_WEIGHTS = (1.0, 3.0, 2.0, 3.0)  # body, name, class or path, documentation
_FLATTENING = 0.7  # a power below 1, so that one rare word does not outweigh several common ones
_COVERAGE = 0.75  # the power of the share of the terms that a passage holds
_JOINED = 0.5  # the weight of two words read as one, as `log out` for logout
_BEST, _PATH = 0.25, 0.5  # what a term's best passage, and its place in the path, add to the whole file
_K1, _B = 1.2, 0.75  # BM25's usual constants
_ASIDE, _MARKUP = 0.5, 0.7
_MARKUP_SUFFIXES = (".html", ".htm", ".css", ".scss", ".less")
_SAME_FILE = 0.7  # each further passage of one file counts this much less
_WEAKEST = 0.5  # a passage is listed if it has this share of the best score


class Ranking(NamedTuple):
    places: list[tuple[str, int]]
    """The path and line of each passage that fits well enough, best first."""
    absent: list[str]
    """The question's terms that no file holds."""


def rank(table: PassageTable, question: str, is_wanted: Callable[[str], bool]) -> Ranking:
    terms = list(dict.fromkeys(terms_of(question)))[:MAX_TERMS]
    joined = ["".join(pair) for pair in pairwise(parts_of(question)[:MAX_TERMS])]
    of_passage: dict[tuple[int, int], list[float]] = defaultdict(list)
    of_file: dict[int, float] = defaultdict(float)
    lengths = {held.id: held.length for held in table.files.values()}
    usual_length = (sum(lengths.values()) + 1) / (len(lengths) + 1)
    absent = []
    for term, weight in (dict.fromkeys(joined, _JOINED) | dict.fromkeys(terms, 1.0)).items():
        best: dict[int, float] = {}
        in_path: dict[int, float] = {}
        holders: Counter[int] = Counter()
        for file, line, bm25 in table.scores(term, _COLUMN_WEIGHTS):
            score = weight * bm25**_FLATTENING
            holders[file] += 1
            if line == PATH_LINE:
                in_path[file] = score
            else:
                of_passage[file, line].append(score)
                best[file] = max(best.get(file, 0), score)
        # A file is also scored whole, by BM25 over the number of its passages that hold the term.
        rarity = weight * math.log1p(len(lengths) / (len(holders) + 1))
        for file, count in holders.items():
            whole = rarity * count * (_K1 + 1) / (count + _K1 * (1 - _B + _B * lengths[file] / usual_length))
            of_file[file] += whole + _BEST * best.get(file, 0) + _PATH * in_path.get(file, 0)
        if term in terms and not holders:
            absent.append(term)
    wants_tests = not {"test", "tests"}.isdisjoint(terms[:1])
    files = {
        held.id: (path, _weight(path, held.is_generated, wants_tests))
        for path, held in table.files.items()
        if held.id in of_file and is_wanted(path)
    }
    scored = []
    for (file, line), scores in of_passage.items():
        if file in files:
            path, weight = files[file]
            score = sum(scores) * (len(scores) / max(len(terms), 1)) ** _COVERAGE + of_file[file]
            scored.append((score * weight, path, line))
    return Ranking(_spread(scored), absent)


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
