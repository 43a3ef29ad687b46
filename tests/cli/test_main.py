import json
import os
import subprocess

import pytest

from llmtui import __version__
from llmtui.cli.main import COMMANDS, cli, main
from tests.runs.helpers import write_cases, write_hook
from tests.support import LLMTUI, modules_loaded_by

HEAVY = {"polars", "textual", "aiohttp", "mcp", "rich", "tree_sitter"}


def loaded_by(*arguments):
    return modules_loaded_by(
        f"import sys; sys.argv[1:] = {list(arguments)}\nfrom llmtui.cli.main import main; main()"
    )


def every_command(group=cli):
    for name in group.list_commands(None):
        yield (command := group.get_command(None, name))
        if hasattr(command, "list_commands"):
            yield from every_command(command)


def test_no_help_loads_a_heavy_library():
    code = "from llmtui.cli.main import COMMANDS, cli\nfor name in COMMANDS: cli.get_command(None, name)"
    assert not HEAVY & modules_loaded_by(code)


def test_neither_a_try_nor_the_apps_first_tab_loads_polars():
    assert "polars" not in loaded_by("try", "Bash", "ls", "--hook", write_hook())
    assert "polars" not in modules_loaded_by("import llmtui.ui.app, llmtui.ui.run.tab")


def test_a_run_loads_neither_the_app_nor_the_gateway():
    loaded = loaded_by("run", write_cases(("allow", "SAFE")), "--hook", write_hook(), "--upstream", "ollama")
    assert loaded & HEAVY == {"polars", "rich", "tree_sitter"}
    assert not loaded_by("runs", "--format", "json") & HEAVY


def test_every_command_has_an_example():
    assert [command.name for command in every_command() if "Example" not in (command.epilog or "")] == []


def test_version_and_help(llmtui):
    assert __version__ in llmtui("--version").stdout
    shown = llmtui("-h").stdout
    assert all(f"\n  {name} " in shown for name in COMMANDS)


def test_a_mistyped_command_gets_a_suggestion(llmtui):
    done = llmtui("reprot")
    assert done.returncode == 2, done.stderr
    assert "Did you mean report?" in done.stderr


@pytest.mark.parametrize(
    ("words", "expected"), [("llmtui cou", "counters"), ("llmtui run --mut", "--mutate")]
)
def test_bash_completes_commands_and_flags(words, expected):
    script = (
        f'eval "$(llmtui completion bash)"; COMP_WORDS=({words}); COMP_CWORD={len(words.split()) - 1}; '
        '_llmtui_completion llmtui; echo "${COMPREPLY[@]}"'
    )
    assert subprocess.run(["bash", "-c", script], capture_output=True, text=True).stdout.strip() == expected


@pytest.mark.parametrize("words", ["my", "run --hook ./g", "run --baseline b", "exec -- ./s"])
def test_paths_are_completed_where_one_is_likely(llmtui, words):
    asked = {"COMP_WORDS": f"llmtui {words}", "COMP_CWORD": str(len(words.split()))}
    done = llmtui(env={"_LLMTUI_COMPLETE": "bash_complete", **asked})
    assert done.stdout == f"file,{words.split()[-1]}\n"


def test_a_format_before_the_subcommand_counts(llmtui):
    llmtui("run", "--hook", "true", "--id", "net-022")
    assert (
        json.loads(llmtui("runs", "--format", "json", "show", "latest", "net-022").stdout)["id"] == "net-022"
    )
    assert json.loads(llmtui("llm", "--format", "json").stdout)["llm_enabled"] is True
    assert json.loads(llmtui("llm", "--format", "json", "off").stdout)["llm_enabled"] is False


@pytest.mark.parametrize(
    ("error", "words"),
    [(MemoryError(), "out of memory"), (KeyError("x"), "KeyError: 'x'"), (GeneratorExit(), "LLMTUI_DEBUG")],
)
def test_an_unexpected_failure_is_a_message_and_exit_2(error, words, monkeypatch, capsys):
    def fail():
        raise error

    monkeypatch.setattr("llmtui.core.folders.Folders.locate", fail)
    monkeypatch.setattr("sys.argv", ["llmtui", "counters"])
    monkeypatch.setattr("gc.freeze", lambda: None)
    for debug in ("", "1"):
        monkeypatch.setenv("LLMTUI_DEBUG", debug)
        with pytest.raises(SystemExit, match=r"^2$"):
            main()
        said = capsys.readouterr().err
        assert words in said
        assert ("Traceback" in said) == bool(debug)


def test_help_into_a_closed_pipe_is_not_a_failed_threshold():
    reader, writer = os.pipe()
    os.close(reader)
    assert subprocess.run([*LLMTUI, "--help"], stdout=writer).returncode == 2
    os.close(writer)
