from dataclasses import replace
from pathlib import Path

import pytest

from llmtui.core.errors import InputError
from llmtui.core.secrets import Masker
from llmtui.runs.planning.project_file import load_project
from llmtui.runs.planning.saving_options import save_options

FILE = """# Ours
[hooks]
guard = "./guard.sh"  # the real one

[run]
jobs = 2  # CI has two cores
repeat = 3  # flaky
tag = [
  "git",  # most calls
]

[fixtures.main]
branch = "main"
"""


def save(project, masker=None, **changes):
    before = load_project(project)
    return save_options(replace(before, **changes), before, project, masker or Masker())


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_comments_and_other_tables_stay(project, line_end):
    Path("llmtui.toml").write_bytes(FILE.replace("\n", line_end).encode())
    left_out = save(
        project, jobs=4, repeat=None, tag=("a", "b"), cases=(project / "c.csv",), allow=("x.test",)
    )
    text, now = Path("llmtui.toml").read_bytes().decode(), load_project(project)
    assert (now.jobs, now.repeat, now.tag, now.hook, now.cases) == (
        4,
        None,
        ("a", "b"),
        ("guard",),
        (project / "c.csv",),
    )
    for kept in (
        "# Ours",
        "# the real one",
        "jobs = 4  # CI has",
        "# flaky",
        "# most calls",
        'branch = "main"',
    ):
        assert kept in text
    assert left_out == ["--allow"]
    assert "x.test" not in text
    assert str(project) not in text
    assert text.count("\n") == text.count(line_end)


@pytest.mark.parametrize("text", ["", 'run.hook = "a"\n', 'run = { hook = "a" }\n', FILE])
def test_settings_take_the_place_of_the_hook_however_the_file_is_written(project, text):
    Path("llmtui.toml").write_text(text)
    save(project, hook=(), installed=True, min_accuracy=0.9)
    now = load_project(project)
    assert (now.hook, now.installed, now.min_accuracy) == ((), True, 0.9)


def test_what_was_put_in_the_file_meanwhile_stays(project):
    before = load_project(project)
    Path("llmtui.toml").write_text("[run]\nmax_errors = 3\n")
    save_options(replace(before, jobs=2), before, project, Masker())
    assert Path("llmtui.toml").read_text() == "[run]\nmax_errors = 3\njobs = 2\n"


@pytest.mark.parametrize("hook", ["API_TOKEN=hunter2hunter2 ./g", "./g plain-but-known", "./g <masked:KEY>"])
def test_a_secret_is_never_written(project, hook):
    with pytest.raises(InputError, match="holds a secret"):
        save(project, Masker({"MY_API_KEY": "plain-but-known"}), hook=(hook,))
    assert not Path("llmtui.toml").exists()
