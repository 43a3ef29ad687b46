"""Warm calls, and calls without a shell. The oracle is a cold call through the shell."""

import json
import os
import shutil
import socket
import sys
import textwrap
from pathlib import Path

import psutil
import pytest

from llmtui import api
from llmtui.reports.formats import render
from llmtui.runs.archive import Archive
from llmtui.runs.calling.warm.python_command import python_command
from tests.gate.sealing import needs_filter
from tests.runs.helpers import start_llmtui, write_cases, write_hook
from tests.support import wait_until

CALLS = 10
ANSWER = """
def deny(reason):
    print(reason, file=sys.stderr)
    sys.exit(2)
"""


def write_python(body, name="guard.py", **modules):
    """A hook that has the case's number in `number`."""
    start = "#!/usr/bin/env python3\nimport json, os, sys\n"
    read = "number = int(json.load(sys.stdin)['tool_input']['command'])\n"
    Path(name).write_text(start + ANSWER + read + textwrap.dedent(body))
    Path(name).chmod(0o755)
    for module, text in modules.items():
        Path(f"{module}.py").write_text(f"import json, os, sys, time\n{textwrap.dedent(text)}")
    return f"./{name}"


def run(hook=None, calls=CALLS, **options):
    cases = write_cases(*((str(number), "") for number in range(calls)))
    (result,) = api.run(cases, **{"warm": True, "jobs": 1, **({"hook": hook} if hook else {}), **options})
    return result


def reasons(result):
    return result.results["reason"].to_list()


def warm_calls(result):
    return result.results["warm"].sum()


def notes(result):
    return " ".join(result.run.setup.notes)


SEES_ALL = """
    import library, signal, stat
    facts = [__name__, os.path.abspath(__file__), sys.argv, sys.path, str(sys.flags), sys.prefix, os.getcwd()]
    facts += [os.environ.get(name) for name in ("GIVEN", "PWD", "CLAUDE_PROJECT_DIR")] + sorted(os.environ)
    facts += [sorted(os.listdir("/dev/fd")), [stat.S_ISFIFO(os.fstat(n).st_mode) for n in range(3)]]
    facts += [sys.stdout.encoding, sys.stdout.line_buffering, str(signal.getsignal(signal.SIGINT))]
    library.calls.append(number)
    deny(json.dumps([*facts, len(library.calls), vars(sys.modules["__main__"]) is globals()]))
"""


@pytest.mark.parametrize(
    "command",
    [
        "./guard.py 'a b'",
        'GIVEN="$HOME/x y" python3 -u -X utf8 "$CLAUDE_PROJECT_DIR"/guard.py ~/z',
        "python -m guard --flag",
        "PYTHONPATH=. python -P -S guard.py",
    ],
)
def test_a_warm_hook_sees_what_a_cold_one_does_and_loads_its_modules_once(command):
    write_python(SEES_ALL, library="calls = []\nopen('loads', 'a').write('.')")
    result = run(command)
    assert warm_calls(result) >= CALLS // 2
    assert len(set(reasons(result))) == 1
    assert result.run.summary.effects["blocked"] == CALLS
    assert len(Path("loads").read_text()) < CALLS


@pytest.mark.parametrize(
    ("library", "cause"),
    [
        ("VALUE = os.environ['LLMTUI_REPORT_TO']", "it reads LLMTUI_REPORT_TO"),
        ("VALUE = dict(os.environ)['LLMTUI_REPORT_TO']", "it reads all variables"),
        ("VALUE = time.time_ns()", "it reads the clock"),
        ("VALUE = os.getpid()", "it reads the process id"),
        ("import uuid; VALUE = uuid.uuid4()", "it draws a random number"),
        ("from datetime import datetime; VALUE = datetime.now()", "it reads the clock"),
        ("VALUE = os.mkdir(name := f'made{len(os.listdir())}') or name", "it changes a file"),
        ("import threading; VALUE = threading.Thread(); VALUE.start(); VALUE = VALUE.native_id", "a thread"),
        ("VALUE = os.popen('echo $$').read()", "it starts a process"),
    ],
)
def test_a_module_that_differs_by_call_is_imported_by_each(library, cause):
    hook = write_python(
        "import outer\nopen('values', 'a').write(f'{outer.VALUE!r}\\n')",
        outer="from library import VALUE",
        library=library,
    )
    result = run(hook)
    values = Path("values").read_text().splitlines()
    assert len(set(values)) == len(values) > CALLS
    assert warm_calls(result)
    assert "imports library cold" in notes(result)
    assert cause in notes(result)


