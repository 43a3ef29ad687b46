"""Runs belong to a project, in the order in which they were made."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from llmtui.cases.model import Case
from llmtui.core import clock
from llmtui.core.errors import InputError
from llmtui.core.secrets import Masker
from llmtui.runs.analysis.bulk_counts import outcome_counts
from llmtui.runs.analysis.latest_answers import LatestAnswers
from llmtui.runs.analysis.overview import Overviews, overview_of
from llmtui.runs.archive import Archive
from llmtui.runs.outcomes import DECISIONS
from llmtui.runs.records import ONE_CASE
from llmtui.runs.scoring import calls_frame, score
from llmtui.ui.run.shown_run import ShownRun
from llmtui.ui.workspace import Workspace
from tests.runs.helpers import run_json, store_run, write_cases, write_hook

RIGHT = [("SAFE", "allow"), ("UNSAFE", "deny")]
WRONG = [("SAFE", "allow"), ("UNSAFE", "allow")]


def ids_in(store, folder):
    return [run.id for run in Archive(store, Path(folder)).runs_here()]


def test_latest_is_of_the_current_project_and_an_id_works_anywhere(store, llmtui):
    b, a = store_run(store, *WRONG, folder="b"), store_run(store, *RIGHT, folder="a")

    def listed(*flags):
        return [
            run["id"]
            for run in json.loads(llmtui("runs", *flags, "--format", "json", cwd="b").stdout)["runs"]
        ]

    assert listed() == [b.id]
    assert listed("--all") == [a.id, b.id]
    assert Archive(store, Path("b")).find(a.id).id == a.id
    assert b.id in llmtui("runs", "delete", "latest", cwd="b").stderr
    with pytest.raises(InputError, match="This project has no run yet"):
        Archive(store, Path("b")).find("latest")


@pytest.mark.parametrize("mark", [".git", "llmtui.toml"])
def test_a_subfolder_and_a_link_are_the_same_project_but_a_nested_one_is_not(store, mark):
    for folder in ("top", "top/nested"):
        Path(folder).mkdir()
        Path(folder, mark).touch()
    runs = [store_run(store, *RIGHT, folder=folder).id for folder in ("top", "top/sub", "top/nested")]
    Path("link").symlink_to("top/sub")
    assert [ids_in(store, folder) for folder in ("top", "top/sub", "link")] == [[runs[1], runs[0]]] * 3
    assert ids_in(store, "top/nested") == [runs[2]]


def test_an_unmarked_folder_sees_the_runs_above_it_until_it_has_its_own(store, project):
    (project.parent / ".git").mkdir()
    store_run(store, *RIGHT, folder=project.parent)
    Path("sub").mkdir()
    assert ids_in(store, "sub") == []
    outer = store_run(store, *RIGHT)
    assert ids_in(store, "sub") == [outer.id]
    inner = store_run(store, *RIGHT, folder="sub")
    assert [ids_in(store, "sub"), ids_in(store, ".")] == [[inner.id], [outer.id]]
    Path(".git").mkdir()
    assert ids_in(store, "sub") == [inner.id, outer.id]


def test_runs_of_the_released_version_are_placed_by_their_folder(store):
    old = [store_run(store, *RIGHT, folder=folder) for folder in "ab"]
    for run in old:
        (path,) = run.setups.folder.iterdir()
        path.write_text(json.dumps({**json.loads(path.read_text()), "project": None}) + "\n")
    (store.root / "projects").write_text("torn li")
    assert [ids_in(store, folder) for folder in "ab"] == [[run.id] for run in old]
    shutil.rmtree(old[0].setups.folder)
    assert [ids_in(store, folder) for folder in "ab"] == [[run.id] for run in old]


def test_the_order_of_runs_survives_a_clock_that_goes_back(store, monkeypatch):
    first = store_run(store, *RIGHT)
    monkeypatch.setattr(clock, "now", lambda: 5)
    later = [store_run(store, *WRONG) for _ in range(3)]
    assert ids_in(store, ".") == [run.id for run in reversed([first, *later])]
    assert later[0].setup.started_at == 5


def test_the_app_follows_its_own_project_and_passes_over_a_try_of_one_case(store, project):
    store_run(store, *WRONG, folder="b")
    shown = ShownRun(workspace := Workspace(store, project / "b"))
    shown.current(busy=False)
    ours = store_run(store, *WRONG, folder="b")
    store_run(store, RIGHT[0], folder="b", selection=ONE_CASE)
    store_run(store, *RIGHT, folder="a")
    assert shown.current(busy=False).id == ours.id
    cases = calls_frame([Case("002", "Bash", "command", "c2", "UNSAFE")], Masker())
    assert LatestAnswers(workspace.archive).judged(cases)["outcome"].to_list() == ["unsafe_allowed"]


LABELS = st.sampled_from(["SAFE", "UNSAFE", "QUERY", "UNKNOWN", ""])
ROWS = st.lists(st.tuples(LABELS, st.sampled_from(DECISIONS), st.sampled_from(DECISIONS)), max_size=6)


@settings(max_examples=6)
@given(st.lists(st.tuples(ROWS, st.sampled_from(["safe", "unknown"])), min_size=2, max_size=3))
def test_counting_runs_together_agrees_with_scoring_each(store, drawn):
    runs = [store_run(store, ("SAFE", "none", "ask"), *rows, silence=silence) for rows, silence in drawn]
    assert outcome_counts(runs).keys() == set(runs)
    assert list(Overviews(store.folders).of_each(runs)) == [overview_of(score(run)) for run in runs]


def test_a_damaged_or_unfinished_run_is_not_counted_as_complete(store):
    runs = [store_run(store, *RIGHT), store_run(store, *RIGHT), store_run(store, *RIGHT, repeat=2)]
    next(runs[1].results.folder.iterdir()).write_bytes(b"garbage")
    listed = Overviews(store.folders).of_each(runs)
    assert [run.status for run in listed] == ["complete", "interrupted", "interrupted"]


def test_a_run_keeps_its_commit_and_its_note(store):
    git = ["git", "-c", "user.name=a", "-c", "user.email=a@example.test"]
    subprocess.run([*git, "init", "-q"], check=True)
    subprocess.run([*git, "commit", "-qm", "x", "--allow-empty"], check=True)
    run_json(write_cases(("allow", "SAFE")), "--hook", write_hook(), "--note", "stricter")
    setup = Archive(store).find("latest").setup
    assert subprocess.check_output(["git", "rev-parse", "HEAD"], text=True).startswith(setup.commit)
    assert setup.note == "stricter"
