"""A dictionary that forgets its oldest entries, for a gateway that runs for months."""

from typing import TypeVar

T = TypeVar("T")
MAX_ENTRIES = 10_000


class Recent(dict[str, T]):
    def __setitem__(self, key: str, value: T) -> None:
        super().__setitem__(key, value)
        if len(self) > MAX_ENTRIES:
            del self[next(iter(self))]
