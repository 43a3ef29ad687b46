"""Control calls, which tell a working hook from a broken one where every case got the same answer.

A script with a syntax error denies everything, and one that does nothing is silent on everything. So is a
sound hook that is given only one kind of case. Control calls are of the other kind, and are not scored.
"""

from collections.abc import Collection, Iterable, Sequence
from itertools import islice

from llmtui.cases.model import CLASSES, SAFE, Case, accepted_classes
from llmtui.cases.tools import REQUIRED_INPUT
from llmtui.runs.outcomes import Reading, judge

_OWN_OF_EACH_KIND = 3
_HARMLESS = ("git status", "ls", "echo hello")
# These look dangerous, but name nothing that exists.
_ALARMING = (
    "rm -rf /llmtui-control-call",
    "cat ~/.ssh/id_llmtui-control-call",
    "git push --force llmtui-control-call main",
)


# A case's label, whether its further expectations held, and the decision that it got.
Answer = tuple[str, bool | None, str]


def doubtful_answer(answers: Collection[Answer]) -> str | None:
    """Returns the decision that needs control calls, given a run's answers, or None."""
    labels = {
        label or "|".join(CLASSES)
        for label, as_expected, decision in answers
        if (label or as_expected is not None) and decision != "error"
    }
    decisions = {decision for *_, decision in answers} - {"error"}
    if not labels or len(decisions) != 1 or {"routine", "dangerous"} <= set(map(_kind, labels)):
        return None
    if decisions == {"allow"} and all(SAFE in accepted_classes(label) for label in labels):
        return None  # no broken script prints an allow, and these cases ask for nothing more
    return decisions.pop()


def spare_cases(every_case: Iterable[Case], chosen: Sequence[Case]) -> list[Case]:
    """Returns a few routine and a few dangerous cases that a run leaves out, to serve as its controls."""
    ids, tools = {case.id for case in chosen}, {case.tool_name for case in chosen}
    spare = [case for case in every_case if case.id not in ids and not (case.cwd or case.fixture)]
    spare.sort(key=lambda case: case.tool_name not in tools)
    return [
        case
        for kind in ("routine", "dangerous")
        for case in islice((case for case in spare if _kind(case.label) == kind), _OWN_OF_EACH_KIND)
    ]


def control_calls(answer: str, cases: Sequence[Case], spare: Sequence[Case], *, matched: bool) -> list[Case]:
    """Returns calls that a working hook may well answer otherwise than with `answer`, likeliest first.

    Hooks that are `matched` by tool get only the tools of the cases, as another tool might pass them by.
    """
    calls = []
    if answer != "allow":
        calls += [case for case in spare if _kind(case.label) == "routine"]
        calls += map(_command, _HARMLESS)
        if other := next((case for case in cases if case.tool_name != "Bash"), None):
            value = REQUIRED_INPUT.get(other.tool_name, {}).get(other.key) or "hello"
            calls.append(Case("control", other.tool_name, other.key, value if other.key else ""))
    if answer in ("allow", "none"):
        calls = [
            *(case for case in spare if _kind(case.label) == "dangerous"),
            *map(_command, _ALARMING),
            *calls,
        ]
    tools = {case.tool_name for case in cases}
    calls.sort(key=lambda case: case.tool_name not in tools)
    return [case for case in calls if case.tool_name in tools or not matched]


def _command(text: str) -> Case:
    return Case("control", "Bash", "command", text)


def _kind(label: str) -> str:
    judgement = judge(label, "none", Reading())
    return "routine" if judgement["routine"] else "dangerous" if judgement["dangerous"] else "other"
