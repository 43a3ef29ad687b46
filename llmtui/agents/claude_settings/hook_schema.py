"""The hooks that Claude Code accepts, in a settings file or a plugin."""

from llmtui.agents.claude_settings.shapes import (
    FLAG,
    NUMBER,
    OBJECT,
    TEXT,
    TEXTS,
    Schema,
    each,
    list_of,
    map_of,
    one_of,
    or_also,
    record,
    skippable,
    text_like,
    variants,
)

# Claude Code would rather drop a file than load it without one of these hooks.
GUARD_EVENTS = ("PreToolUse", "PermissionRequest", "PreSkillShellCommand")
TOOL_EVENTS = ("PreToolUse", "PermissionRequest", "PermissionDenied", "PostToolUse", "PostToolUseFailure")
EVENTS = (
    *dict.fromkeys(GUARD_EVENTS + TOOL_EVENTS),
    *[
        "PostToolBatch",
        "Notification",
        "UserPromptSubmit",
        "UserPromptExpansion",
        "SessionStart",
        "SessionEnd",
        "Stop",
        "StopFailure",
        "Interrupt",
        "SubagentStart",
        "SubagentStop",
        "PreCompact",
        "PostCompact",
        "PreModelSwitch",
        "PostModelSwitch",
        "Setup",
        "TeammateIdle",
        "TaskCreated",
        "TaskCompleted",
        "Elicitation",
        "ElicitationResult",
        "ConfigChange",
        "WorktreeCreate",
        "WorktreeRemove",
        "InstructionsLoaded",
        "CwdChanged",
        "FileChanged",
        "DirectoryAdded",
        "MessageDisplay",
    ],
)

STARTABLE = {"pattern": "^[^\0\ud800-\udfff]*$", "description": "a text without \\u0000 or half a surrogate"}

_FILLED = text_like(r"[\s\S]", "a text that is not empty")
_ON_FAILURE = one_of("continue block")
_WEB = "an address that starts with http:// or https://"
_KINDS = {
    "command": record(
        "command",
        command=TEXT,
        args=TEXTS,
        shell=one_of("bash powershell"),
        onFailure=_ON_FAILURE,
        **each(FLAG, "async asyncRewake"),
        **each(_FILLED, "rewakeMessage rewakeSummary"),
    ),
    "http": record(
        "url",
        url=TEXT | {"format": "url", "description": _WEB},
        headers=map_of(TEXT),
        allowedEnvVars=TEXTS,
        onFailure=_ON_FAILURE,
    ),
    "prompt": record("prompt", prompt=TEXT, model=TEXT, continueOnBlock=FLAG),
    "agent": record("prompt", prompt=TEXT, model=TEXT),
    "mcp_tool": record("server tool", server=TEXT, tool=TEXT, input=OBJECT),
}
_OF_EVERY_KIND = {"timeout": NUMBER | {"exclusiveMinimum": 0}, "once": FLAG, **each(TEXT, "if statusMessage")}
# Claude Code loads a handler that fails this, but it can never start it.
_CAN_START: dict[str, Schema] = {
    "command": {"allOf": [STARTABLE, {"pattern": r"\S", "description": "a command"}]},
    "args": {"items": STARTABLE},
    "headers": {"additionalProperties": STARTABLE},
    "url": {"pattern": "(?i)^https?://", "description": _WEB},
}


def _handler_of(kind: str) -> Schema:
    own = _KINDS[kind]["properties"]
    ignored = skippable({"not": {}, "description": f"left out of a hook of type {kind}"})
    fields = {key: ignored for shape in _KINDS.values() for key in shape["properties"]} | own | _OF_EVERY_KIND
    can_start = record(**{key: _CAN_START[key] for key in _CAN_START if key in own})
    return _KINDS[kind] | {"properties": fields, "allOf": [skippable(can_start)]}


_HANDLER = variants("type", **{kind: _handler_of(kind) for kind in _KINDS}) | {
    "description": 'an object like {"type": "command", "command": "..."}'
}


def _group(handler: Schema) -> Schema:
    layout = 'an object like {"matcher": "Bash", "hooks": [{"type": "command", "command": "..."}]}'
    return record("hooks", matcher=TEXT, hooks=list_of(handler)) | {"description": layout}


_IS_LIST = skippable({"type": "array"})
_GUARDS = {"allOf": [or_also(list_of(_group(_HANDLER)), None), _IS_LIST]}
_OTHERS = skippable(list_of(skippable(_group(skippable(_HANDLER)))))

HOOKS: Schema = {
    "allOf": [skippable(OBJECT | {"description": 'an object like {"PreToolUse": [...]}'})],
    "properties": {event: _GUARDS if event in GUARD_EVENTS else _OTHERS for event in EVENTS},
    "additionalProperties": skippable({"not": {}, "events": EVENTS}),
}
