"""Finds the calls that a rule bears on, so that trying one does not mean judging all calls again."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from llmtui.agents.claude_permissions.command_patterns import CommandPatterns
from llmtui.agents.claude_permissions.rules import Rule, parse_rule
from llmtui.cases.tools import PATH_KEYS
from llmtui.runs.suggesting.calls import Call


class Reach:
    def __init__(self, calls: Sequence[Call], rules: Iterable[str]) -> None:
        """`calls` are all open, and `rules` are all that may be asked about."""
        self._rules = {text: rule for text in rules if (rule := parse_rule("allow", text))}
        patterns = CommandPatterns(rule for rule in self._rules.values() if rule.tool == "Bash")
        self._by_rule: defaultdict[str, list[Call]] = defaultdict(list)
        self._by_tool: defaultdict[str, list[Call]] = defaultdict(list)
        self._with_paths: list[Call] = []
        approving: dict[str, list[Rule]] = {}
        for call in calls:
            gap = call.ruling.gap
            if call.case.tool_name in PATH_KEYS or (gap and gap.obstacle):
                self._with_paths.append(call)
            if not gap:
                self._by_tool[call.case.tool_name].append(call)
                continue
            found = patterns.exactly([gap.line.text])
            for command in gap.commands:
                if command.text not in approving:
                    exact, loose = patterns.approving(command)
                    approving[command.text] = exact + loose
                found += approving[command.text]
            for text in {rule.text for rule in found}:
                self._by_rule[text].append(call)

    def of(self, text: str) -> list[Call]:
        """Returns the calls that are still open, and whose ruling the rule may change."""
        tool = self._rules[text].tool
        if tool == "Bash":
            calls = self._by_rule[text]
        else:
            calls = self._with_paths if tool in ("Read", "Edit") else self._by_tool[tool]
        return [call for call in calls if call.ruling.stance == "open"]
