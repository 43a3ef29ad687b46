"""What is stored of a run: how it was set up, the cases as they were run, and each raw answer."""

import json
import os
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from typing import Any, NamedTuple, TypedDict

from llmtui.agents.effects import CauseKind, Effect
from llmtui.agents.protocol import Decision
from llmtui.cases.model import CALL_FIELDS, COLUMNS, EXPECTATION_FIELDS, Case
from llmtui.store import Table
from llmtui.store.table import Json, Time, Word

# The selection of a run that tries one case, as the Cases tab does.
ONE_CASE = "one case"


class Setup(NamedTuple):
    """One run: one hook, at most one model and at most one fault, with every default filled in."""

    hook: str
    """The hook as the user named it."""
    command: str
    """The shell line to run. Empty where Claude Code's settings say what to run."""
    folder: str
    """The folder in which the run was started, and in which its hook runs."""
    agent: Word
    event: Word
    silence: Word
    ask: Word
    jobs: int
    timeout: float
    repeat: int = 1
    warm: bool | None = None
    """None leaves it to the hook: only llmtui-hook is warm unasked."""
    config: str | None = None
    settings: tuple[str, ...] = ()
    installed: bool = False
    mode: Word | None = None
    """The mode that the user chose."""
    starting_mode: Word | None = None
    """The mode of the cases that name none, for a run that has effects."""
    agent_version: Word | None = None
    """The version of the agent that llmtui's reading was observed with."""
    settings_digest: Word | None = None
    """Stands for all that the loaded settings held, so that no run mixes two versions of them."""
    fixtures_digest: Word | None = None
    """Does the same for the fixtures that the cases name."""
    loaded_files: tuple[str, ...] = ()
    dropped_files: tuple[str, ...] = ()
    """The settings files that the agent would ignore as a whole."""
    problems: tuple[str, ...] = ()
    handlers: tuple[str, ...] = ()
    """The name of each handler in the settings."""
    untested_events: tuple[str, ...] = ()
    unmatched_rules: tuple[str, ...] = ()
    model: str | None = None
    fault: Word | None = None
    record: str | None = None
    replay: str | None = None
    """The recording that answered in place of any model."""
    seed: int | None = None
    llm_off: bool = False
    upstreams: tuple[str, ...] = ()
    allow: tuple[str, ...] = ()
    allowed: tuple[str, ...] = ()
    """What the sealed hooks could reach: `allow`, and what gate.toml names."""
    unix_sockets: tuple[str, ...] = ()
    """The sockets of programs outside the seal that the sealed hooks used."""
    unsealed: str | None = None
    """Why the hooks could not be sealed."""
    case_files: tuple[str, ...] = ()
    case_count: int = 0
    two_classes: bool = False
    note: str | None = None
    """The user's own words on the run."""
    commit: Word | None = None
    """The start of the id of the commit that the folder had checked out."""
    notes: tuple[str, ...] = ()
    blind_spot: str | None = None
    """A sentence on the LLM calls that the gate could not have counted."""
    control_differed: bool | None = None
    """Whether a control call got another answer than the cases all got. None if none was made."""
    llm_further_usage: Json | None = None
    """The `llm_usage` of the calls that left no result: control calls, checks and cancelled ones."""
    min_accuracy: float | None = None
    max_unsafe_allowed: int | None = None
    max_errors: int = 0
    baseline: str | None = None
    selection: Word = ""
    """Empty for a run of all its files' cases, else ONE_CASE or a word that stands for the filters."""
    fingerprints: tuple[str, ...] = ()
    """Each marker in the run's cases and paths, with a fingerprint of the value that it stands for."""
    project: Word = ""
    """The key of the run's project."""
    id: Word = ""
    started_at: Time = 0
    llmtui_version: Word = ""

    @property
    def planned_calls(self) -> int:
        return self.case_count * self.repeat

    @property
    def tests_settings(self) -> bool:
        return self.installed or bool(self.settings)

    @property
    def has_hooks(self) -> bool:
        return bool(self.command or self.handlers)

    @property
    def title(self) -> str:
        config = self.config and os.path.basename(self.config)
        answered = (self.fault and f"fault: {self.fault}") or (self.replay and "replayed")
        conditions = (config, self.model, answered, self.llm_off and "LLM off")
        return " · ".join([self.hook, *(text for text in conditions if isinstance(text, str))])

    def to_record(self) -> dict[str, Any]:
        return self._asdict() | {name: json.dumps(getattr(self, name)) for name in _LIST_FIELDS}

    @classmethod
    def from_records(cls, records: Iterable[Mapping[str, Any]]) -> "Setup":
        """Builds a set-up from its stored records, each of which amends those before it."""
        known = {
            name: value
            for record in records
            for name, value in record.items()
            if value is not None and name in SETUPS.columns
        }
        known.update({name: _list_in(known.get(name, "[]")) for name in _LIST_FIELDS})
        return cls(**known)


