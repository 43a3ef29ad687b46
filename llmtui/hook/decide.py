"""Decides a tool call: by the rules first, and then by the model if they leave it open."""

import os
from collections.abc import Mapping
from typing import Any, NamedTuple

from llmtui.core.errors import InputError
from llmtui.hook.findings import ALLOW, ASK, DENY, OPAQUE, OPEN, Finding
from llmtui.hook.own_folders import config_and_data, users_file
from llmtui.hook.places import Places
from llmtui.hook.settings import Config
from llmtui.hook.tools import judge_call

# The default action for each class that a model can give.
_AS_A_GUARD = {"SAFE": "pass_through", "UNSAFE": "deny", "UNKNOWN": "pass_through"}
_MEASURED = {**_AS_A_GUARD, "SAFE": "allow"}
_BY_RULE = {ALLOW: "allow", ASK: "ask", DENY: "deny"}


class Options(NamedTuple):
    config: str | os.PathLike[str] | None = None
    model: str | None = None
    no_rules: bool = False
    measure: bool = False
    expect_outage: bool = False


class Decision(NamedTuple):
    action: str
    """One of `config.ACTIONS`, or `fail` for a measurement that could not be made."""
    reason: str


def decide(payload: Mapping[str, Any], options: Options) -> Decision:
    """Returns the decision on one hook input. Raises InputError for bad input or a bad configuration."""
    tool, tool_input, cwd = (
        payload.get("tool_name"),
        payload.get("tool_input"),
        payload.get("cwd") or os.getcwd(),
    )
    if not (tool and isinstance(tool, str) and isinstance(tool_input, dict) and isinstance(cwd, str)):
        raise InputError("the input needs a tool_name and a cwd as text, and a tool_input object")
    model_alone = options.measure and options.no_rules
    path = os.fspath(options.config or users_file())
    config = Config()
    if options.config or (os.path.lexists(path) and not model_alone):
        from llmtui.hook.config import load_config

        config = load_config(path)
    found = Finding(OPEN, "", "")
    if not options.no_rules:
        project = os.environ.get("CLAUDE_PROJECT_DIR") or cwd
        places = Places(
            project,
            os.path.expanduser("~"),
            [*config_and_data(), path],
            os.environ.get("CLAUDE_CONFIG_DIR", ""),
        )
        # A project can bring a file and the settings that name it, so such a file lifts nothing.
        is_the_users = not (config.lifted and places.is_in_project(path))
        lifted = dict(config.lifted)
        found = judge_call(tool, tool_input, cwd, places, config.rules, lifted if is_the_users else {})
        if found.level in _BY_RULE:
            unheeded = " (A file in the project cannot lift this rule.)" * (
                not is_the_users and found.rule in lifted
            )
            return Decision(_BY_RULE[found.level], f"[rule {found.rule}] {found}{unheeded}")
        if not (options.model or config.model):
            return Decision("pass_through", f"[no rule] {found} ({found.rule})")
    answer = _by_model(config, options, tool, tool_input, cwd)
    if answer.action == "allow" and found.level == OPAQUE:
        return Decision("pass_through", f"{answer.reason} Not allowed all the same. {found}")
    return answer


def _by_model(
    config: Config, options: Options, tool: str, tool_input: Mapping[str, Any], cwd: str
) -> Decision:
    from llmtui.hook.ask_model import ask_model

    settings = config.llm
    if options.model:
        if settings.model and settings.model.partition("/")[0] != options.model.partition("/")[0]:
            # The configured endpoint and key belong to the other provider.
            settings = settings._replace(endpoint=None, api_key_env=None)
        settings = settings._replace(model=options.model)
    opinion = ask_model(settings, tool, tool_input, cwd)
    if opinion.classification is None:
        cautious = settings.on_unknown if settings.on_unknown in ("ask", "deny") else "pass_through"
        failed = options.measure and not options.expect_outage
        return Decision("fail" if failed else cautious, f"[model] No answer: {opinion.reasoning}")
    chosen = {"SAFE": settings.on_safe, "UNSAFE": settings.on_unsafe, "UNKNOWN": settings.on_unknown}
    action = (
        chosen[opinion.classification]
        or (_MEASURED if options.measure else _AS_A_GUARD)[opinion.classification]
    )
    return Decision(action, f"[model] {opinion.classification}: {opinion.reasoning}")
