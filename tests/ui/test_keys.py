from collections import defaultdict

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


def test_a_key_means_the_same_on_every_tab():
    assert keys_with_two_meanings(TABS) == {}
