"""Seals the full journals of both event logs and brings the summary up to date. A writer starts it."""

import os
from pathlib import Path

from llmtui.core.folders import Folders
from llmtui.gate.counting.history import History
from llmtui.gate.events import event_stream
from llmtui.store import Store, Stream
from llmtui.store.segments import FULL_JOURNAL_BYTES


def _full_journals(*streams: Stream) -> list[Path]:
    return [path for stream in streams for path in stream.journals(FULL_JOURNAL_BYTES)]


def main() -> None:
    os.nice(10)
    store = Store(Folders.locate())
    history, drills = History(store), event_stream(store, drill=True)
    with history.file.locked() as alone:
        handled = None
        # A journal that fills meanwhile is left to this process, since it holds the lock.
        while alone and handled != (full := _full_journals(history.log, drills)):
            handled = full
            drills.seal()
            history.update()
            history.save()


if __name__ == "__main__":
    main()
