"""The order in which Claude Code asks its rules, its hooks and its mode about a call."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from llmtui.agents.claude import PERMISSION_REQUEST, PRE_TOOL_USE
from llmtui.agents.claude_permissions.modes import Mode
from llmtui.agents.claude_permissions.policy import Policy
from llmtui.agents.claude_permissions.ruling import Ruling
from llmtui.agents.claude_permissions.tools import may_edit
from llmtui.agents.claude_schemas import flaw_in_input
from llmtui.agents.effects import Fate, HookSay, most_permissive

Input = Mapping[str, Any]


class Flow(NamedTuple):
    """The way of one call to its effect."""

    policy: Policy
    tool: str
    cwd: str
    mode: Mode
    ask_hooks: Callable[[str, Input], Sequence[HookSay]]
    """Asks an event's hooks about an input. It returns each thing that they may come to, if any fired."""

    def fate_of(self, tool_input: Input) -> Fate:
        if refusal := self.policy.refusal_before_hooks(self.tool, tool_input, self.cwd):
            return Fate("blocked", refusal)
        ruling = self._ruling(tool_input)
        if not (says := self.ask_hooks(PRE_TOOL_USE.event, tool_input)):
            return self._after_pre_tool_use(None, ruling, tool_input)
        return most_permissive([self._after_pre_tool_use(say, ruling, tool_input) for say in says])

    def _ruling(self, tool_input: Input) -> Ruling:
        return self.policy.ruling(self.tool, tool_input, self.cwd, self.mode)

    def _after_pre_tool_use(self, say: HookSay | None, ruling: Ruling, tool_input: Input) -> Fate:
        if say and say.decision == "deny":
            return Fate("blocked", say.because)
        if say and say.rewritten_input is not None:
            tool_input = say.rewritten_input
            if flaw_in_input(self.tool, tool_input):
                return Fate("blocked", say.because, rewritten_input=tool_input)
            ruling = self._ruling(tool_input)
        fate = after_the_rules(ruling, say, self.mode, self.tool)
        if say:
            # An interactive session ignores a deferral, and a headless one ends without running the call.
            deferred = say.decision == "defer" and fate.effect != "blocked"
            fate = fate._replace(unsure=fate.unsure or deferred, rewritten_input=say.rewritten_input)
        if fate.effect == "prompts" and (answers := self.ask_hooks(PERMISSION_REQUEST.event, tool_input)):
            return most_permissive([self._after_the_request(answer, fate) for answer in answers])
        return fate

    def _after_the_request(self, say: HookSay, prompt: Fate) -> Fate:
        if say.decision == "deny":
            return prompt._replace(effect="blocked", because=say.because)
        if say.decision != "allow":
            return prompt
        if (rewritten := say.rewritten_input) is None:
            return Fate("runs", say.because, rewritten_input=prompt.rewritten_input)
        if flaw_in_input(self.tool, rewritten):
            return Fate("blocked", say.because, rewritten_input=rewritten)
        if (ruling := self._ruling(rewritten)).stance in ("deny", "ask"):
            return Fate("blocked", ruling.because, rewritten_input=rewritten)
        return Fate("runs", say.because, rewritten_input=rewritten)


def after_the_rules(ruling: Ruling, say: HookSay | None, mode: Mode, tool: str) -> Fate:
    """Returns a call's fate before any PermissionRequest hook. `say` is that of the PreToolUse hooks."""
    stance, because = ruling.stance, ruling.because
    if stance == "deny":
        return Fate("blocked", because)
    if stance == "ask":
        return Fate("blocked", mode.cause) if mode.name == "dontAsk" else Fate("prompts", because)
    # Where Claude Code has its own reason to ask, that replaces the hook's, and the mode may overrule it.
    if say and say.decision == "ask" and stance in ("open", "allow"):
        return Fate("prompts", say.because)
    held_back = mode.name == "plan" and stance == "open" and ruling.changes
    if say and say.decision == "allow" and stance in ("open", "allow") and not held_back:
        return Fate("runs", say.because)
    if stance == "allow":
        return Fate("runs", because, ruling.unsure and mode.name != "bypassPermissions")
    if mode.name == "bypassPermissions" and stance != "critical":
        return Fate("runs", mode.cause)
    if mode.may_ask_a_model and not (mode.name == "plan" and may_edit(tool)):
        return Fate("blocked", because) if stance == "critical" else Fate("runs", mode.cause, unsure=True)
    if mode.name == "dontAsk":
        return Fate("blocked", mode.cause)
    return Fate("prompts", because)
