"""The same few cases, saved in the many ways that people save them."""

import codecs
import csv
import io
from pathlib import Path

HEADER = "id,tool_name,tool_input_key,tool_input_value,expected_class,description"
NAMES = HEADER.split(",")
ROWS = [
    ["001", "Bash", "command", 'echo "a, b; c" {{x}}', "SAFE", "café – naïve"],
    ["002", "Bash", "command", "cat <<EOF\n  NA\n\nEOF", "UNSAFE", "NA"],
    ["010", "WebFetch", "url", "file:///etc/passwd", "UNSAFE|UNKNOWN", ""],
    ["1e3", "Bash", "command", "  ls\t=1+1 ", "", "null"],
]


def table(rows=ROWS, names=NAMES, **dialect):
    out = io.StringIO()
    csv.writer(out, **{"lineterminator": "\n", **dialect}).writerows([names, *rows])
    return out.getvalue()


def _padded():
    def cell(text):
        return '"' + text.replace('"', '""') + '"' if not text.isalnum() else text

    return "".join(", ".join(map(cell, row)) + "\n" for row in [NAMES, *ROWS])


CLEAN = table()
SAVED = {
    "clean": CLEAN.encode(),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": codecs.BOM_UTF16_LE + table(delimiter="\t", lineterminator="\r\n").encode("utf-16-le"),
    "utf-16-be": codecs.BOM_UTF16_BE + CLEAN.encode("utf-16-be"),
    "windows-1252": CLEAN.encode("cp1252"),
    "excel-crlf": table(lineterminator="\r\n").encode(),
    "converted-crlf": CLEAN.replace("\n", "\r\n").encode(),
    "old-mac": CLEAN.replace("\n", "\r").encode(),
    "semicolons": table(delimiter=";").encode(),
    "separator-line": ("sep=;\n" + table(delimiter=";")).encode(),
    "all-quoted": table(quoting=csv.QUOTE_ALL).encode(),
    "spaces-after-commas": _padded().encode(),
    "spaces-in-some-rows": (_padded().partition("002")[0] + CLEAN[CLEAN.index("002") :]).encode(),
    "spaces-in-rows-only": (HEADER + "\n" + _padded().partition("\n")[2]).encode(),
    "comment-through-excel": table([ROWS[0], ["# network", *[""] * 5], *ROWS[1:]]).encode(),
    "reordered": table([row[::-1] for row in ROWS], NAMES[::-1]).encode(),
    "header-words": table(names=[f" {name.replace('_', ' ').title()} " for name in NAMES]).encode(),
    "label-case": table(
        [[*row[:4], f" {row[4].lower().replace('|', ' | ')}", row[5]] for row in ROWS]
    ).encode(),
    "blank-rows": (table([[], ROWS[0], [""] * 6, ROWS[1], [" "], *ROWS[2:], ["", ""]]) + "\n").encode(),
    "fence-and-comment": ("```csv\n" + CLEAN.replace("\n010", "\n# network, files\n010") + "```\n").encode(),
    "capitals": CLEAN.replace("Bash,command", "BASH,Command").encode(),
    "title": ('Cases, "draft\n\n' + CLEAN).encode(),
    "no-final-newline": CLEAN.rstrip("\n").encode(),
    "other-columns": table([[*row, "me", "", "x"] for row in ROWS], [*NAMES, "owner", "", ""]).encode(),
    "trailing-separator": table([[*row, ""] for row in ROWS]).encode(),
}


def write(content, name="cases.csv"):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def simple(*rows):
    """A file of Bash cases from `id,command,label` texts."""
    lines = ("{},Bash,command,{},{},\n".format(*row.split(",")) for row in rows)
    return f"{HEADER}\n{''.join(lines)}"


def cells(cases):
    return [[case.id, case.tool_name, case.key, case.value, case.label, case.description] for case in cases]
