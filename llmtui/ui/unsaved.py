"""Keeps work that no case file holds yet in `data/unsaved/`, so that it outlives the app.

Each piece has a folder, named after the time at which it began. The app that works on it holds a lock in
that folder, so whatever is not locked has been left behind, however that app ended.
"""

import fcntl
import json
import os
import shutil
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

from llmtui.core import clock
from llmtui.core.errors import InputError
from llmtui.core.files import make_private_folder, try_lock, write_atomic

Kind = Literal["edits", "form", "editor", "options", "copy"]


class Piece:
    """One piece of unsaved work: what was typed in a form or an editor, or the edits of the open cases."""

    def __init__(self, folder: Path, about: dict[str, Any]) -> None:
        self.folder = folder
        self.about = about
        """What the piece holds. Each change replaces the whole dictionary, since a thread writes it."""
        self.text_file = folder / "case.txt"
        """The file that the user's editor works on."""
        self.copy = folder / "cases.csv"
        """All the cases, written when they could not be saved in place. A folder for several files."""
        self.is_dropped = False
        self._written = about
        self._descriptor: int | None = None

    @property
    def kind(self) -> Kind:
        kind: Kind = self.about.get("kind", "copy")
        return kind

    @property
    def began(self) -> int:
        return int(self.folder.name)

    @property
    def is_written(self) -> bool:
        return self.about is self._written

    def update(self, **facts: Any) -> None:
        self.about = self.about | facts

    def drop(self) -> None:
        """Marks the piece as no longer needed, so that the next flush removes it."""
        self.is_dropped = True

    def lock(self) -> bool:
        """Returns False if an app is working on the piece."""
        if self._descriptor is None:
            self._descriptor = os.open(self.folder / "lock", os.O_RDWR | os.O_CREAT, 0o600)
            if not try_lock(self._descriptor, fcntl.LOCK_EX):
                self.unlock()
        return self._descriptor is not None

    def unlock(self) -> None:
        if self._descriptor is not None:
            os.close(self._descriptor)
            self._descriptor = None

    def write(self) -> None:
        if not self.is_written:
            about = self.about
            make_private_folder(self.folder)
            self.lock()
            write_atomic(self.folder / "about.json", json.dumps(about, indent=1).encode(), private=True)
            self._written = about


class Unsaved:
    """The pieces of one project. Changes reach the disk at `flush`, which any thread may call."""

    def __init__(self, folder: Path, project: Path) -> None:
        self._folder = folder
        self._project = str(project.resolve())
        self._held: list[Piece] = []
        self._flushing = threading.RLock()

    def new(self, kind: Kind, paths: Sequence[Path], **facts: Any) -> Piece:
        """Returns a piece about the cases in `paths`. Nothing is written until it is held."""
        piece = Piece(self._folder / str(clock.now()), {})
        piece.update(
            kind=kind, project=self._project, paths=[str(path.absolute()) for path in paths], **facts
        )
        return piece

    def hold(self, piece: Piece) -> None:
        """Keeps the piece on disk from the next flush on."""
        if piece not in self._held and not piece.is_dropped:
            self._held.append(piece)

    def keep_typed(self, piece: Piece, typed: dict[str, str]) -> None:
        """Notes the changed fields of a form. A form in which nothing was typed is never written."""
        if typed != piece.about.get("typed", {}):
            piece.update(typed=typed)
            self.hold(piece)

    def claim(self, piece: Piece) -> None:
        """Takes over a piece that was left behind."""
        if not (piece.folder.is_dir() and piece.lock()):
            raise InputError("Another llmtui has taken up this work.")
        self.hold(piece)

    def leave(self, piece: Piece) -> None:
        """Leaves the piece behind, to be offered again."""
        with self._flushing:
            piece.write()
            self._held.remove(piece)
            piece.unlock()

    def leave_all(self) -> bool:
        """Removes what was dropped, and leaves the rest behind. Returns True if that holds any work."""
        for piece in self._held:
            if piece.about.get("typed") == {}:  # a form in which all typing was taken back
                piece.drop()
        self.flush()
        held = self._held.copy()
        for piece in held:
            self.leave(piece)
        return bool(held)

    @property
    def is_behind(self) -> bool:
        return any(piece.is_dropped or not piece.is_written for piece in self._held)

    def flush(self, catch_up: Callable[[], object] = lambda: None) -> None:
        """Writes what has changed, and only then removes what was dropped before `catch_up` was called.

        So text that moves from a form into the edits, which `catch_up` notes, is on disk at every moment.
        """
        with self._flushing:
            dropped = [piece for piece in self._held if piece.is_dropped]
            catch_up()
            for piece in self._held.copy():
                if not piece.is_dropped:
                    piece.write()
            for piece in dropped:
                with suppress(FileNotFoundError):
                    shutil.rmtree(piece.folder)
                piece.unlock()
                self._held.remove(piece)

    def left_behind(self) -> list[Piece]:
        """Returns what no app is working on, oldest first. Edits lead, since text may build on them."""
        found = []
        for folder in sorted(self._folder.glob("*")):
            if (piece := self._read(folder)) is not None:
                found.append(piece)
        return sorted(found, key=lambda piece: piece.kind != "edits")

    def _read(self, folder: Path) -> Piece | None:
        about: dict[str, Any] = {}
        with suppress(OSError, ValueError, TypeError):
            about = dict(json.loads((folder / "about.json").read_bytes()))
        piece = Piece(folder, about)
        # Older versions wrote only a copy, which names no project. It is offered in each.
        ours = about.get("project") == self._project if about else piece.copy.exists()
        ours = ours and about.get("typed") != {}
        with suppress(OSError):  # another app may remove it at any moment
            if ours and folder.name.isdecimal() and piece.lock():
                piece.unlock()
                return piece
        return None
