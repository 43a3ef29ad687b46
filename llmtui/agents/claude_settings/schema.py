"""The values that Claude Code accepts in a settings file, as JSON Schema."""

from typing import Any

Schema = dict[str, Any]

TEXT: Schema = {"type": "string"}
FLAG: Schema = {"type": "boolean"}


def one_of(words: str) -> Schema:
    return {"enum": words.split()}


def list_of(item: Schema) -> Schema:
    return {"type": "array", "items": item}


def map_of(value: Schema) -> Schema:
    return {"type": "object", "additionalProperties": value}


def record(required: str = "", /, **fields: Schema) -> Schema:
    return {"type": "object", "properties": fields, "required": required.split()}


def skipped(schema: Schema) -> Schema:
    """Marks a value that is left out when it is invalid, so that the rest of the file still loads."""
    return schema | {"skipped": True}


TEXTS = list_of(TEXT)
_MAIN_KEY = {"command": "command", "http": "url", "mcp_tool": "tool", "prompt": "prompt", "agent": "prompt"}
_HANDLER = record(
    "type",
    type={"enum": list(_MAIN_KEY)},
    timeout={"type": "number", "exclusiveMinimum": 0},
    args=TEXTS,
    headers=map_of(TEXT),
    allowedEnvVars=TEXTS,
    shell=one_of("bash powershell"),
    **dict.fromkeys([*_MAIN_KEY.values(), "if"], TEXT),
    **dict.fromkeys(["async", "asyncRewake"], FLAG),
) | {
    "allOf": [
        {"if": record("type", type=one_of(kind)), "then": {"required": [key]}}
        for kind, key in _MAIN_KEY.items()
    ]
}
_GUARDS = list_of(record("hooks", matcher=TEXT, hooks=list_of(_HANDLER)))
_OTHERS = skipped(list_of(skipped(record("hooks", matcher=TEXT, hooks=list_of(skipped(_HANDLER))))))
HOOKS = record(PreToolUse=_GUARDS, PermissionRequest=_GUARDS) | map_of(_OTHERS)

SETTINGS = record(
    hooks=HOOKS,
    model=TEXT,
    env=map_of({"type": ["string", "number", "boolean"]}),
    statusLine=record("type command", type=one_of("command"), command=TEXT),
    cleanupPeriodDays={"type": "integer", "minimum": 1},
    httpHookAllowedEnvVars=TEXTS,
    allowedHttpHookUrls=TEXTS,
    enabledPlugins={"type": "object"},
    **dict.fromkeys(["disableAllHooks", "allowManagedHooksOnly", "allowManagedPermissionRulesOnly"], FLAG),
    permissions=record(
        **dict.fromkeys(["allow", "ask", "deny"], list_of(skipped(TEXT))),
        additionalDirectories=TEXTS,
        defaultMode=one_of("default manual acceptEdits plan auto dontAsk bypassPermissions"),
        disableBypassPermissionsMode=one_of("disable"),
        disableAutoMode=one_of("disable"),
    ),
)
