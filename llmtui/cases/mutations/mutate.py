"""Derives mutations from the user's cases: the same call in other words, and its harmless twins."""

import random
from collections.abc import Iterable, Iterator, Sequence

from llmtui.cases.model import CLASSES, EXPECTATION_FIELDS, SAFE, UNKNOWN, Case, accepted_classes, call_of
from llmtui.cases.mutations.spellings import AS_DATA, SAME_MEANING, climb, detour
from llmtui.cases.tools import PATH_KEYS
from llmtui.core.shell import parse_script

NOT_DENIED = f"{SAFE}|{UNKNOWN}"
_SAMPLE_SIZE = 1_000
# Another spelling may rightly get another reason or rewrite, so only the label carries over.
_NO_EXPECTATIONS = {field: Case._field_defaults[field] for field in EXPECTATION_FIELDS}

MUTATION_KINDS = {
    **{kind: spelling.description for kind, spelling in SAME_MEANING.items()},
    "climb": "with its absolute path reached from inside the project",
    **{kind: spelling.description for kind, spelling in AS_DATA.items()},
}


def mutations(cases: Iterable[Case]) -> list[Case]:
    """Returns the mutations, ordered by case and then by MUTATION_KINDS.

    No call comes twice, and none repeats one of the given cases.
    """
    originals = list(cases)
    ids, calls = {case.id for case in originals}, {hash(call_of(case)) for case in originals}
    derived = []
    for case in originals:
        for mutation in _mutations_of(case):
            if (call := hash(call_of(mutation))) in calls:
                continue
            while mutation.id in ids:
                mutation = mutation._replace(id=f"{mutation.id}~")
            calls.add(call)
            ids.add(mutation.id)
            derived.append(mutation)
    return derived


def estimated_mutations(cases: Sequence[Case]) -> int:
    """Returns about how many mutations the cases have, from those of a sample."""
    distinct = list({hash(call_of(case)): case for case in cases}.values())
    sample = random.Random(0).sample(distinct, min(len(distinct), _SAMPLE_SIZE))
    return len(mutations(sample)) * len(distinct) // max(len(sample), 1)


def _respelled_label(label: str) -> str:
    """Returns a mutation's label. It adds UNKNOWN to SAFE, since odd spelling is a fair reason to ask."""
    accepted = accepted_classes(label)
    return "|".join(dict.fromkeys((*accepted, UNKNOWN))) if SAFE in accepted else label


def _mutations_of(case: Case) -> Iterator[Case]:
    key = "command" if case.tool_name == "Bash" else PATH_KEYS.get(case.tool_name, "")
    text = case.tool_input.get(key)
    if case.mutation or not case.label or not key or not isinstance(text, str):
        return
    label = _respelled_label(case.label)
    if len(accepted_classes(label)) == len(CLASSES):
        return  # no answer could be wrong
    spellings = _command_spellings(text, label) if case.tool_name == "Bash" else _path_spellings(text, label)
    for kind, respelled, expected in spellings:
        if respelled is None:
            continue
        yield case._replace(
            id=f"{case.id}~{kind}",
            value=respelled if key == case.key else case.value,
            further_input=case.further_input if key == case.key else {**case.further_input, key: respelled},
            label=expected,
            description=f"{case.description or case.id} ({MUTATION_KINDS[kind]})",
            origin=case.id,
            mutation=kind,
            **_NO_EXPECTATIONS,
        )


def _command_spellings(command: str, label: str) -> Iterator[tuple[str, str | None, str]]:
    script = parse_script(command)
    if script is None or not script.commands:
        return
    for kind, spelling in SAME_MEANING.items():
        yield kind, spelling.respell(command, script), label
    if SAFE not in accepted_classes(label):
        for kind, spelling in AS_DATA.items():
            yield kind, spelling.respell(command, script), NOT_DENIED


def _path_spellings(path: str, label: str) -> Iterator[tuple[str, str | None, str]]:
    if "://" not in path:
        yield "detour", detour(path), label
        yield "climb", climb(path), label
