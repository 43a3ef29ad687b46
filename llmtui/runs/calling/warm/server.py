"""Runs in a hook's own interpreter, which may be Python 3.8 and lack llmtui, and forks for each call.

Each child runs the hook as Python would, and reports what it imported. The server then imports those of the
modules that `choosing.py` allows and `vetting.py` finds to be the same for every call. It imports next to
nothing itself, since a project may have a module of the same name.
"""

from __future__ import annotations

import _io
import _socket
import atexit
import builtins
import gc
import marshal
import mmap
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, NoReturn

# The newest format that every Python reads.
MARSHAL_VERSION = 4
_REPORT_BYTES = 1 << 20
_FOLDER = os.path.dirname(os.path.abspath(__file__))


def stamp_of(path: str) -> object:
    try:
        found = os.stat(path)
    except (OSError, ValueError):
        return None
    return found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns


class Server:
    def __init__(self, script: str, module: str, arguments: list[str], per_call: list[str]) -> None:
        self.script, self.module, self.per_call = script, module, set(per_call)
        self.path = os.path.join(os.getcwd(), script)
        sys.argv[:] = [script or "-m", *arguments]
        if not (sys.flags.isolated or getattr(sys.flags, "safe_path", False)):
            sys.path[0] = os.path.dirname(os.path.realpath(script)) if script else os.getcwd()
        self.stamps: dict[str, object] = {}
        self.left_out: dict[str, str] = {}
        self.has_main_module = False
        self.patterns: set[object] = set()
        self.environment = dict(os.environ)
        self.known = set(sys.modules)
        self.parts = {name: compiled(f"{_FOLDER}/{name}.py") for name in ("choosing", "vetting")}
        self.report = mmap.mmap(-1, _REPORT_BYTES)
        # A module that is loaded ahead may look at `__main__`, or keep it.
        self.main = sys.modules["__main__"] = type(sys)("__main__")
        vars(self.main).update(__builtins__=builtins, __annotations__={})
        if script:
            vars(self.main).update(__file__=self.path, __cached__=None)
            self.stamps[self.path] = stamp_of(self.path)
            # Python compiles a script for each call, and so repeats any warning about it.
            sys.stderr = self.warnings = _io.StringIO()
            self.code = compiled(self.path)
            sys.stderr = sys.__stderr__
        else:
            __import__("runpy")

    def serve(self, line: _socket.socket) -> None:
        while True:
            gc.freeze()  # a child's collector would otherwise copy every page
            (cwd, variables), pipes = receive(line)
            if changed := [path for path, stamp in self.stamps.items() if stamp_of(path) != stamp]:
                return send(line, changed[0])
            self.write_report(None)
            if not (child := os.fork()):
                line.detach()
                self.become_the_hook(cwd, variables, pipes)
            for pipe in pipes:
                os.close(pipe)
            send(line, child)
            status = os.waitpid(child, 0)[1]
            exit_code = -os.WTERMSIG(status) if os.WIFSIGNALED(status) else os.WEXITSTATUS(status)
            send(line, (exit_code, {name: why for name, why in self.left_out.items() if why}))
            if lessons := self.read_report():
                self.keep_modules(*lessons[1:])
                self.keep_patterns(lessons[0])

    def become_the_hook(self, cwd: str, variables: dict[str, str], pipes: list[int]) -> NoReturn:
        exit_code = 1
        try:
            os.setsid()
            for number, pipe in enumerate(pipes):
                os.dup2(pipe, number)
                os.close(pipe)
            os.chdir(cwd)
            os.environ.update(variables)
            me, loaded = os.getpid(), sizes()
            exit_code = self.run(vars(self.main))
            main_file = getattr(self.main, "__file__", ""), self.main.__package__ or ""
            end_like_python(vars(self.main))
            if sizes() != loaded and main_file[0] and os.getpid() == me and os.getcwd() == cwd:
                self.report_lessons(*main_file)
        finally:
            os._exit(exit_code)

    def run(self, namespace: dict[str, Any]) -> int:
        try:
            if self.script:
                sys.stderr.write(self.warnings.getvalue())
                exec(self.code, namespace)
            else:
                sys.modules["runpy"]._run_module_as_main(self.module)
        except SystemExit as end:
            if end.code is None or isinstance(end.code, int):
                return (end.code or 0) & 0xFF
            print(end.code, file=sys.stderr)
        except BaseException as error:
            frames = error.__traceback__ and error.__traceback__.tb_next
            sys.excepthook(type(error), error.with_traceback(frames), frames)
        else:
            return 0
        return 1

    def report_lessons(self, script: str, package: str) -> None:
        origins = {}
        for name in list(sys.modules):
            if name not in self.known and (spec := getattr(sys.modules[name], "__spec__", None)):
                origins[name] = spec.origin if spec.name == name else ""
        cached = getattr(sys.modules.get("re"), "_cache", {}).keys() - self.patterns
        patterns = [(text, int(flags)) for _, text, flags in cached if type(text) in (str, bytes)]
        if origins or patterns:
            changed = [name for name, _ in os.environ.items() ^ self.environment.items()]
            self.write_report((patterns, origins, script, package, list(map(str, sys.path)), changed))

    def write_report(self, value: Any) -> None:
        if len(data := marshal.dumps(value)) <= _REPORT_BYTES:
            self.report[1 : len(data)] = data[1:]
            self.report[:1] = data[:1]  # last, so that a child that is killed leaves no half report

    def read_report(self) -> Any:
        return marshal.loads(self.report)

    def keep_modules(
        self, origins: dict[str, str], script: str, package: str, path: list[str], changed: list[str]
    ) -> None:
        self.per_call.update(changed)
        own, libraries = (origins and self.aside(self.choose, origins, script, package)) or ([], [])
        self.stamps.setdefault(script, stamp_of(script))
        before = sys.path[:], sys.argv[0]
        sys.path[:], sys.argv[0], self.main.__file__ = path, self.script or script, script
        self.import_each(own, origins, own=True)
        self.import_each(libraries, origins, own=False)
        sys.path[:], sys.argv[0] = before
        self.keep_main_module(package)
        self.left_out.update(dict.fromkeys(origins.keys() - sys.modules.keys() - self.left_out.keys(), ""))
        self.known = {*sys.modules, *self.left_out}

    def keep_main_module(self, package: str) -> None:
        """Spares each call of `-m` the search for its code, unless that search would import a package."""
        if self.module and not self.has_main_module and (not package or package in sys.modules):
            runpy = sys.modules["runpy"]
            look_up, self.has_main_module = runpy._get_module_details, True
            found = look_up(self.module)
            vars(runpy)["_get_module_details"] = lambda name, *more: (
                found if name == self.module else look_up(name, *more)
            )

    def choose(self, origins: dict[str, str], script: str, package: str) -> None:
        sys.path.insert(0, os.path.dirname(os.__file__))  # the project may have an `ast.py`
        self.write_report(self.part("choosing")["chosen"](origins, script, package))

    def import_each(self, names: list[str], origins: dict[str, str], *, own: bool) -> None:
        """Of the project's `own` modules, none is imported once one before it has been left out."""
        while wanted := {name: origins[name] for name in names if self.is_open(name)}:
            clean, stamps, refused = self.aside(self.vet, wanted, own) or ([], {}, dict.fromkeys(wanted, ""))
            self.stamps.update(stamps)
            for name in clean:
                __import__(name)
            self.left_out.update(refused)
            if own:
                return

    def keep_patterns(self, patterns: list[tuple[str, int]]) -> None:
        if re := sys.modules.get("re"):
            for pattern in patterns[: max(0, re._MAXCACHE // 2 - len(re._cache))]:
                re.compile(*pattern)
            self.patterns.update((type(text), text, flags) for text, flags in patterns)
            self.patterns.update(re._cache)

    def is_open(self, name: str) -> bool:
        """True if the module is neither imported nor left out, itself or with its package."""
        parts = name.split(".")
        packages = (".".join(parts[:depth]) for depth in range(1, len(parts) + 1))
        return name not in sys.modules and self.left_out.keys().isdisjoint(packages)

    def vet(self, wanted: dict[str, str], own: bool) -> None:
        self.part("vetting")["Vetting"](self.per_call, stamp_of, self.write_report).run(wanted, own)

    def aside(self, work: Callable[..., None], *arguments: Any) -> Any:
        """Does something in a child that is thrown away, and returns its report, or None if it made none."""
        self.write_report(None)
        if not (child := os.fork()):
            try:
                work(*arguments)
            finally:
                os._exit(0)
        os.waitpid(child, 0)
        return self.read_report()

    def part(self, name: str) -> dict[str, Any]:
        """Runs a module that lies beside this one, which the hook's import path does not lead to."""
        namespace = {"__name__": name}
        exec(self.parts[name], namespace)
        return namespace


def compiled(path: str) -> Any:
    with open(path, "rb") as source:
        return compile(source.read(), path, "exec", dont_inherit=True)


def sizes() -> tuple[int, int]:
    """Returns how many modules and patterns are loaded. To look at each would copy its page of memory."""
    return len(sys.modules), len(getattr(sys.modules.get("re"), "_cache", ()))


def end_like_python(namespace: dict[str, Any]) -> None:
    """Does what a hook can notice of Python's exit. Taking every module apart would outlast most calls."""
    if threading := sys.modules.get("threading"):
        threading._shutdown()
    atexit._run_exitfuncs()
    standard = [sys.stdout, sys.stderr, sys.__stdout__, sys.__stderr__]
    # The server's objects are frozen, so these are the call's own files.
    files = [each for each in gc.get_objects() if issubclass(type(each), _io._IOBase)]
    call_each("flush", standard + files[::-1])
    # Deleting the last names first lets a finaliser still find the functions and modules above it.
    for name in list(namespace)[::-1]:
        namespace.pop(name, None)
    call_each("flush", standard)
    call_each("close", files[::-1])


def call_each(method: str, streams: list[Any]) -> None:
    for stream in streams:
        try:
            getattr(stream, method)()
        except Exception:
            continue


def send(line: _socket.socket, message: Any) -> None:
    data = marshal.dumps(message, MARSHAL_VERSION)
    line.sendall(len(data).to_bytes(4, "big") + data)


def receive(line: _socket.socket) -> tuple[Any, list[int]]:
    """Returns a message and the descriptors that came with it. Raises EOFError if the other end is gone."""
    size, passed, _, _ = line.recvmsg(4, _socket.CMSG_SPACE(12), _socket.MSG_WAITALL)
    data, wanted = b"", int.from_bytes(size, "big")
    while len(data) < wanted and (chunk := line.recv(wanted - len(data))):
        data += chunk
    return marshal.loads(data), [pipe for *_, raw in passed for pipe in memoryview(raw).cast("i")]


if __name__ == "__main__":
    # The hook's `__main__` takes this module's place, which must outlive that.
    this_module = sys.modules["__main__"]
    to_llmtui = _socket.socket(fileno=0)
    Server(*receive(to_llmtui)[0]).serve(to_llmtui)
