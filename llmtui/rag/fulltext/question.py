"""Reads a question as the things to look up: each word, with the other ways in which code may spell it."""

from itertools import pairwise
from typing import NamedTuple

from llmtui.rag.fulltext.terms import parts_of, terms_of

MAX_TERMS = 30

# These carry a sentence more often than its meaning, though code may use them too.
_FILLERS = """
    already also before after code done find get given happen happens just keep like look make many much only
    other out own put same several show something sure take tell thing too turn up use used using way without
"""
_ABBREVIATIONS = """
    address:addr administrator:admin application:app argument:arg asynchronous:async attribute:attr
    authenticate:auth authentication:auth authorization:auth buffer:buf certificate:cert character:char
    command:cmd configuration:config configuration:conf connection:conn context:ctx database:db
    dependency:dep dependencies:dep destination:dest dictionary:dict directory:dir directories:dir
    document:doc environment:env error:err exception:exc expression:expr extension:ext identifier:id
    image:img information:info initialize:init integer:int language:lang length:len library:lib maximum:max
    message:msg minimum:min number:num object:obj option:opt package:pkg parameter:param permission:perm
    previous:prev reference:ref repository:repo request:req response:resp source:src specification:spec
    statistics:stat string:str synchronize:sync temporary:temp temporary:tmp transaction:tx transaction:txn
    variable:var
"""
_FILLER = 0.3
_JOINED = 0.5  # two words read as one, as `log out` for logout
_ABBREVIATED = 0.8


class Lookup(NamedTuple):
    term: str
    """The word of the question, or "" for two that were joined."""
    weight: float
    spellings: dict[str, float]
    """Terms, each with the share of the weight that it earns."""


def lookups_of(question: str) -> list[Lookup]:
    terms = list(dict.fromkeys(terms_of(question)))[:MAX_TERMS]
    joined = dict.fromkeys("".join(pair) for pair in pairwise(parts_of(question)[:MAX_TERMS]))
    return [
        *(Lookup(term, _FILLER if term in _FILLERS.split() else 1, _spellings(term)) for term in terms),
        *(Lookup("", _JOINED, {word: 1}) for word in joined if word not in terms),
    ]


def _spellings(term: str) -> dict[str, float]:
    spellings = {term: 1.0}
    for word, _, short in (pair.partition(":") for pair in _ABBREVIATIONS.split()):
        if term in (word, f"{word}s"):
            spellings[short] = _ABBREVIATED
    return spellings
