"""Expands the words of a command as bash would: quotes, escapes, variables, substitutions and braces.

The grammar is reliable on where commands begin and end, but not inside words: it splits `$a/$b.c`, and
misses backquotes in a here-document. So words are read from the source text.
"""

import re
from collections.abc import Callable

from llmtui.hook.escapes import unescape
from llmtui.hook.findings import NUMBER, PRIVATE, UNKNOWN, LimitError, derived_from, is_known
from llmtui.hook.judges.variables import is_secret_name
from llmtui.hook.patterns import listed
from llmtui.hook.rules.variables import PLAIN_VARIABLES
from llmtui.hook.shell_state import ShellState

MAX_EXPANSION = 1 << 20
MAX_WORDS = 5_000

# Unquoted braces, commas and blanks are replaced by Unicode noncharacters until braces are expanded and words
# are split, so that quoted ones stay plain text.
_OPEN, _COMMA, _CLOSE, _BREAK, _QUOTED = "\ufde0\ufde1\ufde2\ufde3\ufde4"
RESERVED = _OPEN + _COMMA + _CLOSE + _BREAK + _QUOTED
_ACTIVE = str.maketrans("{,} \t", _OPEN + _COMMA + _CLOSE + _BREAK * 2)
_SPLIT = str.maketrans(" \t\n", _BREAK * 3)
_PLAIN = str.maketrans(_OPEN + _COMMA + _CLOSE + _BREAK, "{,} ", _QUOTED)
_SPECIAL = rb"""[\\'"$`<>|&;()#\n]"""

# Takes the offset of a `$(` or `<(`. Returns what it prints and where it ends, or None if the grammar saw no
# substitution there.
Substitute = Callable[[int], tuple[str, int] | None]


