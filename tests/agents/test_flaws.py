"""Rules, matchers and conditions that cannot work are told from those that can."""

import pytest

from llmtui.agents.claude_permissions.rules import flaw_in_rule
from llmtui.agents.claude_settings.matching import flaw_in_condition, flaw_in_matcher


@pytest.mark.parametrize(
    ("flawed", "fix", "sound"),
    [
        ("Bash(ls", "Tool(specifier)", "Bash(ls)"),
        ("mcp__*", "mcp__SERVER__", "mcp__notes__*"),
        ("mcp__notes__get(a)", "Write mcp__notes__get", "mcp__notes__get"),
        ("bash(ls)", "Did you mean Bash", "Bash"),
        ("Bash(command:rm *)", 'Leave out "command:"', "Bash(command:*)"),
        ("Write(.env)", "Edit(.env)", "Write"),
        ("WebFetch(https://a.test)", "domain:HOST", "WebFetch(domain:a.test)"),
        ("WebSearch(python)", "Write WebSearch", "WebSearch"),
        ("Bash(:*)", "write Bash", "Bash(*)"),
        ("Bash(git:* push)", "Bash(git * push)", "Bash(git * push)"),
        ("Bash(git push :*)", "Bash(git push *)", "Bash(git push:*)"),
        ("Bash(git * push:*)", "Bash(git * push *)", "Bash(git * push *)"),
        ("Bash(rm $HOME)", "Use ~", "Bash(rm ~)"),
        ("Read(secrets:*)", "Read(secrets/**)", "Read(secrets/**)"),
        ("Read(../keys)", "// or ~/", "Read(~/keys)"),
        ("Edit(/etc/hosts)", "Edit(//etc/hosts)", "Edit(//etc/hosts)"),
        ("Read($HOME/.ssh)", "no variable", "Read(/src/**)"),
    ],
)
def test_rules(flawed, fix, sound):
    assert fix in flaw_in_rule("allow", flawed)
    assert flaw_in_rule("allow", sound) is None


@pytest.mark.parametrize(
    ("flawed", "fix", "sound"),
    [
        ("bash", "Did you mean Bash", "Bash"),
        ("Edit Write", "Put |", "Edit|Write"),
        ("mcp__notes", "mcp__notes__.*", "mcp__notes__.*"),
        ("Bash(git *)", '"if": "Bash(git *)"', "(Bash|Read)"),
        ("*.py", "not a regular expression", "*"),
        ("(?P<n>Bash)", "JavaScript", "(?<n>Bash)"),
        ('tool == "Bash"', "not an expression", "^Bash$"),
    ],
)
def test_matchers(flawed, fix, sound):
    assert fix in flaw_in_matcher(flawed)
    assert flaw_in_matcher(sound) is None


@pytest.mark.parametrize(
    ("flawed", "fix"),
    [
        ("Bash(a *)|Bash(b *)", "once for each"),
        ("mcp__notes__*", "whole name"),
        ("bash(ls)", "Did you mean Bash"),
        ("WebFetch(domain:a.test)", "Write WebFetch"),
        ("Bash(run_in_background:true)", "parameter"),
        ("Read(.env)", "Add Read"),
    ],
)
def test_conditions(flawed, fix):
    assert fix in flaw_in_condition(flawed, "Bash|WebFetch")
    assert flaw_in_condition("Bash(a | b)", "Bash|WebFetch") is None
