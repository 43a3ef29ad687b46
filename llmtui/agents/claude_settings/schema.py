"""The values that Claude Code accepts in a settings file, as `conformance/claude/validity.py` observes them.

One invalid value drops the file, unless it is skippable. Keys that are not here may hold anything.
"""

from llmtui.agents.claude_settings.hook_schema import HOOKS, STARTABLE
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

_FLAGS = """
    agentPushNotifEnabled alwaysThinkingEnabled allowAllClaudeAiMcps autoCompactEnabled autoDreamEnabled
    autoMemoryEnabled autoScrollEnabled awaySummaryEnabled axScreenReader disableAllHooks
    emojiCompletionEnabled fastMode forceRemoteSettingsRefresh includeCoAuthoredBy includeGitInstructions
    inputNeededNotifEnabled prefersReducedMotion promptSuggestionEnabled respectGitignore
    respondToBashCommands showClearContextOnPlanAccept showMessageTimestamps showThinkingSummaries
    showTurnDuration spinnerTipsEnabled switchModelsOnFlag syntaxHighlightingDisabled
    terminalProgressBarEnabled terminalTitleFromRename todoFeatureEnabled verbose voiceEnabled
    wheelScrollAccelerationEnabled workflowKeywordTriggerEnabled wslInheritsWindowsSettings
"""
_FLAGS_OR_NULL = """
    allowManagedHooksOnly allowManagedMcpServersOnly allowManagedPermissionRulesOnly autoUploadSessions
    channelsEnabled disableAgentView disableArtifact disableBundledSkills disableClaudeAiConnectors
    disableCommandPluginSources disableRemoteControl disableSideloadFlags disableSkillShellExecution
    disableWorkflows enableAllProjectMcpServers enableArtifact enableWorkflows enforceAvailableModels
    fastModePerSessionOptIn fileCheckpointingEnabled isolatePeerMachines remoteControlAtStartup
    skipAutoPermissionPrompt skipDangerousModePermissionPrompt skipWebFetchPreflight syncClaudeAiPlugins
    syncClaudeAiSkills useAutoModeDuringPlan
"""
_TEXTS = """
    $schema advisorModel agent apiKeyHelper autoMemoryDirectory awsAuthRefresh awsCredentialExport claudeMd
    gcpAuthRefresh language minimumVersion model otelHeadersHelper outputStyle plansDirectory
    pluginTrustMessage prUrlTemplate processWrapper proxyAuthHelper requiredMaximumVersion
    requiredMinimumVersion timeFormat timeZone
"""
_LISTS = """
    allowedHttpHookUrls availableModels claudeMdExcludes companyAnnouncements fallbackModel
    httpHookAllowedEnvVars pluginSuggestionMarketplaces
"""

_DISABLE = one_of("disable")
_COUNT = {"type": "integer", "minimum": 1, "maximum": 2**53 - 1, "description": "a whole number from 1"}
_PATH = text_like(r"[\s\S]", "a path")
_VARIABLE = text_like(r"^[A-Za-z_][A-Za-z0-9_]*$", "a variable's name")
_TEXT_OR_TEXTS = {"anyOf": [TEXT, TEXTS], "description": "a text, or a list of texts"}
_RULE = TEXT | {"format": "rule", "description": 'one rule, such as "Read" or "Bash(git log *)"'}
_PLAIN: Schema = {"type": ["string", "number", "boolean"], "description": "a text in quotes"}
_UNUSABLE_NAMES = {"^$|[=\0\ud800-\udfff]": skippable({"not": {}, "description": "under a variable's name"})}

PERMISSIONS = record(
    **each(list_of(skippable(_RULE)), "allow ask deny"),
    **each(_DISABLE, "disableAutoMode disableBypassPermissionsMode"),
    **each(FLAG, "blockReadsOutsideWorkingDirectories blockWritesOutsideWorkingDirectories"),
    **each(FLAG, "denyInsteadOfPrompting webFetchAllowRulesSkipAsk"),
    additionalDirectories=TEXTS,
    defaultMode=one_of("default manual acceptEdits plan auto dontAsk bypassPermissions"),
)

