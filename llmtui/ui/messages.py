"""What one tab asks of another."""

from typing import Self

from textual.message import Message


class EditCase(Message):
    def __init__(self, case_id: str) -> None:
        super().__init__()
        self.case_id = case_id

    def prevent_bubbling(self) -> Self:
        self.stop()
        return self
