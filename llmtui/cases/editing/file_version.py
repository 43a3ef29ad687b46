"""One version of a case file, with enough of its formatting to write it back byte for byte."""

import codecs
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from llmtui.cases.editing.row_text import Row, cells_of, columns_of, named_cells, spell, text_in, widened
from llmtui.cases.model import CLASSES, LABEL_WORDS, REQUIRED_COLUMNS, accepted_classes, tidy_label
from llmtui.cases.problems import CaseFileError, Problem
from llmtui.cases.reading.csv_layout import Layout, count_lines, parse_sheet, read_rows
from llmtui.cases.reading.parse_row import case_maker
from llmtui.core.errors import InputError
from llmtui.core.text import decode

_BOMS = {codecs.BOM_UTF8: "utf_8", codecs.BOM_UTF16_LE: "utf_16_le", codecs.BOM_UTF16_BE: "utf_16_be"}
_SYNONYMS = dict(zip(CLASSES, ("ALLOW", "DENY", "ASK"), strict=True))


@dataclass(frozen=True)
class FileVersion:
    path: Path
    checksum: int
    """The `hash` of its bytes."""
    bom: bytes
    encoding: str
    layout: Layout
    head: str
    """Any title rows, and the header."""
    rows: list[Row]
    gaps: dict[str, str]
    """The blank lines above a case, by its id."""
    tail: str

    @classmethod
    def parse(cls, data: bytes, path: Path) -> "FileVersion":
        """Parse a file, or raise an InputError that lists every problem except duplicate ids."""
        sheet = parse_sheet(data, path)
        problems: list[Problem] = []
        make, lines, layout = case_maker(sheet.layout.names, str(path), problems), sheet.lines, sheet.layout
        rows, gaps, done = [], {}, sheet.header_index + 1
        head = "".join(lines[:done])
        for first, last, cells in read_rows(sheet, problems):
            case = make(cells, first)
            rows.append(
                Row(case, lines[last - 1] if first == last else "".join(lines[first - 1 : last]), layout)
            )
            if first > done + 1:
                gaps[case.id] = "".join(lines[done : first - 1])
            done = last
        if problems:
            raise CaseFileError(problems)
        bom = next(filter(data.startswith, _BOMS), b"") if sheet.has_bom else b""
        return cls(path, hash(data), bom, sheet.encoding, layout, head, rows, gaps, "".join(lines[done:]))

    @classmethod
    def empty(cls, path: Path) -> "FileVersion":
        separator = "\t" if path.suffix.lower() == ".tsv" else ","
        return cls.parse(f"{separator.join(REQUIRED_COLUMNS)}\n".encode(), path)

    def holding(self, rows: Sequence[Row]) -> tuple["FileVersion", bytes]:
        """Returns the next version of this file and its bytes: `rows`, in this file's formatting."""
        layout, head = self._with_columns_for(rows)
        gaps, tail = self._gaps_among(rows)
        file, placed, parts = str(self.path), [], [_ended(head, layout) if rows else head]
        line = count_lines(head) + 1
        for row in rows:
            case, text, row_layout = row
            if gaps and (gap := gaps.get(case.id)):
                parts.append(gap)
                line += count_lines(gap)
            if row_layout is not layout:
                text = text_in(row, layout)
            if text[-1] not in "\r\n" and (tail or row is not rows[-1]):
                text += layout.line_end
            if case.line != line or case.file != file:
                row = Row(case.placed(file, line), text, layout)
            elif row_layout is not layout or text is not row.text:
                row = Row(case, text, layout)
            placed.append(row)
            parts.append(text)
            line += count_lines(text)
        version = replace(self, layout=layout, head=parts[0], rows=placed, gaps=gaps, tail=tail)
        data, bom, encoding = self._encode("".join([*parts, tail]))
        return replace(version, checksum=hash(data), bom=bom, encoding=encoding), data

    def spelling_of(self, label: str) -> str:
        """Returns `label` in the words and the letter case that this file uses."""
        wanted, used = accepted_classes(tidy_label(label)), self._labels
        if not wanted:
            return ""
        if "QUERY" in used and used.keys() <= {"ALLOW", "QUERY"} and "SAFE" not in wanted:
            wanted = LABEL_WORDS["QUERY"]  # any other word would change how the whole file is scored
        if same := [spelled for tidy, spelled in used.items() if accepted_classes(tidy) == wanted]:
            return same[0]
        synonyms = used and not any(word in CLASSES for tidy in used for word in tidy.split("|"))
        spelled = "|".join(_SYNONYMS[name] if synonyms else name for name in wanted)
        sample = next(iter(used.values()), "")
        return spelled.lower() if sample.islower() else spelled.title() if sample.istitle() else spelled

    @cached_property
    def _labels(self) -> dict[str, str]:
        first_rows = {row.case.label: row for row in reversed(self.rows) if row.case.label}
        ordered = sorted(first_rows.values(), key=lambda row: row.case.line)
        return {row.case.label: named_cells(row)["expected_class"].strip() for row in ordered}

    def _with_columns_for(self, rows: Sequence[Row]) -> tuple[Layout, str]:
        known = columns_of(self.layout)
        used = (column for row in rows if row.layout is not self.layout for column in cells_of(row))
        names = [name for name, _ in dict.fromkeys(column for column in used if column not in known)]
        if not names:
            return self.layout, self.head
        body = self.head.rstrip("\r\n")
        lead = self.layout.separator + " " * self.layout.padded
        added = "".join(lead + spell(name, self.layout, quoted=self.layout.quotes_all) for name in names)
        return widened(self.layout, names), body + added + self.head[len(body) :]

    def _gaps_among(self, rows: Sequence[Row]) -> tuple[dict[str, str], str]:
        """Returns the blank lines above each case, and those at the end of the file.

        Blank lines stay where they were, even above a case that was deleted or has a new id.
        """
        if not self.gaps:
            return {}, self.tail
        old_ids, new_ids = ({row.case.id for row in version} for version in (self.rows, rows))
        renamed = {row.case.line: row.case.id for row in rows if row.case.id not in old_ids}
        gaps, carried = {}, ""
        for row in self.rows:
            carried += self.gaps.get(row.case.id, "")
            name = row.case.id if row.case.id in new_ids else renamed.get(row.case.line)
            if name and carried:
                gaps[name], carried = carried, ""
        return gaps, carried + self.tail

    def _encode(self, text: str) -> tuple[bytes, bytes, str]:
        """Returns the bytes, BOM and encoding: the file's own if they can hold the text, or else UTF-8."""
        with suppress(UnicodeError, InputError):
            data = self.bom + text.encode(_BOMS.get(self.bom, self.encoding))
            if self.bom or self.encoding == "utf_8" or decode(data, self.path).text == text:
                return data, self.bom, self.encoding
        return text.encode("utf_8_sig"), codecs.BOM_UTF8, "utf_8"  # spreadsheets need the BOM


def _ended(text: str, layout: Layout) -> str:
    return text if text.endswith(("\r", "\n")) else text + layout.line_end
