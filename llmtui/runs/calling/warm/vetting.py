"""Finds out whether importing a module is the same for every call, and has no effect outside the process.

It runs in a hook's own interpreter, in a child of `server.py` that is thrown away.
"""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]
import fcntl
import os
import sys
import termios

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence
    from typing import Any, NoReturn

_SECONDS_FOR_ONE = 20
_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT
_PYTHONS_OWN = os.path.dirname(os.__file__) + "/"

# What an import must not do, by the names of Python's audit events.
_EFFECTS = {
    event: effect
    for effect, events in {
        "it uses the network": "socket.connect socket.getaddrinfo socket.gethostbyname socket.sendto",
        "it starts a process": "subprocess.Popen os.system os.exec os.fork os.posix_spawn os.spawn os.kill",
        "it starts a thread": "_thread.start_new_thread _thread.start_joinable_thread",
        "it changes a file": "os.remove os.rename os.rmdir os.link os.symlink os.chmod os.utime os.truncate",
        "it opens a database": "sqlite3.connect",
        "it changes its folder or variables": "os.chdir os.putenv os.unsetenv",
    }.items()
    for event in events.split()
}
# The built-in functions whose results differ by call. A library may use them, since it expects a fork.
_FACTS = {
    name: fact
    for fact, names in {
        "it reads the clock": "time time_ns monotonic monotonic_ns perf_counter localtime now utcnow today",
        "it reads the process id": "getpid getppid getpgrp getpgid getsid",
        "it sets a timer": "alarm setitimer",
        "it draws a random number": "urandom random getrandbits",
    }.items()
    for name in names.split()
}


def _is_pythons_own(path: str) -> bool:
    return path.startswith((_PYTHONS_OWN, "<")) and "-packages/" not in path


def _modules_under_way() -> Iterator[tuple[str, str]]:
    """Yields the name and file of each module whose import is under way, innermost first."""
    frame: Any = sys._getframe()
    while frame:
        if frame.f_code.co_name == "<module>" and frame.f_globals.get("__spec__"):
            yield frame.f_globals["__name__"], frame.f_code.co_filename
        frame = frame.f_back


