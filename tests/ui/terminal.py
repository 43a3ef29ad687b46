"""The app as a real process on a real pseudo-terminal. The benchmarks use it too."""

import fcntl
import os
import re
import select
import struct
import subprocess
import termios
import time

_ESCAPE = re.compile(rb"\x1b\[[0-9;?<>=$ ]*[A-Za-z]")
_OVERLAP = 2_000


def _plain(output):
    return _ESCAPE.sub(b"", output).decode(errors="replace")


class Terminal:
    def __init__(self, command, size=(120, 40), env=None):
        self._ours, theirs = os.openpty()
        fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("HHHH", size[1], size[0], 0, 0))
        self.output = bytearray()
        self.started = time.perf_counter()
        self.process = subprocess.Popen(
            command,
            stdin=theirs,
            stdout=theirs,
            stderr=theirs,
            env={**os.environ, "TERM": "xterm-256color", **(env or {})},
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )
        os.close(theirs)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        self.hang_up()

    def send(self, keys):
        """Types keys, and forgets what was shown before them."""
        self.output = bytearray()
        os.write(self._ours, keys.encode())

    def read(self, seconds):
        if select.select([self._ours], [], [], seconds)[0]:
            try:
                self.output += os.read(self._ours, 1 << 20)
            except OSError:  # the process has gone
                time.sleep(0.01)

    def drain(self, seconds):
        deadline = time.monotonic() + seconds
        while (left := deadline - time.monotonic()) > 0:
            self.read(left)
            self.output = bytearray()

    @property
    def text(self):
        return _plain(self.output)

    def sees(self, words, seconds=30):
        """Only what is new is searched again, so that waiting takes no processor time from the app."""
        deadline, searched = time.monotonic() + seconds, 0
        while words not in _plain(self.output[max(0, searched - _OVERLAP) :]):
            assert time.monotonic() < deadline, f"{words!r} never appeared in: {self.text[-3000:]}"
            searched = len(self.output)
            self.read(0.05)

    def exit_code(self, seconds=30):
        deadline = time.monotonic() + seconds
        while self.process.poll() is None:
            assert time.monotonic() < deadline, "the app did not end"
            time.sleep(0.02) if self._ours is None else self.read(0.02)
        return self.process.returncode

    def hang_up(self):
        if self._ours is not None:
            os.close(self._ours)
            self._ours = None
