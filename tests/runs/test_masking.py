"""Masking never changes which call or path is meant."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from llmtui.api import InputError, run
from llmtui.cases.model import Case
from llmtui.cases.reading.load import load_cases
from llmtui.core.secrets import Masker
from llmtui.reports.formats import export
from llmtui.runs import runner
from llmtui.runs.analysis.latest_answers import LatestAnswers
from llmtui.runs.archive import Archive
from llmtui.runs.markers import could_be_same
from llmtui.runs.planning.options import RunOptions
from llmtui.runs.planning.plan import plan_resume
from llmtui.runs.scoring import calls_frame, score
from llmtui.store import Store
from tests.runs.helpers import OBEDIENT, payloads_sent, store_run, write_cases, write_hook
from tests.ui.driver import open_app

CALL = "deny -U postgres production"


@pytest.fixture
def password(monkeypatch):
    """Sets the variable, or for an empty value leaves it without a secret."""
    return lambda value: monkeypatch.setenv("POSTGRES_PASSWORD", value)


@pytest.fixture
def cases(monkeypatch):
    """A project that has the secret in its folder's name, in a call, in an id and in a tag."""
    Path("postgres-tools").mkdir()
    monkeypatch.chdir("postgres-tools")
    path = Path(write_cases(("allow", "SAFE", ""), (CALL, "UNSAFE", "postgres"), extra=["tags"]))
    path.write_text(path.read_text().replace("002", "postgres-2"))
    return path


@given(st.lists(st.sampled_from(["postgres", "production", " ", "*", "[a]", "x"])).map("".join))
def test_a_text_is_recognised_however_it_is_masked(text):
    spellings = [Masker({"A_TOKEN": value}).mask(text) for value in ("", "postgres", "production")]
    assert all(could_be_same(first, second) for first in spellings for second in spellings)
    assert not could_be_same(spellings[1] + ".", spellings[2] + "!")


@pytest.mark.parametrize(("then", "now"), [("postgres", ""), ("", "postgres"), ("production", "postgres")])
def test_a_baseline_compares_the_same_calls_whatever_was_masked(cases, password, then, now):
    password(then)
    export(Path("base.json"), (first := run(cases, hook=write_hook())))
    password(now)
    write_hook(OBEDIENT.replace("answer deny", "answer ask"))
    for baseline in ("base.json", first[0].id):
        (result,) = run(cases, hook="./hook.sh", baseline=baseline)
        assert result.breaches == ["1 case regressed from the baseline"]


@pytest.mark.parametrize("now", ["", "postgres", "production"])
def test_labels_and_latest_verdicts_follow_the_real_call(folders, password, now):
    password("postgres")
    ran = [Case(name, "Bash", "command", CALL, "SAFE") for name in ("same", "edited")]
    stored = store_run(Store(folders), *((case, "deny") for case in ran))
    edited = ran[1]._replace(value=CALL.replace("postgres", "postgres; rm -rf /"))
    current = calls_frame(
        [case._replace(label="UNSAFE") for case in (ran[0], edited)], Masker({"A_TOKEN": now})
    )
    assert score(stored).relabelled(current).verdicts["correct"].to_list() == [True, False]
    assert LatestAnswers(Archive(stored.store)).judged(current)["outcome"].to_list() == ["correct", None]


def test_a_rerun_and_a_resume_use_the_real_paths_and_calls_or_name_the_variable(cases, password, folders):
    password("postgres")
    run(cases, hook=write_hook(OBEDIENT.replace("answer deny", "answer ask")))
    write_hook()
    assert run(failed="latest")[0].passed
    archive = Archive(Store(folders))
    for path in archive.find("latest").results.folder.iterdir():
        path.unlink()
    Path("calls.log").unlink()
    assert runner.run([plan_resume("latest", RunOptions(), archive)], archive)[0].passed
    assert (payloads_sent()[0]["tool_input"]["command"], payloads_sent()[0]["cwd"]) == (CALL, str(Path.cwd()))
    for value, cause in [("", "POSTGRES_PASSWORD was not stored"), ("something", "had another value")]:
        password(value)
        with pytest.raises(InputError, match=cause):
            run(failed="latest~1")
        with pytest.raises(InputError, match=cause):
            plan_resume("latest", RunOptions(), Archive(Store(folders)))


async def test_a_kept_case_is_the_real_one_or_is_refused(cases, password, llmtui):
    password("postgres")
    run(cases, hook=write_hook())
    keep = ("runs", "keep", "latest", "postgres-2", "--into", "kept.csv")
    assert "had another value" in llmtui(*keep, env={"POSTGRES_PASSWORD": "something"}).stderr
    assert not Path("kept.csv").exists()
    llmtui(*keep)
    async with open_app(write_cases(("allow", "SAFE"), name="open.csv")) as ui:
        await ui.lists("001", "<masked:POSTGRES_PASSWORD>-2")
        await ui.press("down")
        await ui.press("n", "ctrl+s")
        await ui.until(lambda: CALL in Path("open.csv").read_text())
    for name in ("kept.csv", "open.csv"):
        kept = load_cases([Path(name)])[-1]
        assert (kept.id, kept.value, kept.tags) == ("postgres-2", CALL, ("postgres",))
