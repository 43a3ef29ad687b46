"""Resolves a path as the system would, and says what kind of place it is."""

import os
import re
from collections.abc import Sequence
from itertools import islice

from llmtui.hook.findings import LimitError
from llmtui.hook.patterns import any_listed, listed
from llmtui.hook.rules import paths as known

MAX_PATH = 4096
MAX_GLOB_ENTRIES = 20_000
MAX_INSPECTED_CHARACTERS = 1 << 16


def is_glob(path: str) -> bool:
    return "*" in path or "?" in path or "[" in path


def _within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def _under(path: str, folders: str) -> bool:
    return listed(path + "/", " ".join(f"{folder}/*" for folder in folders.split()))


def glob_fits(name: str, pattern: str, *, hidden: bool = False) -> bool:
    from fnmatch import fnmatchcase

    if "[^" in pattern or "[:" in pattern:  # fnmatch lacks these forms, so let them match anything
        pattern = pattern.partition("[")[0] + "*" + pattern.rpartition("]")[2]
    return fnmatchcase(name, pattern) and (hidden or pattern.startswith(".") or not name.startswith("."))


def _in_its_worktree(path: str) -> str:
    """Returns a path in one of the agent's worktrees as from that worktree's top, and any other as it is."""
    if not path.startswith(known.WORKTREES):
        return path
    name, slash, rest = path.removeprefix(known.WORKTREES).partition("/")
    return slash + rest if rest else path if is_glob(name) else "/worktree"


def _holds_a_secret(path: str) -> bool:
    if not (os.path.isfile(path) and os.access(path, os.R_OK)):
        return False
    with open(path, encoding="latin-1") as file:
        return bool(re.search(known.SECRET_CONTENT, file.read(MAX_INSPECTED_CHARACTERS)))


def _is_named_as_build(top: str, parts: Sequence[str]) -> bool:
    if any_listed(parts, known.BUILD_FOLDERS) or listed(parts[-1], known.BUILD_FILES):
        return True
    if listed(parts[0], known.TOP_BUILD_FOLDERS):
        return True
    depth = next((at for at, part in enumerate(parts) if listed(part, known.PACKAGE_BUILD_FOLDERS)), None)
    if depth is None or listed(parts[-1], known.SOURCE_FILES):
        return False
    package = "/".join(parts[:depth])
    return (
        not package
        or (listed(package, known.PACKAGE_FOLDERS) and parts[depth] in ("build", "dist"))
        or (depth == 2 and listed(parts[0], known.WORKSPACE_FOLDERS))
        or any(os.path.exists(f"{top}/{package}/{name}") for name in known.MANIFESTS.split())
    )