class Expander:
    def __init__(self, source: bytes, state: ShellState, stdin: str, substitute: Substitute) -> None:
        self._source, self._state, self._stdin, self._substitute = source, state, stdin, substitute

    def words(self, start: int, end: int) -> list[str]:
        fields = self._expand(start, end, "words").split(_BREAK)
        words = [word.translate(_PLAIN) for field in fields for word in _braces(field) if word]
        if len(words) > MAX_WORDS:
            raise LimitError(f"a command has more than the limit of {MAX_WORDS:,} words")
        return words

    def text(self, start: int, end: int, context: str = "value") -> str:
        """Expand to one unsplit string. The context is `value`, `test` (inside `[[ ]]`) or `heredoc`."""
        return self._expand(start, end, context).translate(_PLAIN)

    def _expand(self, position: int, end: int, context: str) -> str:
        source, special = self._source, re.compile(_SPECIAL)
        pieces: list[str] = []
        quoted, size = context == "heredoc", 0
        while position < end:
            found = special.search(source, position, end)
            stop = found.start() if found else end
            if stop > position:
                piece = source[position:stop].decode()
                if context == "value" and not quoted and (" " in piece or "\t" in piece):
                    self._state.unreadable(piece)  # to bash, the value ends at the blank
                piece, position = piece if quoted or context != "words" else piece.translate(_ACTIVE), stop
            elif source[position] == ord('"') and context != "heredoc":
                quoted, piece, position = not quoted, _QUOTED, position + 1
            else:
                piece, position = self._special(position, end, quoted, context)
            pieces.append(piece)
            size += len(piece)
            self._state.inquiry.spend(len(piece) // 1000)
            if size > MAX_EXPANSION:
                raise LimitError(f"a word expands to more than the limit of {MAX_EXPANSION:,} characters")
        if position > end or quoted != (context == "heredoc"):
            self._state.unreadable("".join(pieces).translate(_PLAIN))
        return "".join(pieces)

    def _match(self, pattern: bytes, position: int, end: int) -> re.Match[bytes] | None:
        return re.compile(pattern, re.DOTALL).match(self._source, position, end)

    def _special(self, position: int, end: int, quoted: bool, context: str) -> tuple[str, int]:
        source = self._source
        pair = source[position : min(position + 2, end)]
        if pair[:1] == b"\\":
            if pair == b"\\\n":
                return "", position + 2
            escapes = pair[1:] in (b"$", b"`", b"\\") or (pair[1:] == b'"' and context != "heredoc")
            if escapes or (not quoted and pair[1:] and pair.isascii()):
                return pair[1:].decode(), position + 2
            return "\\" * quoted, position + 1
        if pair == b"$'" and not quoted and (found := self._match(rb"\$'((?:[^\\']|\\.)*)'", position, end)):
            return _QUOTED + unescape(found[1].decode()).partition("\0")[0], found.end()
        if pair == b'$"' and not quoted:
            return "", position + 1
        if pair[:1] in b"$`":
            value, position = self._dollar(position, end)
            if quoted or context != "words":
                return value, position
            # Unquoted, an unknown value may be several words, and any of them an option.
            return value.translate(_SPLIT) + ("" if is_known(value) else _BREAK + UNKNOWN), position
        if quoted:
            return pair[:1].decode(), position + 1
        if pair[:1] == b"'" and (close := source.find(b"'", position + 1, end)) > 0:
            return _QUOTED + source[position + 1 : close].decode(), close + 1
        if pair in (b"<(", b">(") and (done := self._substitute(position)):
            pipe = f"/dev/fd/{position + 10}"
            self._state.write(pipe, done[0])
            return pipe, done[1]
        inside_word = pair[:1] == b"#" and source[position - 1 : position] not in b" \t\n"
        if not inside_word and context != "test":
            self._state.unreadable(source[position:end].decode())
            if pair[:1] == b"\n":  # the grammar takes a line that starts with a backslash for an argument
                self._state.run(source[position + 1 : end].decode())
                return "", end
        return pair[:1].decode(), position + 1

    def _dollar(self, position: int, end: int) -> tuple[str, int]:
        source, state = self._source, self._state
        if source[position] == ord("`"):
            if found := self._match(rb"`((?:[^\\`]|\\.)*)`", position, end):
                if b'\\"' in found[1]:  # the meaning of \" depends on the quotes around the backquotes
                    state.unreadable(found[0].decode())
                script = re.sub(r"\\([$`\\])", r"\1", found[1].decode())
                return state.subshell().run(script, self._stdin).rstrip("\n"), found.end()
        elif source.startswith(b"$((", position):
            if found := self._match(rb"\$\(\(((?:[\w\s$+*/%<>-]|\([\w\s$+*/%-]*\))*)\)\)", position, end):
                names = re.findall(r"[A-Za-z_]\w*", found[1].decode())
                if not all(self._variable(name).replace(NUMBER, "0").strip().isdigit() for name in names):
                    state.unknown(found[0].decode())
                return NUMBER, found.end()
        elif source.startswith(b"$(", position):
            if done := self._substitute(position):
                return done[0].rstrip("\n"), done[1]
            state.subshell().run(source[position + 2 : end].partition(b")")[0].decode())
        elif self._match(rb"\$\w*\\\n", position, end):
            pass  # the variable's name continues on the next line
        elif found := self._match(rb"\$(?:([A-Za-z_]\w*|[\d?$!#@*-])|\{(\w+)\})", position, end):
            return self._variable((found[1] or found[2]).decode()), found.end()
        elif found := self._match(rb"\$\{PIPESTATUS\[[\d@]\]\}", position, end):
            return UNKNOWN, found.end()
        elif found := self._match(rb"\$\{#?(\w+)(?:(?::?[-+?]|[#%/^,])[\w ./*#%:,=-]*)?\}", position, end):
            value = self._variable(found[1].decode())
            if found[0].startswith(b"${#") or found[0].startswith((b":+", b"+"), 2 + len(found[1])):
                return UNKNOWN, found.end()  # this reveals only the value's length, or whether it is set
            keeps_value = value and found[0].startswith((b":-", b":?"), 2 + len(found[1]))
            return value if keeps_value else derived_from(value), found.end()
        elif source[position + 1 : position + 2] not in (b"{", b"["):
            return "$", position + 1
        state.unreadable(source[position:end].decode())
        return UNKNOWN, position + 1

    def _variable(self, name: str) -> str:
        state = self._state
        if name in state.variables:
            return state.variables[name]
        if name in ("?", "$", "#", "RANDOM", "SECONDS", "PPID", "UID"):
            return NUMBER
        if name == "PWD":
            return state.folders[0] if len(state.folders) == 1 else UNKNOWN
        if not listed(name, PLAIN_VARIABLES):
            state.unknown(f"${name}")
        return UNKNOWN + PRIVATE * is_secret_name(name)


def expand_braces(pattern: str) -> list[str]:
    """Returns the patterns that the braces in a search tool's glob expand to."""
    return [word.translate(_PLAIN) for word in _braces(pattern.translate(_ACTIVE))]


def _braces(field: str) -> list[str]:
    """Returns the words that braces such as `a{b,c}` and `{1..3}` expand to."""
    done, pending = [], [field]
    for _ in range(MAX_WORDS):
        word = pending.pop()
        close = word.find(_CLOSE)
        if close < 0:
            done.append(word)
        else:
            before, opened, body = word[:close].rpartition(_OPEN)
            options = _alternatives(body) if opened else None
            if options is None:
                options = ["{" * len(opened) + body + "}"]
            pending += [before + option + word[close + 1 :] for option in reversed(options)]
        if not pending:
            return done
        if len(pending) * len(word) > MAX_EXPANSION:
            break
    raise LimitError(f"braces expand to more than the limit of {MAX_WORDS:,} words")


def _alternatives(body: str) -> list[str] | None:
    if _COMMA in body:
        return body.split(_COMMA)
    first, dots, last = body.partition("..")
    if not dots:
        return None
    # Only the two ends of a range of numbers are judged.
    return [first, last] if (first + last).isdigit() else [UNKNOWN]