_MASK = {
    "mode": one_of("deny mask"),
    "extract": TEXT,
    "decode": one_of("jwt"),
    "onExtractNoMatch": one_of("warn deny error"),
    **each(TEXTS, "injectHosts maskClaims"),
}
_SANDBOX = record(
    **each(FLAG, "enabled failIfUnavailable autoAllowBashIfSandboxed allowUnsandboxedCommands"),
    **each(FLAG, "allowAppleEvents enableWeakerNestedSandbox enableWeakerNetworkIsolation"),
    excludedCommands=TEXTS,
    ignoreViolations=map_of(TEXTS),
    ripgrep=record("command", command=TEXT, args=TEXTS),
    filesystem=record(
        **each(TEXTS, "allowRead allowWrite denyRead denyWrite"),
        **each(FLAG, "allowManagedReadPathsOnly disabled"),
        deny=list_of({"type": ["string", "object"], "description": "a path"}),
    ),
    network=record(
        **each(FLAG, "allowAllUnixSockets allowLocalBinding allowManagedDomainsOnly strictAllowlist"),
        **each(TEXTS, "allowUnixSockets allowedDomains deniedDomains"),
        **each(NUMBER, "httpProxyPort socksProxyPort"),
        allowMachLookup=list_of(text_like(r"^[^*]*\*?$", "a service's name, with a * only at its end")),
        tlsTerminate=record(**each(_PATH, "caCertPath caKeyPath")),
    ),
    credentials=record(
        allowPlaintextInject=FLAG,
        files=list_of(record("path mode", path=_PATH, maskDuplicates=FLAG, **_MASK)),
        envVars=list_of(record("name mode", name=_VARIABLE, **_MASK)),
        awsPairs=list_of(
            record(
                "accessKeyIdVar secretAccessKeyVar",
                **each(_VARIABLE, "accessKeyIdVar secretAccessKeyVar sessionTokenVar"),
            )
        ),
        sigv4=record(**each(one_of("deny passthrough"), "presigned sigv4a streaming")),
    ),
)


def _known_kind(kinds: str, **beside: Schema) -> Schema:
    return {
        "properties": {"source": {"properties": {"source": {"if": TEXT, "then": one_of(kinds)}, **beside}}}
    }


_SOURCES = {
    "github": record("repo", **each(TEXT, "repo ref path"), sparsePaths=TEXTS),
    "git": record("url", **each(TEXT, "url ref path"), sparsePaths=TEXTS),
    "url": record("url", url=TEXT | {"format": "url", "description": "an address"}, headers=map_of(TEXT)),
    "npm": record("package", package=TEXT),
    **each(record("path", path=TEXT), "file directory"),
    "hostPattern": record("hostPattern", hostPattern=TEXT),
    "pathPattern": record("pathPattern", pathPattern=TEXT),
    "settings": record("name plugins", name=TEXT, plugins=list_of(OBJECT)),
    "skills-dir": OBJECT,
}
MARKETPLACE_SOURCE = variants("source", **_SOURCES)
# A malformed marketplace is skipped, but one with an unknown kind of source drops the file.
_PLUGIN_KINDS = _known_kind("github url git-subdir npm archive command")
_KINDS = _known_kind(" ".join(_SOURCES), plugins={"items": _PLUGIN_KINDS})
_MARKETPLACES = {
    "allOf": [skippable(map_of(skippable(record("source", source=MARKETPLACE_SOURCE, autoUpdate=FLAG))))],
    "additionalProperties": _KINDS,
}
_SERVER = record(serverName=TEXT, serverCommand=TEXTS, serverUrl=TEXT) | {
    "oneOf": [{"required": [key]} for key in ("serverName", "serverCommand", "serverUrl")],
    "description": "an object with one of serverName, serverCommand and serverUrl",
}
_OPTIONS = map_of(
    {"anyOf": [_PLAIN, TEXTS], "description": "a text, a number, true, false or a list of texts"}
)