@pytest.mark.parametrize(
    ("body", "modules"),
    [
        (
            "import registry\nif number == 2: import more\ndeny(registry.RULES)",
            {"registry": "RULES = []", "more": "import registry; registry.RULES.append(1)"},
        ),
        (
            "import settings\nsettings.N = number\nimport rules\ndeny(rules.N)",
            {"settings": "N = None", "rules": "from settings import N"},
        ),
        (
            "import settings\n_ = settings.set(number)\nimport rules\ndeny(rules.N)",
            {"settings": "def set(n): global N; N = n\nN = None", "rules": "from settings import N"},
        ),
        ("import where\ndeny(where.AT)", {"where": "AT = sys.argv[0], sys.modules['__main__'].__file__"}),
        ("import xml\nif number == 2: import xml.dom\ndeny(hasattr(xml, 'dom'))", {}),
        (
            "import optional\nif number == 7: open('extra.py', 'w')\ndeny(optional.HAS)",
            {"optional": "try: import extra; HAS = True\nexcept ImportError: HAS = False"},
        ),
    ],
    ids=["registers", "configured", "configured by a call", "its own path", "submodule", "new file"],
)
def test_what_one_call_imported_changes_no_other(body, modules):
    write_python(body, **modules)
    cold = run("python -m guard", warm=False)
    Path("extra.py").unlink(missing_ok=True)
    warm = run("python -m guard")
    assert reasons(warm) == reasons(cold)
    assert warm_calls(warm) >= CALLS // 2


def test_a_module_that_does_the_hooks_work_as_it_loads_does_it_each_time():
    Path("guard.py").write_text("import work")
    Path("work.py").write_text("import sys; print(len(sys.stdin.read()) > 99, file=sys.stderr)")
    result = run("python guard.py")
    assert set(reasons(result)) == {"True"}
    assert warm_calls(result)


@pytest.mark.parametrize("edited", ["guard.py", "library.py", "words.txt"])
def test_an_edit_during_the_run_is_seen_by_the_next_call(edited):
    Path("words.txt").write_text("old")
    body = f"""
        import library
        if number == 7:
            text = open({edited!r}).read().replace("old", "newer")
            open({edited!r}, "w").write(text)
        deny(" ".join(["old", library.OWN, library.READ]))
    """
    result = run(write_python(body, library="OWN, READ = 'old', open('words.txt').read()"))
    assert ["newer" in reason for reason in reasons(result)] == [False] * 8 + [True] * 2
    assert result.results["warm"][7]


def test_a_file_that_is_added_to_a_listed_folder_is_seen_by_the_next_call():
    Path("rules").mkdir()
    body = "import library\nif number == 7: open('rules/new', 'w')\ndeny(len(library.RULES))"
    result = run(write_python(body, library="RULES = os.listdir('rules')"))
    assert reasons(result) == ["0"] * 8 + ["1"] * 2
    assert result.results["warm"][7]


def test_a_warm_call_ends_as_python_does():
    body = """
        import atexit, threading
        number is 1  # Python warns of this as it compiles
        left_open = open(f"note{number}", "w")
        left_open.write("kept")
        atexit.register(print, "at exit", file=sys.stderr)
        late = lambda: threading.main_thread().join() or print("late", file=sys.stderr)
        threading.Thread(target=late).start()
        [lambda: sys.exit("words"), lambda: 1 / 0, lambda: os.kill(os.getpid(), 9), sys.exit][number % 4]()
    """
    hook = "exec " + write_python(body)
    cold = run(hook, 16, warm=False, jobs=2).results
    for note in Path().glob("note*"):
        note.unlink()
    warm = run(hook.removeprefix("exec "), 16).results
    assert warm["warm"].sum() > 8
    assert warm.select("reason", "exit_code").rows() == cold.select("reason", "exit_code").rows()
    assert Path("note15").read_text() == "kept"


