"""Commands and tools that get no rule, although llmtui-hook may allow one call of them.

The hook judges a call in its folder, on its day. A rule holds in every folder of the project, and for good.
"""

import os
import re

from llmtui.agents.claude_permissions.command_line import CommandLine
from llmtui.agents.claude_permissions.wrappers import behind_any_wrapper

_MANAGERS = (
    r"npm|pnpm|yarn|bun|deno|pip[\d.]*|pipx|uv|poetry|pdm|pipenv|rye|pixi|conda|mamba|cargo|rustup|go|gem|bundle"
    r"|composer|pod|dotnet|dart|flutter|swift|mix|brew|devenv|devbox|mise|playwright|cypress"
)
_INSTALLING = (
    r"install|i|ci|add|get|deps\.get|require|sync|restore|rebuild|update|upgrade|up|dedupe|audit fix"
)
_LAUNCHER = r"(.* )?"
# What may stand between a program and its subcommand.
_OPTIONS = r"( -\S*( [^-\s]\S*)?)*( compose| pub| package| workspace \S+)?( -\S*( [^-\s]\S*)?)* "
_DOCKER = rf"(docker|podman)(-compose)?{_OPTIONS}"
_DOWNLOADING = (
    rf"{_LAUNCHER}({_MANAGERS}){_OPTIONS}({_INSTALLING})|(yarn|bundle)( -\S+)*$",
    rf"{_LAUNCHER}(uvx|pnpx|pipx run|uv tool run|(pnpm|yarn){_OPTIONS}dlx)|uv .*--with\S*",
    rf"{_DOCKER}(build|pull|run|up)|(terraform|tofu){_OPTIONS}init",
    rf"git{_OPTIONS}(clone|submodule update)|gh (pr checkout|repo clone)",
)
_UNFIT = {
    "|".join(_DOWNLOADING): "it downloads code that it or a test then runs",
    rf"patch|git{_OPTIONS}(apply|am)|tar|unzip": "it can write any code, which a test then runs",
    r"rm|mv|cp": "in another folder of the project it could destroy work",
    rf"{_DOCKER}(config|inspect)|git{_OPTIONS}config": "it can print secrets",
}
# These start a program of the project's packages, and download one of that name if there is none.
_FETCHES_IF_MISSING = re.compile(
    r"(?:^| )(?:npx|bunx|(?:npm|bun) (?:exec|x))(?: (?:--|-y|--yes|--bun|--no-install))* (\S+)"
)
_NAMES_SECRETS = re.compile(
    r"(secret|credential|password|token|key|cookie|env|environment|variable|var|parameter|config|configuration"
    r"|connection|vault|keychain|1password|op|bitwarden)s?"
)


def why_command_is_unfit(command_line: str, project: str) -> str | None:
    for command in CommandLine(command_line, os.path.expanduser("~")).commands:
        for words in behind_any_wrapper(command.words):
            text = " ".join(word.value for word in words)
            if why := next((why for form, why in _UNFIT.items() if re.match(f"({form})( |$)", text)), None):
                return why
            if (found := _FETCHES_IF_MISSING.search(text)) and not _is_installed(found[1], project):
                return "it may download its program, which is not in node_modules/.bin"
    return None


def why_tool_is_unfit(tool: str) -> str | None:
    words = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z0-9]+", tool) if tool.startswith("mcp__") else []
    is_about_secrets = any(_NAMES_SECRETS.fullmatch(word.lower()) for word in words)
    return "by its name it could read secrets" if is_about_secrets else None


def _is_installed(program: str, project: str) -> bool:
    return "/" not in program and os.path.isfile(os.path.join(project, "node_modules", ".bin", program))