SETTINGS = record(
    **each(FLAG, _FLAGS),
    **each(or_also(FLAG, None), _FLAGS_OR_NULL),
    **each(TEXT, _TEXTS),
    **each(TEXTS, _LISTS),
    **each(_COUNT, "cleanupPeriodDays skillListingMaxDescChars"),
    **each(_TEXT_OR_TEXTS, "disabledMcpjsonServers enabledMcpjsonServers forceLoginOrgUUID"),
    **each(_MARKETPLACES, "additionalMarketplaces extraKnownMarketplaces"),
    **each(or_also(list_of(MARKETPLACE_SOURCE), None), "allowedMarketplaces strictKnownMarketplaces"),
    **each(skippable(list_of(skippable(_SERVER))), "allowedMcpServers deniedMcpServers"),
    hooks=HOOKS,
    permissions=PERMISSIONS,
    sandbox=_SANDBOX,
    env=map_of(skippable({"allOf": [_PLAIN, STARTABLE]})) | {"patternProperties": _UNUSABLE_NAMES},
    allowedChannelPlugins=list_of(record("marketplace plugin", marketplace=TEXT, plugin=TEXT)),
    attribution=or_also(record(commit=TEXT, pr=TEXT, sessionUrl=FLAG), True, False),
    autoMode=record(**each(TEXTS, "allow environment hard_deny soft_deny"), classifyAllShell=FLAG),
    autoUpdatesChannel=one_of("latest stable rc"),
    blockedMarketplaces=or_also(list_of(variants("source", **_SOURCES, pluginDirectory=OBJECT)), None),
    crossSessionInbound=skippable(one_of("accept hold refuse")),
    defaultShell=one_of("bash powershell"),
    defaultView=one_of("chat transcript"),
    disableAutoMode=or_also(_DISABLE, None),
    disableDeepLinkRegistration=or_also(_DISABLE, None, True, False),
    enabledPlugins=map_of({"anyOf": [FLAG, TEXTS], "description": "true or false, without quotes"}),
    feedbackDrafts=or_also(one_of("notify quiet off"), None),
    feedbackSurveyRate=NUMBER | {"minimum": 0, "maximum": 1},
    fileSuggestion=record("type command", type=one_of("command"), command=TEXT),
    modelOverrides=map_of(TEXT),
    parentSettingsBehavior=one_of("first-wins merge"),
    pluginConfigs=map_of(record(options=_OPTIONS, mcpServers=map_of(_OPTIONS))),
    remote=record(defaultEnvironmentId=TEXT),
    skillListingBudgetFraction=NUMBER | {"exclusiveMinimum": 0, "maximum": 1},
    skillOverrides=map_of(one_of("on name-only user-invocable-only off")),
    spinnerVerbs=record("mode verbs", mode=one_of("append replace"), verbs=TEXTS),
    sshConfigs=list_of(
        record(
            "id name sshHost", **each(TEXT, "id name sshHost sshIdentityFile"), sshPort={"type": "integer"}
        )
    ),
    statusLine=record(
        "type command", type=one_of("command"), command=TEXT, padding=NUMBER, hideVimModeIndicator=FLAG
    )
    | {"description": 'an object like {"type": "command", "command": "..."}'},
    strictPluginOnlyCustomization=skippable(
        or_also(list_of(skippable(one_of("skills agents hooks mcp"))), True, False)
    ),
    teammateMode=skippable(one_of("auto tmux iterm2 in-process")),
    tui=one_of("default fullscreen"),
    voice=record(enabled=FLAG, autoSubmit=FLAG, mode=one_of("hold tap")),
    workflowSizeGuideline=one_of("unrestricted small medium large"),
    worktree=record(**each(TEXTS, "sparsePaths symlinkDirectories"), baseRef=one_of("fresh head")),
)