class Places:
    def __init__(self, project: str, home: str, guarded: Sequence[str] = (), agent: str = "") -> None:
        """`guarded` are the hook's own files and folders, and `agent` is Claude Code's own folder."""
        self.project, self.home = os.path.realpath(project), os.path.realpath(home)
        self._guarded = [os.path.realpath(path) for path in guarded]
        agent = os.path.normpath(agent or os.path.join(self.home, ".claude"))
        self._agent = (agent, os.path.realpath(agent))
        self._entries = self.walked = 0
        self.guarded_files: dict[tuple[str, bool], list[tuple[str, set[str]]]] = {}
        """What `guarded_files.py` has found in each folder, so that it is walked once."""

    def absolute(self, path: str, folder: str) -> str:
        if path.startswith("~"):
            user, slash, rest = path[1:].partition("/")
            return {"": self.home, "+": folder}.get(user, f"/home/{user}") + slash + rest
        return os.path.join(folder, path)

    def reached(self, path: str, folder: str) -> list[str]:
        """Returns the real path and, for a glob, the real path of each file that it matches now."""
        whole = self.absolute(path[:MAX_PATH].replace("\0", ""), folder)
        matches = self._matches(whole) if is_glob(path) else []
        # The links under /dev and /proc would lead to this process, not to the one that is judged.
        return [
            plain if _under(plain := os.path.normpath(name), "/dev /proc") else os.path.realpath(name)
            for name in (whole, *matches)
        ]

    def of(self, path: str, folder: str) -> set[str]:
        """Returns every kind of place that a path, which may be a glob, can refer to."""
        if len(path) > MAX_PATH:
            return {"outside"}
        reached = self.reached(path, folder)
        found = {self._place(real) for real in reached}
        # A link named .env or .git/hooks is used as that file, so its own name counts as well as its target.
        typed = os.path.normpath(self.absolute(path, folder))
        found |= {self._place(typed)} & {"credentials", "env", "control", "settings"}
        if is_glob(path):
            found |= {self._place(sample) for sample in self._samples(reached[0])}
        if ".." in path.split("/") and not _within(reached[0], self.project):
            # A path that climbs out with `..` is judged by its apparent target, however deep the project is.
            aim = self._place("/" + path.rpartition("../../")[2].lstrip("/")) if "../../" in path else ""
            if aim in ("credentials", "control", "system"):
                found.add(aim)
            elif _within(self.absolute(path, folder), self.project):
                found.add("outside")
        elif "temporary" in found and _within(typed, self.project):
            found.add("outside")
        return found

    def kinds_of_file(self, path: str) -> set[str]:
        """Returns the places of an absolute path that is no glob, by its own name and by its target."""
        return {self._place(each) for each in {path, os.path.realpath(path)}}

    def is_in_project(self, path: str) -> bool:
        """True for a file that may have come with the project. The home folder is no such project."""
        if _within(self.home, self.project):
            return False
        return any(_within(each, self.project) for each in (os.path.abspath(path), os.path.realpath(path)))

    def _matches(self, pattern: str) -> list[str]:
        # Unlike glob.glob, this counts the entries that it looks at, also those that do not match.
        paths = ["/"]
        for part in filter(None, pattern.split("/")):
            if is_glob(part):
                paths = [
                    os.path.join(path, name)
                    for path in paths
                    for name in self._names_in(path)
                    if glob_fits(name, part)
                ]
            else:
                paths = [os.path.join(path, part) for path in paths]
        return paths

    def _names_in(self, folder: str) -> list[str]:
        try:
            with os.scandir(folder) as entries:
                names = [entry.name for entry in islice(entries, MAX_GLOB_ENTRIES + 1)]
        except OSError:
            return []
        self._entries += len(names)
        if self._entries > MAX_GLOB_ENTRIES:
            raise LimitError(f"the globs cover more than the limit of {MAX_GLOB_ENTRIES:,} files")
        return names

    def _samples(self, pattern: str) -> list[str]:
        """Returns the well-known files that a glob would match, whether or not they exist yet."""
        parts = pattern.split("/")
        samples = (self.absolute(sample, self.project) for sample in known.SAMPLES.split())
        return [
            sample
            for sample in samples
            if sample.count("/") + 1 == len(parts) and all(map(glob_fits, sample.split("/"), parts))
        ]

    def _place(self, real: str) -> str:
        inside = self._in_project(real)
        exact = _in_its_worktree("/" + real[len(self.project) :].lstrip("/")) if inside else real
        # Lower case, because the usual file systems of macOS ignore it.
        path = exact.lower() if inside else exact.lower().removeprefix("/private")
        name = path.rpartition("/")[2]
        if "/.ssh/" in path and listed(name, known.PUBLIC_KEYS):
            return "control"
        # A settings file that is only being tried out in the temporary folder controls nothing.
        is_trial = not inside and _under(path, known.TEMPORARY) and not _within(real, self.home)
        if not listed(name, known.NOT_SECRET):
            if listed(path + "/", known.CREDENTIALS):
                return "credentials"
            if not inside and listed(path + "/", known.CREDENTIALS_OUTSIDE):
                return "credentials"
            if listed(name, known.SECRET_NAMES) and not _under(path, known.PUBLIC):
                if is_trial or (inside and listed(path, known.FIXTURES)):
                    return "fixture"
                return "env" if inside else "credentials"
        if any(_within(real, guarded) for guarded in self._guarded):
            return "settings" if inside else "control"
        if not inside and (below := self._below_agent_folder(real)):
            if below == "/.credentials.json/":
                return "credentials"
            return next((place for place, paths in known.AGENT_FOLDERS if listed(below, paths)), "control")
        if listed(path + "/", known.CONTROL) and not listed(name, known.INERT_FILES):
            return "settings" if inside else "instructions" if is_trial else "control"
        if inside and listed(name, known.MAY_HOLD_SECRETS) and _holds_a_secret(real):
            return "fixture"
        return self._place_inside(real, exact) if inside else self._place_outside(real, path, is_trial)

    def _below_agent_folder(self, real: str) -> str:
        """Returns a path as from the agent's own folder, as the rules match it, or else nothing."""
        top = next((top for top in self._agent if _within(real, top)), "")
        if (
            not top
            and listed(home := real.partition("/.claude/")[0], "/home/* /Users/*")
            and home.count("/") == 2
        ):
            top = f"{home}/.claude" * (home != real)
        return top and real[len(top) :].lower() + "/"

    def _in_project(self, real: str) -> bool:
        if not _within(real, self.project) or listed(self.project, known.SYSTEM):
            return False
        if _within(self.home, self.project):
            # An agent may be started in the home folder or above it. Not all of the user's files are then the
            # project.
            return self.project == self.home != real and not real.startswith(self.home + "/.")
        return True

    def _place_inside(self, real: str, exact: str) -> str:
        path = exact.lower()
        if "/.git/" in path + "/":
            entry = path.partition("/.git/")[2].partition("/")[0]
            return (
                "history" if not entry or is_glob(entry) or listed(entry, known.GIT_ENTRIES) else "sensitive"
            )
        if not path.strip("/*.?"):
            return "root"
        if listed(path + "/", known.PROJECT_NOTES):
            return "notes"
        if listed(path + "/", known.SENSITIVE):
            return "sensitive"
        if _is_named_as_build(real.removesuffix(exact), exact[1:].split("/")):
            return "build"
        return "sources" if listed(path.rstrip("/*"), known.SOURCE_TREES) else "project"

    def _place_outside(self, real: str, path: str, is_trial: bool) -> str:
        if listed(path, known.STREAMS) and path.count("/") <= 3:
            return "stream"
        if listed(path + "/", known.CONTROL_OUTSIDE) and not is_trial:
            return "control"
        if listed(path.rstrip("/*"), "/tmp /var/tmp"):
            return "all-temporary"
        whole = real.rstrip("/*.") or "/"
        if _within(self.home, whole) or _within(self.project, whole) or listed(path.rstrip("/*"), known.TOPS):
            return "everything"
        if _within(real, self.home) and self.home != "/":
            return "cache" if _under("~" + real[len(self.home) :], known.CACHES) else "outside"
        for place, folders in known.FOLDERS:
            if _under(path, folders):
                return place
        return "outside"