class Vetting:
    def __init__(
        self, per_call: set[str], stamp_of: Callable[[str], object], report: Callable[[object], None]
    ) -> None:
        self._per_call, self._stamp_of, self._report = per_call, stamp_of, report
        self._clean: list[str] = []
        self._stamps: dict[str, object] = {}
        self._seen: dict[str, object] = {}
        self._current = ""
        self._is_watching = False

    def run(self, wanted: dict[str, str], own: bool) -> NoReturn:
        """Imports modules, given with their files, until one is refused. `own` is true for the project's.

        It reports those that may be loaded once, a stamp of each file that they looked at, and the refused
        ones with the cause. An empty cause is not worth telling.
        """
        self._watch()
        if own:
            sys.setprofile(self._on_call)
        for self._current, origin in wanted.items():
            _signal.alarm(_SECONDS_FOR_ONE)
            if self._current in sys.modules:
                self._clean.append(self._current)
                continue
            loaded, before = set(sys.modules), self._state()
            self._is_watching, has_failed = True, False
            try:
                __import__(self._current)
            except BaseException:
                has_failed = True
            self._is_watching = False
            for cause, fact in self._state().items():
                if fact != before[cause]:
                    self._refuse(cause)
            if has_failed:
                self._refuse("")
            spec = sys.modules[self._current].__spec__
            if not spec or spec.origin != origin:
                self._refuse("")
            for name in sys.modules.keys() - loaded:
                self._note(getattr(getattr(sys.modules[name], "__spec__", None), "origin", None))
            self._clean.append(self._current)
            self._stamps.update(self._seen)
            self._seen.clear()
        self._report((self._clean, self._stamps, {}))
        os._exit(0)

    def _refuse(self, cause: str) -> NoReturn:
        self._is_watching = False
        names = [name for name, _ in _modules_under_way()] or [self._current]
        # A user knows a package by its own name, and not by those of its parts.
        top = names[0].partition(".")[0]
        refused = {**dict.fromkeys([self._current, *names], ""), top if top in names else names[0]: cause}
        self._report((self._clean, self._stamps, refused))
        os._exit(0)

    def _state(self) -> dict[str, object]:
        sys.stdout.flush()
        sys.stderr.flush()
        return {
            "it reads or writes a standard stream": self._waiting_bytes(),
            "it keeps a file open": len(os.listdir("/dev/fd")),
            "it starts a thread": os.path.isdir("/proc/self") and len(os.listdir("/proc/self/task")),
            "it changes the import path": sys.path[:],
        }

    def _waiting_bytes(self) -> list[bytes]:
        return [fcntl.ioctl(pipe, termios.FIONREAD, b"\0" * 4) for pipe in self._pipes]

    def _watch(self) -> None:
        sys.dont_write_bytecode = True
        _signal.signal(_signal.SIGALRM, lambda *_: self._refuse("it takes too long"))
        (output, written), (read, feed) = os.pipe(), os.pipe()
        os.write(feed, b"{}")
        os.close(feed)
        for pipe, number in ((read, 0), (written, 1), (written, 2)):
            os.dup2(pipe, number)
        os.set_blocking(written, False)
        self._pipes = (read, output)
        for name in ("stat", "lstat", "access"):
            self._before(os, name, lambda path=None, *_: self._note(path))
        for name in ("listdir", "scandir"):
            self._before(os, name, lambda path=".": self._note(path, is_listed=True))
        # Not every Python raises its audit event for a new thread.
        for module, name in (("_thread", "start_new_thread"), ("threading", "_start_new_thread")):
            if hasattr(sys.modules.get(module), name):
                self._before(sys.modules[module], name, lambda *_: self._refuse("it starts a thread"))
        variables = type(os.environ)
        self._before(variables, "__getitem__", self._on_variable)
        self._before(variables, "__iter__", lambda _: self._refuse("it reads all variables"))
        sys.meta_path.append(self)
        sys.addaudithook(self._on_event)

    def _before(self, owner: object, name: str, notice: Callable[..., None]) -> None:
        original = getattr(owner, name)

        def watched(*arguments: Any, **options: Any) -> Any:
            if self._is_watching:
                notice(*arguments)
            return original(*arguments, **options)

        # A plain function would become a method where a class keeps it, as `logging` does.
        setattr(owner, name, watched if isinstance(owner, type) else _Unbound(watched))

    def _on_call(self, _: object, event: str, function: Any) -> None:
        if event == "c_call" and function.__name__ in _FACTS and self._is_in_own_code():
            self._refuse(_FACTS[function.__name__])

    def _is_in_own_code(self) -> bool:
        name, path = next(_modules_under_way(), ("", "<"))
        is_library = _is_pythons_own(path) or "-packages/" in path or name.partition(".")[0] == "llmtui"
        return self._is_watching and not is_library

    def find_spec(self, name: str, path: Sequence[str] | None, _: object = None, /) -> None:
        """As the last finder, it hears of each import that fails, which a new file could mend."""
        for folder in path or sys.path if self._is_in_own_code() else ():
            for ending in (".py", "/__init__.py"):
                self._note(os.path.join(folder, name.rpartition(".")[2] + ending))

    def _on_variable(self, _: object, name: str | bytes) -> None:
        if os.fsdecode(name) in self._per_call:
            self._refuse(f"it reads {os.fsdecode(name)}")

    def _on_event(self, event: str, arguments: tuple[Any, ...]) -> None:
        if not self._is_watching:
            return
        if event in _EFFECTS:
            self._refuse(_EFFECTS[event])
        elif event == "open" and (arguments[2] & os.O_APPEND or arguments[0] == os.devnull):
            return  # a line that is added to a log changes no answer
        elif (event == "open" and arguments[2] & _WRITING) or (
            event == "os.mkdir" and not os.path.isdir(arguments[0])
        ):
            self._refuse("it changes a file")
        elif event == "open":
            self._note(arguments[0])

    def _note(self, path: object, *, is_listed: bool = False) -> None:
        """Stamps a file that an import depends on."""
        if isinstance(path, (str, bytes, os.PathLike)):
            was_watching, self._is_watching = self._is_watching, False
            name = os.path.abspath(os.fsdecode(path))
            # A folder changes with each new file, such as a hook's log, so it counts only if it is listed.
            if not (
                _is_pythons_own(name) or name.endswith(".pyc") or (os.path.isdir(name) and not is_listed)
            ):
                self._seen.setdefault(name, self._stamp_of(name))
            self._is_watching = was_watching


class _Unbound:
    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        return self._function(*arguments, **options)
