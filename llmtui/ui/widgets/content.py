"""Builds text for widgets. Outside text is never read as markup, and cannot control the terminal."""

from collections.abc import Iterable

from rich.text import Text
from textual.content import Content

from llmtui.core.text import one_line, printable
from llmtui.reports.document import CaseEntry, Grid, Heading, Line, Part, Verbatim

TONES = {
    "": "",
    "good": "$text-success",
    "warn": "$text-warning",
    "bad": "bold $text-error",
    "dim": "$foreground 60%",
    "key": "bold $text-primary",
    "strong": "bold",
}
MAX_SHOWN_CHARACTERS = 8_000
_BAR_CELLS = 20
_JSON_KEY = r'"\w+":'


def toned(text: str, tone: str = "") -> Content:
    if len(text) > MAX_SHOWN_CHARACTERS:
        text = f"{text[:MAX_SHOWN_CHARACTERS]}… ({len(text):,} characters in all)"
    return Content.styled(printable(text).expandtabs(4), TONES[tone])


def joined(*pieces: str | Line | Content) -> Content:
    """Returns one line made of plain texts and texts with a tone."""
    lines = (Line(piece) if isinstance(piece, str) else piece for piece in pieces)
    return Content("").join(
        line if isinstance(line, Content) else toned(one_line(line.text, 500), line.tone) for line in lines
    )


def with_keys(sentence: str) -> Content:
    """Returns one of the app's own sentences, with the keys in backticks highlighted."""
    return Content("").join(toned(text, "key" if n % 2 else "") for n, text in enumerate(sentence.split("`")))


def dotted(*pieces: str | Line | Content) -> Content:
    """Returns one line, with a dot between the pieces that are not empty."""
    return toned(" · ", "dim").join(line for line in map(joined, pieces) if line)


def key_line(keys: str, meaning: str | Content) -> Content:
    return Content.assemble(toned(f"{keys:>10}  ", "key"), meaning)


def command_line(command: str) -> Content:
    """Returns a command in full, however long it is."""
    return toned("  $ ", "dim") + Content(printable(command).expandtabs(4).replace("\n", "\n    "))


def stacked(lines: Iterable[Content]) -> Content:
    return Content("\n").join(lines)


def parts_content(parts: Iterable[Part], width: int, *, compact: bool = False) -> Content:
    """Renders a report's parts. `compact` leaves out blank lines, and puts captions on their text's line."""
    lines: list[Content] = []
    for part in parts:
        if lines and lines[-1] and not compact and isinstance(part, Heading | Grid | Verbatim):
            lines.append(Content())
        match part:
            case Heading():
                lines.append(toned(one_line(part.text), "key" if part.level == 1 else "strong"))
            case Line():
                lines.append(toned(part.text, part.tone))
            case Grid():
                from llmtui.reports.text import as_text

                lines += [
                    Content.from_rich_text(
                        Text.from_ansi(as_text([part], colour=True, width=width).rstrip())
                    ),
                    Content(),
                ]
            case CaseEntry():
                lines += [toned(*part.title), toned(f"    {part.call}")]
                lines += [toned(f"    {note}", "dim") for note in part.notes]
            case Verbatim() if part.text:
                caption = toned(one_line(part.caption), "key") + (" " if compact else "\n")
                text = toned(part.text.rstrip("\n"))
                is_json = part.text.startswith("{")
                lines.append(
                    caption + (text.highlight_regex(_JSON_KEY, style=TONES["dim"]) if is_json else text)
                )
            case Verbatim():
                lines.append(joined(Line(part.caption, "key"), Line("  empty", "dim")))
    return stacked(lines)


def progress_bar(done: int, total: int) -> Content:
    filled = _BAR_CELLS * done // total if total else 0
    figures = f" {done:,}/{total:,}" if total else ""
    return joined(Line("━" * filled, "key"), Line("─" * (_BAR_CELLS - filled), "dim"), figures)
