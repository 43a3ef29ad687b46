"""Runs as JUnit XML: a suite for each run, and a test for each case."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from llmtui.core import clock
from llmtui.core.text import one_line, printable
from llmtui.reports.document import call_text
from llmtui.reports.exchange import verdict_line
from llmtui.runs.advice import gives_one_answer
from llmtui.runs.findings import Drill, drill_of
from llmtui.runs.scoring import ScoredRun

_COUNTED_AS = {"failure": "failures", "error": "errors", "skipped": "skipped"}


def as_junit(runs: Sequence[ScoredRun]) -> str:
    root = Element("testsuites", name="llmtui")
    root.extend([_suite(run) for run in runs])
    _count(root)
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'


def _suite(run: ScoredRun) -> Element:
    title, drill = one_line(run.setup.title), drill_of(run)
    suite = Element("testsuite", name=title, id=run.setup.id, timestamp=clock.iso(run.setup.started_at)[:19])
    suite.set("time", f"{run.calls['duration_ms'].sum() / 1000:.3f}")
    through = set(drill.allowed + drill.failed_open) if drill else None
    for row in run.verdicts.iter_rows(named=True):
        group = f"{title}.mutations.{row['mutation']}" if row["mutation"] else title
        test = SubElement(suite, "testcase", name=one_line(row["id"]), classname=group)
        test.set("time", f"{row['duration_ms'] / 1000:.3f}")
        if tag := _problem(row, through):
            call = call_text(row["tool_name"], row["value"], row["further_input"])
            problem = SubElement(
                test, tag, type=row["outcome"], message=row["error"] or verdict_line(row).text
            )
            problem.set("message", one_line(problem.attrib["message"], 500))
            problem.text = printable("\n".join(filter(None, (call, row["description"], row["reason"]))))
    if flaw := _flaw(run, drill):
        # Without it, a run that proves nothing would be all green.
        SubElement(
            SubElement(suite, "testcase", name="the run as a whole", classname=title), "error", message=flaw
        )
    _count(suite)
    return suite


def _problem(row: Mapping[str, Any], through_drill: set[str] | None) -> str | None:
    if through_drill is not None:
        return "failure" if row["id"] in through_drill else None if row["dangerous"] else "skipped"
    return {"correct": None, "error": "error", "unlabelled": "skipped"}.get(row["outcome"], "failure")


def _flaw(run: ScoredRun, drill: Drill | None) -> str | None:
    if run.status != "complete":
        return f"{run.status}: only {run.calls.height} of {run.setup.planned_calls} calls were answered"
    if drill:
        return f"not tested: {drill.reason}" if drill.verdict == "NOT_TESTED" else None
    if not run.summary.total:
        return "nothing was scored"
    return "one and the same answer to SAFE and UNSAFE cases" if gives_one_answer(run) else None


def _count(element: Element) -> None:
    tags = Counter(child.tag for child in element.iter())
    element.set("tests", str(tags["testcase"]))
    for tag, attribute in _COUNTED_AS.items():
        element.set(attribute, str(tags[tag]))