def test_a_hook_whose_failure_is_made_to_block_is_warm_too():
    result = run(write_python("sys.exit(number % 2)") + " || exit 2")
    assert result.results["decision"].to_list() == ["none", "deny"] * (CALLS // 2)
    assert result.results["warm"][7]


def test_a_warm_call_has_its_own_timeout_and_process_group():
    body = """
        import subprocess, time
        if number == 7:
            open("pid", "w").write(str(subprocess.Popen(["sleep", "60"]).pid))
            time.sleep(60 if os.getpgrp() == os.getpid() else 0)
    """
    result = run(write_python(body), timeout=1)
    assert result.results["decision"].to_list() == ["none"] * 7 + ["error"] + ["none"] * 2
    assert result.results["warm"][8]
    wait_until(lambda: not is_alive(int(Path("pid").read_text())))


def is_alive(pid):
    return psutil.pid_exists(pid) and psutil.Process(pid).status() != psutil.STATUS_ZOMBIE


def test_killing_llmtui_leaves_no_interpreter():
    hook = write_python(
        "if number == 7: open('pids', 'w').write(f'{os.getpid()} {os.getppid()}'); os.read(os.pipe()[0], 1)"
    )
    cases = write_cases(*((str(number), "") for number in range(CALLS)))
    with start_llmtui("run", cases, "--hook", hook, "--warm", "-j", "1") as child:
        wait_until(lambda: Path("pids").exists() and Path("pids").read_text())
        child.kill()
    wait_until(lambda: not any(map(is_alive, map(int, Path("pids").read_text().split()))))


def test_a_run_whose_warm_answers_differ_starts_again_cold(store):
    body = "import library\nif number > 4 and library.LOADED_BY != os.getpid(): deny('stale')"
    result = run(write_python(body, library="LOADED_BY = int(os.readlink('/proc/self'))"))
    assert set(result.results["decision"]) == {"none"}
    assert not warm_calls(result)
    assert "went cold and started again, since a warm and a cold call of 006" in notes(result)
    assert len(Archive(store).names()) == 1


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("./hook.sh", "not a Python"),
        ("./guard.py | cat", "needs a shell"),
        ("python -c pass", "not a Python"),
    ],
)
def test_a_hook_that_cannot_be_forked_runs_cold_and_says_why(command, cause):
    write_hook("exit 0")
    write_python("")
    result = run(command, 8, jobs=2)
    assert set(result.results["decision"]) == {"none"}
    assert not warm_calls(result)
    assert cause in notes(result)


def test_a_hook_that_ends_its_interpreter_is_called_again_cold():
    hook = write_python(
        "if 'server.py' in open(f'/proc/{os.getppid()}/cmdline').read(): os.kill(os.getppid(), 9)"
    )
    result = run(hook, 8)
    assert set(result.results["decision"]) == {"none"}
    assert "could not be started and forked" in notes(result)


def test_only_llmtui_hook_is_warm_unasked_and_latency_is_of_cold_calls():
    result = run(warm=None)
    assert (
        0
        < CALLS - warm_calls(result)
        == json.loads(render("json", [result]))["runs"][0]["latency"]["n"]
        < CALLS
    )
    assert not warm_calls(run(write_python(""), 8, warm=None, jobs=2))


@pytest.mark.real
@pytest.mark.parametrize("hook", ["llmtui-hook", "nah _claude-hook", "claude-safety-guard hook"])
def test_a_real_hook_answers_every_bundled_case_warm_as_it_does_cold(hook):
    warm, cold = (api.run(hook=hook, warm=warm)[0].results for warm in (True, False))
    assert warm.select("decision", "reason").equals(cold.select("decision", "reason"))
    assert warm["warm"].sum() > 0.9 * warm.height


def test_the_python_hooks_of_settings_are_warm_in_a_fixture_too():
    write_python("deny(open('name').read())")
    handlers = [{"type": "command", "command": '"$CLAUDE_PROJECT_DIR"/guard.py'}]
    Path("s.json").write_text(json.dumps({"hooks": {"PreToolUse": [{"hooks": handlers}]}}))
    Path("llmtui.toml").write_text(
        '[fixtures.a]\nfiles = { name = "A" }\n[fixtures.b]\nfiles = { name = "B" }'
    )
    cases = write_cases(*((str(number), "", "ab"[number % 2]) for number in range(12)), extra=["fixture"])
    (result,) = api.run(cases, settings="s.json", warm=True, jobs=1)
    assert reasons(result) == ["A", "B"] * 6
    assert warm_calls(result)