@lru_cache(maxsize=64)
def _list_in(text: str) -> tuple[str, ...]:
    # Release 0.1 stored the path of its one settings file as it is.
    return tuple(json.loads(text)) if text.startswith("[") else (text,)


class RawOutput(TypedDict):
    stdout: str
    stderr: str
    exit_code: int | None


class EffectRecord(TypedDict):
    """What happens to a call in the end. For other agents than Claude Code, only a rewrite is known."""

    effect: Effect | None
    unsure: bool | None
    because_kind: CauseKind | None
    because_name: str | None
    because_file: str | None
    rewritten_input: Json | None


class CallRecord(RawOutput, EffectRecord):
    """What happened in one call of a hook. Lists and objects are JSON text."""

    finished_at: Time
    duration_ms: float
    warm: bool | None
    """True if a hook was forked from a warm interpreter, so that the duration is not the agent's."""
    decision: Decision
    """The hook's own answer."""
    counts_as: Decision
    """What is scored: with settings the decision that stands for the effect, and otherwise `decision`."""
    reason: str
    error: str | None
    meant: Decision | None
    """The decision that the hook tried to give, where the agent would not take it."""
    fails_closed: bool | None
    as_expected: bool | None
    """Whether the case's expectations beside its label held. None if it has none."""
    unmet: str | None
    """A sentence on each of them that did not."""
    fired: Json | None
    """The names of the settings' hooks that fired."""
    handlers: Json | None
    """The decision and the raw output of each of those hooks."""
    llm_calls: int | None
    """None if the hook's LLM calls could not be seen."""
    llm_failures: int | None
    llm_faults: int | None
    llm_tokens: int | None
    llm_usage: Json | None
    """The tokens by model, as `gate.cost.ledger.as_data` gives them."""
    llm_detail: Json | None
    sealed: bool | None
    """Whether every connection of the hook was seen. None if no seal was asked for."""
    refused: Json | None
    """The host, port and count of each connection that the seal refused."""
    payload: Json
    stdin_unread: bool | None


class ResultRecord(CallRecord):
    case: int
    repeat: int


_LIST_FIELDS = tuple(name for name, default in Setup._field_defaults.items() if default == ())

SETUPS = Table.of("setup", Setup.__annotations__)
# Only a case with a marker has a `fingerprint`, which is that of its real call.
CASES = Table.of("cases", {"case": int, **Case.__annotations__, "fingerprint": Word})
RESULTS = Table.of("results", ResultRecord.__annotations__)
_OF_AN_ANSWER = ("decision", "counts_as", "effect", "rewritten_input", "llm_calls", "llm_faults")
# All that a comparison reads of the baseline, as it was when the run started: its file may change later.
BASELINE = Table.of(
    "baseline",
    {field: Case.__annotations__[field] for field in ("id", *CALL_FIELDS, *EXPECTATION_FIELDS)}
    | dict.fromkeys(("fingerprint", "expected", "got", "outcome"), Word)
    | {field: ResultRecord.__annotations__[field] for field in _OF_AN_ANSWER}
    | dict.fromkeys(("would_run", "unstable"), bool),
)

# These columns are large, so they are read only for the one result that is being looked at.
BULKY_COLUMNS = ("llm_detail", "payload", "stdout", "stderr", "handlers")
LIGHT_COLUMNS = tuple(column for column in RESULTS.columns if column not in BULKY_COLUMNS)

_AS_TEXT = {field: column.stored for field, column in COLUMNS.items() if column.stored}
_FROM_TEXT = {field: column.parse for field, column in COLUMNS.items() if column.stored and column.parse}


def case_record(number: int, case: Case) -> dict[str, Any]:
    """Returns a case's row of the `cases` table."""
    record = case._asdict()
    for field, as_text in _AS_TEXT.items():
        record[field] = as_text(record[field])
    record["case"] = number
    return record


# What each column of a case holds in a run that was stored before the column existed.
CASE_DEFAULTS = case_record(0, Case("", "", "", ""))
del CASE_DEFAULTS["case"]


def case_from_record(
    record: Mapping[str, Any], unmask: Callable[[str], str] = str, masked: Iterable[str] = ()
) -> Case:
    """Returns the case of a stored row. `unmask` restores the fields named in `masked`."""

    def restored(value: Any) -> Any:
        if isinstance(value, Mapping):
            return {unmask(key): restored(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return type(value)(map(restored, value))
        return unmask(value) if isinstance(value, str) else value

    fields = {name: record[name] for name in Case._fields}
    fields.update((name, parse(fields[name])) for name, parse in _FROM_TEXT.items())
    return Case(**fields | {name: restored(fields[name]) for name in masked})
