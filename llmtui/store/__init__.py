"""The one results store: journals in, Polars frames out. Importing it does not load Polars."""

from llmtui.store.journal import Journal
from llmtui.store.store import Store, Stream
from llmtui.store.table import Table
from llmtui.store.tail import Tail

__all__ = ["Journal", "Store", "Stream", "Table", "Tail"]
