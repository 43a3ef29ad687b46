"""Runs a function beside a real agent, in a throwaway sandbox.

The sandbox has an empty network namespace, an empty environment and an unprivileged user. Of this
machine it sees only programs and this checkout, read-only: no home folder, and no system-wide settings.
"""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

from conformance.packages import REPOSITORY

# Inside the sandbox: the agent's `node_modules`, and an empty folder to work in.
MODULES = Path("/agent/node_modules")
SCRATCH = Path("/scratch")

_LONGEST_SECONDS = 1_500
_PROGRAMS = ("/usr", "/bin", "/sbin", "/lib", "/lib64", "/etc/alternatives", "/etc/ld.so.cache")


def in_sandbox(agent_folder: Path, function: Callable[..., Any], *arguments: Any) -> Any:
    """Returns `function(*arguments)`. It must be a module's function, and take and return JSON values."""
    node = Path(shutil.which("node") or "/usr/bin/node").resolve()
    visible = dict.fromkeys([*_PROGRAMS, str(node), sys.base_prefix, sys.prefix, str(REPOSITORY)])
    command = [
        *("bwrap", "--unshare-all", "--unshare-user", "--uid", "1000", "--gid", "1000"),
        *("--die-with-parent", "--new-session", "--clearenv", "--proc", "/proc", "--dev", "/dev"),
        *("--tmpfs", "/tmp", "--tmpfs", SCRATCH, "--tmpfs", "/etc"),
        *(word for path in visible for word in ("--ro-bind-try", path, path)),
        *("--ro-bind", agent_folder / MODULES.name, MODULES),
        *("--setenv", "PATH", f"{node.parent}:/usr/bin:/bin", "--chdir", REPOSITORY),
        *(sys.executable, "-m", __name__, function.__module__, function.__name__),
    ]
    done = subprocess.run(
        command, input=json.dumps(arguments), capture_output=True, text=True, timeout=_LONGEST_SECONDS
    )
    if done.returncode:
        raise RuntimeError(f"{function.__name__} failed in the sandbox:\n{done.stderr[-6_000:]}")
    return json.loads(done.stdout)


def require_sandbox() -> None:
    """Refuses to go on outside the sandbox. Whatever starts an agent calls this first."""
    devices = [line.partition(":")[0].strip() for line in Path("/proc/net/dev").read_text().splitlines()[2:]]
    if devices != ["lo"] or not MODULES.is_dir():
        raise RuntimeError("A real agent is only started through conformance.sandbox.in_sandbox.")


def _serve(module: str, function: str) -> None:
    Path("/etc/passwd").write_text(f"user:x:{os.getuid()}:{os.getgid()}::{SCRATCH}:/bin/bash\n")
    Path("/etc/hosts").write_text("127.0.0.1 localhost\n")
    json.dump(getattr(import_module(module), function)(*json.load(sys.stdin)), sys.stdout)


if __name__ == "__main__":
    _serve(*sys.argv[1:])
