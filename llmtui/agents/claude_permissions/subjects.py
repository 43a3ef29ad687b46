"""Names what a prompt is about, so that prompts with one remedy have one cause."""

import re

from llmtui.agents.claude_permissions import wrappers
from llmtui.agents.claude_permissions.command_line import Command
from llmtui.agents.claude_permissions.places import AgentFolders, is_inside
from llmtui.agents.claude_permissions.web import host_of

_SUBCOMMAND = re.compile(r"@?[a-zA-Z][a-zA-Z0-9:_-]{0,30}")
_SCRIPT = re.compile(r"[\w./~-]{1,60}")
_INTERPRETER = re.compile(r"python[\d.]*|node|bash|sh|zsh|ruby|perl|php|tsx|ts-node|source|\.")
# The first operand of these is data, even where it looks like a subcommand.
_WITHOUT_SUBCOMMANDS = frozenset(
    """
    awk black cat cd chmod chown cp curl diff dig du echo eslint export fd find flake8 grep head isort jest
    jq kill killall ln ls lsof mkdir mv mypy open pgrep ping pkill prettier printf ps pylint pyright pytest
    rg rm rmdir rsync scp sed sort sqlite3 ssh tail tar tee touch tree unzip wc wget which zip
    """.split()
)
# These say little without one more word.
_GROUPS = re.compile(
    r"(npm|pnpm|yarn|bun|composer|deno) (run|run-script|task)|(gh|glab|aws|gcloud|az) (?!api)\S+"
    r"|(docker|podman) (compose|image|container|volume|network|system)|git (stash|worktree|remote|submodule)"
    r"|go (mod|tool)|uv (pip|tool)|cargo nextest"
)
# What follows these is a command of its own.
LAUNCHERS = re.compile(
    r"(uv|poetry|pdm|pipenv|pixi|hatch|rye|pipx) run|(npm|pnpm|yarn|bundle) (exec|dlx)|npx|bunx|uvx"
    r"|sudo|xargs|env|(\S*/)?python[\d.]* -m"
)
# One of these options is why a command that usually only reads is not approved.
_TELLING_OPTIONS = {"sed": ("-i",), "find": ("-exec", "-execdir", "-delete")}
_VALUED_OF_LAUNCHERS = frozenset(
    "-I -L -P -n -p -u --directory --extra --from --group --package --project --python --with".split()
)
_VALUED_BEFORE_A_SUBCOMMAND = frozenset(
    "-C -c -f -n -p -w --context --cwd --dir --directory --filter --git-dir --namespace --prefix".split()
)


def command_subject(command: Command) -> str:
    """Returns a command's program and subcommands, such as `npm run lint`, without its other arguments."""
    *_, words = wrappers.behind(command.words, wrappers.TRANSPARENT)
    harmless = wrappers.sets_only_harmless_variables(command)
    variables = [] if harmless else [f"{word.value.partition('=')[0]}=…" for word in command.assignments]
    return " ".join(map(_short, [*variables[:4], *_leading([word.value for word in words[:12]])]))


def _short(text: str) -> str:
    # A secret that was cut in two could no longer be recognised and masked.
    return text if len(text) <= 100 else "…"


def _leading(values: list[str]) -> list[str]:
    program, *rest = values
    name = program.rpartition("/")[2]
    for size in (1, 2):
        if LAUNCHERS.fullmatch(" ".join(values[:size])):
            inner = values[size:]
            while inner and (inner[0].startswith("-") or "=" in inner[0]):
                inner = inner[2 if inner[0] in _VALUED_OF_LAUNCHERS else 1 :]
            return values[:size] + (_leading(inner) if inner else [])
    if name in _WITHOUT_SUBCOMMANDS or not rest:
        return [program, *(option for option in _TELLING_OPTIONS.get(name, ()) if option in rest)]
    if _INTERPRETER.fullmatch(name):
        return values[:2] if _SCRIPT.fullmatch(rest[0]) else [program]
    shown = [program]
    while len(rest) > 2 and rest[0] in _VALUED_BEFORE_A_SUBCOMMAND:
        shown, rest = [*shown, rest[0], "…"], rest[2:]
    if rest[0] == "--no-pager" and rest[1:]:
        shown.append(rest.pop(0))
    if not _SUBCOMMAND.fullmatch(rest[0]):
        return [program]
    has_two = rest[1:] and _GROUPS.fullmatch(f"{name} {rest[0]}") and _SUBCOMMAND.fullmatch(rest[1])
    return shown + rest[: 2 if has_two else 1]


def folder_subject(path: str, folders: AgentFolders) -> str:
    """Returns a path's top folder in the project, or its top two in a home or at the root."""
    if is_inside(path, folders.project):
        root, start, depth = folders.project, "", 1
    elif is_inside(path, folders.home):
        root, start, depth = folders.home, "~/", 2
    else:
        root, start, depth = "", "/", 4 if path.startswith(("/home/", "/Users/")) else 2
    *above, name = path.removeprefix(root).strip("/").split("/")
    return _short(f"{start}{'/'.join(above[:depth])}/" if above else f"{start}{name}" or "./")


def host_subject(url: str) -> str:
    """Returns a URL's host in the letter case that it was typed in, so that a secret in it is recognised."""
    found = re.search(re.escape(host_of(url)), url, re.IGNORECASE)
    return _short(found[0]) if found and found[0] else "no host"
