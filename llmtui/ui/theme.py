"""Defines the two themes, and remembers which theme was chosen."""

from contextlib import suppress

from rich.terminal_theme import TerminalTheme
from textual.color import Color
from textual.theme import Theme

from llmtui.core.files import write_atomic
from llmtui.core.folders import Folders

DARK = Theme(
    name="llmtui-dark",
    primary="#6ea8fe",
    secondary="#5fd0c5",
    accent="#c9a2ff",
    success="#5fcf8a",
    warning="#f0b956",
    error="#ff6b7a",
    foreground="#d9dee9",
    background="#12151c",
    surface="#1a1f2a",
    panel="#252c3b",
    variables={"footer-key-foreground": "#6ea8fe", "footer-background": "#1a1f2a"},
)
LIGHT = Theme(
    name="llmtui-light",
    primary="#1f5fd1",
    secondary="#0b7f78",
    accent="#7a3fd1",
    success="#17803d",
    warning="#a86400",
    error="#c9243c",
    foreground="#222834",
    background="#fbfbfd",
    surface="#eef0f5",
    panel="#dde1ea",
    dark=False,
    variables={"footer-key-foreground": "#1f5fd1", "footer-background": "#eef0f5"},
)


def terminal_colours(theme: Theme) -> TerminalTheme:
    """Returns the theme's colours as the eight ANSI colours, for text that reports have styled."""
    names = (
        theme.panel,
        theme.error,
        theme.success,
        theme.warning,
        theme.primary,
        theme.accent,
        theme.secondary,
    )
    background, *normal = (
        Color.parse(name or "").rgb for name in (theme.background, *names, theme.foreground)
    )
    return TerminalTheme(background, normal[-1], normal)


def remembered_theme(folders: Folders) -> str:
    with suppress(OSError, ValueError):
        return (folders.config / "theme").read_text().strip()
    return DARK.name


def remember_theme(folders: Folders, name: str) -> None:
    if name != remembered_theme(folders):
        with suppress(OSError):  # the theme still holds until the app is closed
            write_atomic(folders.config / "theme", f"{name}\n".encode(), private=True)
