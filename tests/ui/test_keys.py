from collections import defaultdict

import pytest

from llmtui.ui.keys import explained
from llmtui.ui.tab import TABS, tab_class

# Actions that are one thing to the user, under the name that the Run tab has for it.
SAME_AS = {
    ("counters", "refresh"): "run",
    ("rag", "check"): "run",
    ("rag", "open"): "options",
    ("rag", "type"): "filter",
    ("rag", "envelope"): "report",
    ("rag", "list('history')"): "history",
}


def keys_with_two_meanings(tabs):
    meanings = defaultdict(set)
    for name in tabs:
        for binding in explained(tab_class(name).BINDINGS):
            for key in binding.key.split(","):
                meanings[key].add(SAME_AS.get((name, binding.action), binding.action))
    return {key: actions for key, actions in meanings.items() if len(actions) > 1}


def test_a_key_means_the_same_on_the_tabs_for_hooks_and_the_gate():
    assert keys_with_two_meanings(["cases", "run", "counters"]) == {}


@pytest.mark.xfail(
    strict=True, reason="The RAG tab still uses s, w, u, d, i, c and l for actions of its own."
)
def test_a_key_means_the_same_on_every_tab():
    assert keys_with_two_meanings(TABS) == {}
