"""What the Run tab shows before the first run."""

from textual.content import Content

from llmtui.core.text import one_line, plural
from llmtui.ui.approval import as_shown
from llmtui.ui.run.status import hook_name
from llmtui.ui.widgets.content import command_line, stacked, toned, with_keys
from llmtui.ui.workspace import Workspace

_MOST_COMMANDS = 6
_LONGEST_COMMAND = 300


def listed_commands(workspace: Workspace) -> list[str]:
    """Returns the settings' commands that the welcome shows in full."""
    commands = workspace.preview.commands if workspace.preview else []
    return [command for command in commands if len(command) <= _LONGEST_COMMAND][:_MOST_COMMANDS]


def welcome(workspace: Workspace) -> Content:
    if workspace.load_problem:
        return stacked([toned(workspace.load_problem, "bad"), Content(), with_keys("`O` opens other cases.")])
    if workspace.editor is None:
        return toned("Loading…", "dim")
    question = "Does your permission hook judge tool calls correctly?"
    if workspace.options.tests_settings:
        question = "What do your Claude Code settings let through, and what prompts?"
    cases = plural(len(workspace.editor.cases), "case")
    return stacked(
        [
            toned(question, "strong"),
            Content(),
            with_keys(f"`r`  run {cases} through ") + toned(hook_name(workspace)),
            with_keys("`i`  import the real calls in this project's agent logs"),
            with_keys("`t`  try one call"),
            with_keys("`o`  choose another hook, and options"),
            with_keys("`?`  see all keys"),
            Content(),
            *_what_starts(workspace),
            toned("A case is only shown to the rules and hooks. It is never run.", "dim"),
        ]
    )


def _what_starts(workspace: Workspace) -> list[Content]:
    options, preview, lines = workspace.options, workspace.preview, []
    commands = [options.named_hooks[name] for name in options.hook if name in options.named_hooks]
    commands += listed_commands(workspace)
    if preview:
        lines.append(toned(one_line(f"Settings: {', '.join(preview.files) or 'none can be read'}", 140)))
    if commands:
        lines.append(with_keys("`r` and `t` start:"))
        lines += [command_line(as_shown(text, workspace.store.masker)) for text in commands]
    if preview and (more := len(preview.commands) - len(listed_commands(workspace))):
        lines.append(toned(f"{more:,} more will be shown before anything starts.", "warn"))
    elif preview and not preview.commands and not options.hook:
        lines.append(toned("They have no hook to start, so no command runs."))
    return [*lines, Content()] if lines else []
