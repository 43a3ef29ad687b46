"""Build output is what git ignores or does not track, whatever its name. No command here is run."""

import pytest

from tests.hook.helpers import actions_on, git, make_files

TRACKED = "build/plan.txt dist/index.js docs/changes.log vendor/lib.o tools/a/dist/b.txt api/package.json"
UNTRACKED = "target/app api/build/out.js src/__pycache__/a.pyc run.log notes.txt lib/build/new.txt"
IGNORED = "generated/a.go bin/app assets/a.obj data/a.csv state/a.db site/.env .env mixed/a.txt"


@pytest.fixture(autouse=True)
def repository(project):
    make_files(dict.fromkeys(f"{TRACKED} {UNTRACKED} {IGNORED} mixed/kept.txt".split(), ""))
    make_files({".gitignore": "generated/\nbin\n*.obj\ndata\nstate\nsite\n.env\nmixed\nreports/\n"})
    git("init", "-q")
    git("add", "-f", "mixed/kept.txt", *TRACKED.split())


def allowed(calls):
    return [call for call, action in actions_on(calls.split(" ¦ ")).items() if action == "allow"]


def test_what_git_tracks_is_no_build_output():
    assert allowed("rm -rf build ¦ rm dist/* ¦ rm docs/*.log ¦ rm vendor/lib.o ¦ cd dist && rm -rf .") == []
    assert allowed("find . -name '*.log' -delete ¦ find tools -name dist | xargs rm -rf ¦ rm -rf mixed") == []


def test_what_git_ignores_is_build_output():
    calls = "rm -rf generated ¦ rm bin/app ¦ rm assets/*.obj ¦ rm -rf reports ¦ rm mixed/a.txt"
    assert allowed(calls) == calls.split(" ¦ ")


def test_data_and_secrets_are_no_build_output_though_ignored():
    assert allowed("rm -rf data ¦ rm -rf state ¦ rm -rf site ¦ rm .env ¦ rm -rf generated/..") == []


def test_what_is_merely_untracked_needs_the_name_too():
    calls = "rm -rf target api/build ¦ rm *.log ¦ find . -name __pycache__ -exec rm -rf {} +"
    assert allowed(calls) == calls.split(" ¦ ")
    assert allowed("rm notes.txt ¦ rm -rf lib/build") == []


def test_nothing_counts_as_untracked_when_git_cannot_tell(project):
    (project / ".git/index").write_text("damaged")
    assert allowed("rm -rf target") == []


def test_git_starts_no_program_that_the_repository_names(project):
    git("config", "core.fsmonitor", "touch started")
    assert allowed("rm -rf target ¦ git diff") == ["rm -rf target", "git diff"]
    assert not (project / "started").exists()
