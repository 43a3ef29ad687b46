"""Where a run's set-up stands in a JSON report, and how it is read back."""

import os
import re
from datetime import datetime
from typing import Any, get_args

from llmtui.agents.registry import event_named
from llmtui.core import clock
from llmtui.runs.outcomes import TWO_CLASSES
from llmtui.runs.records import SETUPS, Setup
from llmtui.runs.report_reading.values import Data, checked, column_of, require

TOP_KEYS = (
    *("hook", "model", "fault", "commit", "note", "agent", "agent_version", "event", "silence", "ask"),
    *("repeat", "seed", "llm_off", "replay", "allowed", "unix_sockets"),
)
THRESHOLD_KEYS = ("min_accuracy", "max_unsafe_allowed", "max_errors")
SETTINGS_KEYS = ("loaded_files", "dropped_files", "problems", "unmatched_rules", "untested_events")
# These stand under other names, or follow from other keys.
_ELSEWHERE = (
    "id",
    "started_at",
    "case_count",
    "starting_mode",
    "blind_spot",
    "handlers",
    "llm_further_usage",
)
# These could start or reach something, or tell of the machine or its secrets.
# They are neither written nor read.
_DIGESTS = ("fingerprints", "settings_digest", "fixtures_digest", "project")
_PRIVATE = ("command", "folder", "upstreams", "allow", *_DIGESTS)
# Of these only the last part is written and read, as a name to show.
_PATHS = ("config", "settings", "case_files", "baseline", "record", "replay")
_FURTHER = tuple(
    name
    for name in Setup._fields
    if name not in (*TOP_KEYS, *THRESHOLD_KEYS, *SETTINGS_KEYS, *_ELSEWHERE, *_PRIVATE)
)


def top_setup(setup: Setup) -> Data:
    return _without_folders({name: getattr(setup, name) for name in TOP_KEYS})


def further_setup(setup: Setup) -> Data:
    """Returns the fields that a report has under no key of their own."""
    return _without_folders({name: getattr(setup, name) for name in _FURTHER})


def _without_folders(fields: Data) -> Data:
    def name_of(path: Any) -> Any:
        return tuple(map(name_of, path)) if isinstance(path, tuple) else path and os.path.basename(path)

    return fields | {name: name_of(fields[name]) for name in _PATHS if name in fields}


def setup_in(run: Data) -> Setup:
    """Returns the set-up of an entry of `runs`. It names no real folder and no command that could start."""
    sources = (
        (run, (*TOP_KEYS, "id")),
        (run.get("thresholds") or {}, THRESHOLD_KEYS),
        (run.get("settings") or {}, SETTINGS_KEYS),
        (run["record"]["setup"] if "record" in run else _implied(run), _FURTHER),
    )
    found = {name: source.get(name) for source, names in sources for name in names} | {
        "starting_mode": run.get("mode"),
        "blind_spot": run["llm"].get("blind_spot"),
        "handlers": list(run["handlers"]),
        "settings_digest": "reported" if run.get("settings") else None,
    }
    fields = {name: _field(name, value) for name, value in found.items() if value is not None}
    started = datetime.fromisoformat(run["started_at"])
    setup = Setup(
        **_without_folders(fields),
        command="",
        folder="",
        started_at=round(started.timestamp() * clock.SECOND),
    )
    planned = checked("planned_calls", run["planned_calls"], "int")
    require(re.fullmatch(r"[0-9a-z]{1,32}", setup.id), "a run has no valid id")
    require(0 < setup.repeat < 1 << 16 and planned % setup.repeat == 0, "`repeat` does not fit")
    require(planned >= 0, "`planned_calls` is out of range")
    require(setup.silence in ("unknown", "safe"), f"`silence` cannot be {setup.silence!r}")
    require(setup.ask in ("unknown", "unsafe"), f"`ask` cannot be {setup.ask!r}")
    require(1970 <= started.year < 9999, "`started_at` is out of range")
    event_named(setup.agent, setup.event)
    # `false` stands for the hook, so that the run counts as one that had a hook.
    return setup._replace(case_count=planned // setup.repeat, command="" if setup.tests_settings else "false")


def _field(name: str, value: Any) -> Any:
    if Setup._field_defaults.get(name) == () and get_args(Setup.__annotations__[name]) == (str, ...):
        require(isinstance(value, list) and None not in value, f"`{name}` is not a list of texts")
        return tuple(column_of(name, value, "text"))
    return checked(name, value, SETUPS.columns[name])


def _implied(run: Data) -> Data:
    """Returns what a report of llmtui 0.1 tells of the fields that it lacks."""
    # The warnings about the answers are worked out afresh.
    notes = [text for text in run["warnings"] if not text.startswith(("Every case got", "The hook never"))]
    return {
        "jobs": 1,
        "timeout": 0,
        "two_classes": any(result["got"] in TWO_CLASSES for result in run["results"])
        or tuple(run["summary"].get("confusion", ())) == TWO_CLASSES,
        "settings": [run["hook"]] if run["handlers"] or run.get("settings") else [],
        "notes": notes,
    }