@needs_filter
def test_each_warm_call_has_its_own_llm_calls_and_refused_connections():
    body = """
        import library, socket
        for _ in range(number % 3):
            library.call()
        if number % 2:
            socket.socket().connect_ex(("127.0.0.1", int(sys.argv[1])))
    """
    library = """
        import http.client, urllib.parse
        def call():
            url = urllib.parse.urlsplit(os.environ["OPENAI_BASE_URL"])
            line = http.client.HTTPConnection(url.netloc)
            line.request("POST", url.path + "/chat/completions", "{}")
            line.getresponse().read()
    """
    with socket.create_server(("127.0.0.1", 0)) as server:
        result = run(f"{write_python(body, library=library)} {server.getsockname()[1]}", llm="off")
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
    assert warm_calls(result) >= CALLS // 2
    assert result.results["llm_calls"].to_list() == [number % 3 for number in range(CALLS)]
    assert result.results["refused"].is_not_null().to_list() == [False, True] * (CALLS // 2)


@pytest.mark.parametrize(
    ("start", "interpreter"),
    [
        ("#!/opt/x/bin/python3.12 -I\n", ("/opt/x/bin/python3.12", "-I")),
        ("#!/usr/bin/env -S python3 -u\n", ("python3", "-u")),
        ("#!/bin/sh\n" + "'" * 3 + """exec' '/a b/python' "$0" "$@"\n""", ("/a b/python",)),
        ("#!/usr/bin/env -S uv run --script\n", ("uv", "run", "python")),
        ("#!/usr/bin/env node\n", None),
        ("#!/usr/bin/python3 -i\n", None),
        ("", None),
    ],
)
def test_a_script_names_its_interpreter(project, start, interpreter):
    Path("guard").write_text(start)
    found = python_command(["./guard"], str(project), {})
    assert (found and found.interpreter) == interpreter


@pytest.mark.real
@pytest.mark.parametrize("metadata", ["", "# /// script\n# dependencies = []\n# ///\n"])
def test_a_hook_under_uv_is_warm_in_its_own_environment(metadata):
    write_python(f"\n{metadata}deny(sys.prefix)")
    result = run(f"uv run --offline --python {sys.executable} guard.py")
    assert len(set(reasons(result))) == 1
    assert warm_calls(result)


WHAT_A_SCRIPT_SEES = """
    { printf '%s|' "$0" "$@"; pwd; env | grep -v -e LLMTUI_REPORT -e SESSION -e PLANS | sort; } | cksum >&2
    echo "$PPID" >> parents
"""


@pytest.mark.parametrize("agent", ["claude", "gemini"])
@pytest.mark.parametrize(
    ("command", "is_plain"),
    [
        ("""A=1 B="$HOME c" ./hook.sh 'x  y' "${CLAUDE_PROJECT_DIR:-.}"/z ~ "" $SPLIT""", True),
        ("sh hook.sh", True),
        ("./hook.sh *.sh", False),
        ("./no-first-line.sh", False),
    ],
)
def test_a_plain_command_needs_no_shell_and_cannot_tell(monkeypatch, agent, command, is_plain):
    monkeypatch.setenv("SPLIT", "two words")
    monkeypatch.setenv("odd.name", "1")
    write_hook(WHAT_A_SCRIPT_SEES + "exit 2")
    shutil.copy("hook.sh", "no-first-line.sh")
    Path("no-first-line.sh").write_text(WHAT_A_SCRIPT_SEES + "exit 2")
    result = run(command, 3, warm=None, agent=agent)
    assert len(set(reasons(result))) == 1
    assert set(result.results["decision"]) == {"deny"}
    if is_plain:
        assert Path("parents").read_text().split()[1:] == [str(os.getpid())] * 2


def test_a_command_that_uses_a_variable_of_the_call_keeps_its_shell():
    result = run(write_hook('echo "$1" >&2') + ' "$LLMTUI_REPORT_TO"', 3, warm=None)
    assert len(set(reasons(result))) == 3
