"""Runs git on an untrusted repository. No program that its settings name is run, and nothing is written."""

import os
import re
import subprocess
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from llmtui.core.errors import describe
from llmtui.core.text import one_line
from llmtui.rag.envelope import RagError

GIT_SECONDS = 60
OVERLOOKED = "overlooked"

_SAFE_SETTINGS = (
    "core.fsmonitor=",
    f"core.hooksPath={os.devnull}",
    # Without these three, the repository's settings could make git overlook changed files.
    "core.untrackedCache=false",
    "core.trustctime=true",
    "core.checkStat=default",
)
# With no protocol allowed, a partial clone cannot start a program to fetch what it lacks.
_SAFE_VARIABLES = {"GIT_OPTIONAL_LOCKS": "0", "GIT_ALLOW_PROTOCOL": "", "GIT_NO_LAZY_FETCH": "1"}
# Other GIT_ variables, such as those that a git hook inherits, point at some other repository.
_USER_VARIABLES = ("GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM")


class GitError(RagError):
    def __init__(self, cause: str) -> None:
        super().__init__("REPO_UNREADABLE", f"git failed: {one_line(cause)}")


def find_root(start: Path) -> Path:
    """Returns the top of the nearest git work tree that `start` is part of, or else `start` itself."""
    start = start.resolve()
    try:
        git = Git.around(start)
    except GitError:
        return _top_of(start) or start
    return git.top if git else start


def _top_of(folder: Path) -> Path | None:
    return next((up for up in (folder, *folder.parents) if _marks_a_top(up / ".git")), None)


def _marks_a_top(path: Path) -> bool:
    """Git stops at a file named .git, and passes over a folder that lacks the parts of a repository."""
    shared = ("commondir",) if os.path.exists(path / "commondir") else ("objects", "refs")
    return os.path.isfile(path) or all(os.path.lexists(path / part) for part in ("HEAD", *shared))


class Git:
    """Runs git in `folder` of the work tree `top`. Paths are relative to `folder`."""

    def __init__(self, folder: Path, top: Path) -> None:
        self.folder = folder
        self.top = top

    @classmethod
    def around(cls, folder: Path) -> "Git | None":
        """Returns a Git for `folder`, or None if it is outside any work tree or its work tree ignores it."""
        top = _top_of(folder)
        if top is None:
            return None
        git = cls(folder, top)
        if top != folder and cls(top, top).ignored([str(folder.relative_to(top))]) and not git.tracked():
            return None
        return git

    def head(self) -> str | None:
        return self._run("rev-parse", "--quiet", "--verify", "HEAD").strip() or None

    def tracked(self) -> list[str]:
        return self._fields("ls-files", "-z")

    def ignored(self, paths: Sequence[str]) -> set[str]:
        # "./" keeps a name that starts with a colon from being read as pathspec magic.
        given = "".join(f"./{path}\0" for path in paths)
        return {path[2:] for path in self._fields("check-ignore", "--no-index", "-z", "--stdin", stdin=given)}

    def rule_files(self) -> list[str]:
        """Returns git's files that decide what is tracked or ignored in `folder`, even missing ones.

        Ignore files inside `folder` are not included.
        """
        own = ("index", "info/exclude", "config", "config.worktree")
        paths = self._run("rev-parse", *(word for name in own for word in ("--git-path", name))).splitlines()
        user = Path(os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"), "git")
        paths += [os.path.expanduser("~/.gitconfig"), str(user / "config"), str(user / "ignore")]
        paths += [
            str(self.top / path) for path in self._fields("config", "-z", "--path", "core.excludesFile")
        ]
        origins = self._fields("config", "-z", "--list", "--name-only", "--show-origin")[::2]
        paths += [str(self.top / origin[5:]) for origin in origins if origin.startswith("file:")]
        paths += [str(up / ".gitignore") for up in self.folder.parents if up.is_relative_to(self.top)]
        return sorted({os.path.realpath(self.folder / path) for path in paths})

    def uncommitted(self, nested: Sequence[str], is_source: Callable[[str], object]) -> dict[str, str]:
        """Returns each source file, submodule or `nested` repository that differs from HEAD, and how.

        A file that is marked assume-unchanged or skip-worktree is OVERLOOKED, since git cannot say.
        So is a submodule that is not checked out: it may have been, before `git submodule deinit`.
        """
        # Filters are switched off, since git would run them to compare content.
        filters = self._fields("config", "-z", "--name-only", "--get-regexp", r"^filter\.")
        if any("=" in key for key in filters):
            raise GitError("a filter whose name holds an equals sign cannot be switched off")
        flags = ("--porcelain", "-z", "--untracked-files=all", "--no-renames", "--ignore-submodules=dirty")
        rows = self._fields("status", *flags, ".", settings=[f"{key}=" for key in filters])
        prefix = "" if self.folder == self.top else f"{self.folder.relative_to(self.top)}/"
        changes, repositories = {}, set(nested)
        for row in self._fields("ls-files", "-z", "-v", "--stage"):
            about, _, path = row.partition("\t")
            if about.startswith("160000", 2):
                repositories.add(path)
                if os.path.isdir(self.folder / path) and not os.path.lexists(self.folder / path / ".git"):
                    changes[path] = OVERLOOKED
            elif about[0] == "h" or (about[0] in "Ss" and os.path.lexists(self.folder / path)):
                changes[path] = OVERLOOKED
        changes |= {row[3:].removeprefix(prefix): _change(row[:2]) for row in rows}
        return {path: change for path, change in changes.items() if is_source(path) or path in repositories}

    def committed_since(self, commit: str, is_source: Callable[[str], object]) -> dict[str, str]:
        """Returns each source file that differs between `commit` and HEAD, or {} if the commit is unknown."""
        with suppress(GitError):
            if re.fullmatch(r"[0-9a-fA-F]{4,64}", commit):
                flags = ("-r", "-z", "--name-status", "--no-renames", "--relative")
                fields = self._fields("diff-tree", *flags, commit, "HEAD", "--")
                pairs = zip(fields[::2], fields[1::2], strict=True)
                return {path: _change(code) for code, path in pairs if is_source(path)}
        return {}

    def _fields(self, *arguments: str, stdin: str = "", settings: Sequence[str] = ()) -> list[str]:
        return self._run(*arguments, stdin=stdin, settings=settings).split("\0")[:-1]

    def _run(self, *arguments: str, stdin: str = "", settings: Sequence[str] = ()) -> str:
        variables = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith("GIT_") or name in _USER_VARIABLES
        }
        variables.update(
            _SAFE_VARIABLES, GIT_WORK_TREE=str(self.top), GIT_CEILING_DIRECTORIES=str(self.top.parent)
        )
        overrides = [word for setting in (*settings, *_SAFE_SETTINGS) for word in ("-c", setting)]
        try:
            done = subprocess.run(
                ["git", "-C", self.folder, *overrides, *arguments],
                input=os.fsencode(stdin),
                capture_output=True,
                env=variables,
                timeout=GIT_SECONDS,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise GitError(describe(error)) from error
        if done.returncode not in (0, 1):  # 1 means that nothing matched
            raise GitError(os.fsdecode(done.stderr).partition("\n")[0] or f"exit code {done.returncode}")
        return os.fsdecode(done.stdout)


def _change(code: str) -> str:
    return "removed" if "D" in code else "added" if "A" in code or "?" in code else "changed"
