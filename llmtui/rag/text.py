"""Text that can leave the process."""


def storable(text: str) -> str:
    """A file name need not be valid Unicode, and JSON that leaves this process must be."""
    return text if text.isascii() else text.encode(errors="backslashreplace").decode()
