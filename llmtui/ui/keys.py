"""Bindings are the one list of actions: the footer, the help, the palette and the docs are made from them."""

from collections.abc import Iterable

from textual.binding import Binding, BindingType

_KEY_NAMES = {
    "question_mark": "?",
    "slash": "/",
    "at": "@",
    "plus": "+",
    "dollar_sign": "$",
    "asterisk": "*",
    "equals_sign": "=",
    "exclamation_mark": "!",
    "escape": "Esc",
    "pageup": "PgUp",
    "pagedown": "PgDn",
    "left_square_bracket": "[",
    "right_square_bracket": "]",
    "minus": "-",
    "less_than_sign": "<",
    "greater_than_sign": ">",
    "tilde": "~",
    "up": "↑",
    "down": "↓",
}


def key(keys: str, action: str, meaning: str, footer: str = "") -> Binding:
    """Returns a key binding. With `footer`, the footer shows the action under that short name."""
    return Binding(keys, action, footer or meaning, show=bool(footer), tooltip=meaning)


def key_names(binding: Binding) -> str:
    return " ".join(
        _KEY_NAMES.get(name, name if len(name) == 1 else name.title()) for name in binding.key.split(",")
    )


def explained(bindings: Iterable[BindingType]) -> list[Binding]:
    return [binding for binding in bindings if isinstance(binding, Binding) and binding.tooltip]
