"""Fills the templates. Outside text is only ever an element's text, which Jinja escapes."""

import base64
import hashlib
from collections.abc import Sequence
from functools import cache
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from llmtui import __version__
from llmtui.core.text import plural, printable
from llmtui.reports.comparison import Compared
from llmtui.reports.html.comparison_view import comparison_view
from llmtui.reports.html.lists import MOST_ITEMS
from llmtui.reports.html.run_view import run_view
from llmtui.reports.html.views import Section, View, sections_of
from llmtui.reports.side_by_side import side_by_side
from llmtui.runs.result import RunResult


def run_page(results: Sequence[RunResult]) -> str:
    views = [run_view(result, MOST_ITEMS // len(results)) for result in results]
    failed = sum(not result.passed for result in results)
    if len(results) == 1:
        return _page("report", f"{'Failed' if failed else 'Passed'}: {views[0].title}", views)
    title = f"{plural(len(results), 'run')}, of which {failed:,} did not pass"
    return _page("report", title, views, sections_of(side_by_side([result.run for result in results])))


def comparison_page(compared: Compared) -> str:
    view = comparison_view(compared)
    return _page("comparison", view.title, [view])


def _page(kind: str, title: str, views: Sequence[View], overview: Sequence[Section] = ()) -> str:
    style, script = map(_asset, ("page.css", "page.js"))
    # Only this very stylesheet and script may apply, and nothing may be fetched or sent.
    policy = (
        f"default-src 'none'; style-src '{_digest(style)}'; script-src '{_digest(script)}'; "
        "img-src data:; base-uri 'none'; form-action 'none'"
    )
    page = _templates().get_template("page.html")
    text = page.render(
        kind=kind,
        title=title,
        views=views,
        overview=overview,
        version=__version__,
        policy=Markup(policy),
        style=Markup(style),
        script=Markup(script),
    )
    # A control character or a mark that reorders text could make a command look like another.
    return printable(text)


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters |= {"grouped": "{:,}".format, "kind": lambda part: type(part).__name__}
    return templates


def _asset(name: str) -> str:
    return (files(__package__) / "templates" / name).read_text("utf-8")


def _digest(text: str) -> str:
    return f"sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}"
