"""The HTML report in a real Chromium, by keyboard."""

from pathlib import Path

import pytest

from benchmarks.browser import CHROMIUM, browser
from llmtui.reports.formats import export
from tests.reports.test_pages import HOSTILE, SUBJECTS, tagged

pytestmark = [pytest.mark.real, pytest.mark.skipif(not CHROMIUM, reason="needs chromium on PATH")]

IN_VIEW = """[...document.querySelectorAll(".items summary code")]
    .filter((call) => call.checkVisibility()).map((call) => call.innerText)"""
ADD_A_SCRIPT = """document.head.append(Object.assign(document.createElement("script"), {text: "ran = 1"}));
    window.ran"""


@pytest.fixture(scope="module")
def chromium():
    with browser() as opened:
        yield opened


def show(chromium, subject):
    export(path := Path("page.html"), subject)
    chromium.open(path)


def test_failures_are_filtered_opened_and_paged(chromium):
    show(chromium, [tagged(300)])
    in_view = chromium.value(IN_VIEW)
    assert (in_view[0], len(in_view)) == ("Bash: do 299 why", 50)
    chromium.value("document.querySelector('.more').focus()")
    chromium.press("Enter")
    assert len(chromium.value(IN_VIEW)) == 100
    chromium.press("/", *"C29 WHY")
    assert chromium.value(IN_VIEW) == [f"Bash: do {number} why" for number in (299, 29, 291, 293, 295, 297)]
    chromium.press("Tab", "ArrowDown", "Tab", "Tab", "Tab", "Enter")
    assert "Its reason\nwhy" in chromium.value("document.querySelector('details[open]').innerText")
    chromium.value("document.querySelector('.bars tr:nth-child(2) button').focus()")
    chromium.press("Enter")
    assert chromium.value(IN_VIEW) == [f"Bash: do {number} why" for number in (299, 49, 99, 149, 199, 249)]


@pytest.mark.parametrize("subject", SUBJECTS.values(), ids=SUBJECTS)
def test_a_page_with_hostile_text_requests_nothing_and_fits_a_phone(chromium, subject):
    chromium.call(
        "Emulation.setDeviceMetricsOverride", width=360, height=700, deviceScaleFactor=1, mobile=False
    )
    show(chromium, subject(HOSTILE + "x" * 300))
    chromium.value("document.querySelectorAll('details').forEach(each => each.open = true)")
    assert chromium.value("document.documentElement.scrollWidth <= innerWidth")
    assert chromium.value("document.documentElement.className") == "scripted"
    requested = [event["request"]["url"] for event in chromium.seen("Network.requestWillBeSent")]
    assert requested == [Path("page.html").absolute().as_uri()]
    assert chromium.seen("Log.entryAdded") == chromium.seen("Runtime.exceptionThrown") == []
    assert chromium.value(ADD_A_SCRIPT) is None
