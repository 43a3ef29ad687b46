"""Clears up after llmtui when it cannot do so itself, as after `kill -9`."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def cleanup_if_killed(script: str, *arguments: str, stdout: int = subprocess.DEVNULL) -> Iterator[int]:
    """Run a shell script that cleans up if this process dies within the block, and yield its stdin.

    The script should wait for the end of its stdin, which comes only if this process dies. When the block
    ends normally, the script is killed.
    """
    with subprocess.Popen(
        ["/bin/sh", "-c", script, "sh", *arguments],
        stdin=subprocess.PIPE,
        stdout=stdout,
        stderr=subprocess.DEVNULL,
        env={"PATH": os.environ.get("PATH", "") + os.pathsep + os.defpath},
        start_new_session=True,
    ) as shell:
        assert shell.stdin
        try:
            yield shell.stdin.fileno()
        finally:
            shell.kill()
