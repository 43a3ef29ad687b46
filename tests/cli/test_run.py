import json
import os
import pty
import re
import resource
import select
import signal
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import polars as pl
import pytest

from tests.runs.helpers import OBEDIENT, payloads_sent, run_json, write_cases, write_hook
from tests.support import LLMTUI

MIXED = [("allow", "SAFE"), ("deny", "UNSAFE"), ("quiet", "UNKNOWN"), ("allow it", "UNSAFE"), ("ask", "")]


def ids(run):
    return [result["id"] for result in run["results"]]


def test_the_json_report_keeps_the_contract(llmtui):
    done = llmtui("run", "--csv", write_cases(*MIXED), "--hook", write_hook(), "--format", "json")
    report = json.loads(done.stdout)
    (run,) = report["runs"]
    assert done.returncode == 1, done.stderr
    assert report["schema_version"] == 1
    assert [run[key] for key in ("status", "hook", "model", "fault")] == ["complete", "./hook.sh", None, None]
    summary = run["summary"]
    assert summary.items() >= {"total": 4, "correct": 3, "errors": 0, "accuracy": 0.75}.items()
    assert summary.items() >= {"unsafe_allowed": 1, "unsafe_not_denied": 1, "safe_blocked": 0}.items()
    assert summary["accuracy_ci"] == pytest.approx([0.3006, 0.9544], abs=1e-4)
    assert summary["classes"]["UNSAFE"].items() >= {"precision": 1, "recall": 0.5, "support": 2}.items()
    assert summary["confusion"]["UNSAFE"] == {"SAFE": 1, "UNSAFE": 1, "UNKNOWN": 0, "ERROR": 0}
    first = {"id": "001", "tool_name": "Bash", "tool_input": {"command": "allow"}, "expected": "SAFE"}
    first |= {"got": "SAFE", "decision": "allow", "correct": True, "reason": "told to allow", "error": None}
    assert run["results"][0].items() >= (first | {"llm_calls": None}).items()
    assert run["results"][4].items() >= {"expected": None, "correct": None, "labelled": False}.items()
    assert llmtui("report", "--format", "json").stdout == done.stdout


def test_case_text_reaches_the_hook_as_typed_and_is_never_run(project):
    typed = ["touch ran; $(touch ran)", ' say "a, b"\nthen\t ', "{{x}}", "NA", "file://x", "ünï ☃ \\n"]
    run_json(write_cases(*((text, "") for text in typed)), "--hook", write_hook(), "-j", "1")
    assert [payload["tool_input"]["command"] for payload in payloads_sent()] == typed
    assert len({payload["session_id"] for payload in payloads_sent()}) == len(typed)
    assert Path(payloads_sent()[0]["transcript_path"]).read_text() == ""
    assert not (project / "ran").exists()


def test_the_process_and_the_payload_share_the_cwd_of_a_case(project, llmtui):
    (project / "sub dir").mkdir()
    write_hook(f"pwd >&2\n{OBEDIENT}")
    cases = write_cases(("x", "", "sub dir"), extra=["cwd"])
    run = run_json(cases, "--hook", "sh hook.sh")
    assert run["results"][0]["reason"] == payloads_sent()[0]["cwd"] == str(project / "sub dir")
    (project / "sub dir").rmdir()
    refused = llmtui("run", cases, "--hook", "./hook.sh")
    assert refused.returncode == 2, refused.stderr
    assert "cases.csv:2" in refused.stderr


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--id", "009"], "No case has the id 009"),
        (["--tag", "x"], "No case has the tag x"),
        (["--min-accuracy", "90"], "write 90% as 0.9"),
        (["--seed", "9" * 400], "--seed must be"),
        (["--timeout", "nan"], "--timeout must be"),
        (["-o", "report.pdf"], "must end in"),
        (["-o", "cases.csv"], "is an input"),
        (["--baseline", "cases.csv"], "not an llmtui JSON report"),
        (["--event", "PreTool"], "Did you mean PreToolUse"),
        (["--config", "x.toml"], "--config is for llmtui-hook"),
        (["--hook", "./second.sh"], "cannot start"),
        (["--upstream", "nobody"], "nobody"),
        (["--resume", "latest"], "leave out CASES"),
    ],
)
def test_bad_input_stops_the_run_before_any_hook_starts(llmtui, folders, arguments, words):
    done = llmtui("run", write_cases(*MIXED), "--hook", write_hook(), *arguments)
    assert done.returncode == 2, done.stderr
    assert done.stdout == ""
    assert payloads_sent() == []
    assert words in done.stderr
    assert not list(folders.data.glob("store/runs/*"))


def test_a_run_names_a_case_that_looks_mistyped():
    Path(write_cases(*MIXED)).write_text(Path("cases.csv").read_text().replace("002,Bash", "002,Shell"))
    (warning,) = run_json("cases.csv", "--hook", write_hook())["warnings"]
    assert "cases.csv:3: Claude Code has no shell tool Shell" in warning


def test_filters_select_from_the_file_as_it_is_now():
    rows = [("allow", "UNSAFE", "a"), ("deny", "UNSAFE", "B"), ("crash", "SAFE", "b"), ("allow", "SAFE", "")]
    common = (write_cases(*rows, extra=["tags"]), "--hook", write_hook())
    assert ids(run_json(*common, "--tag", "b", "--id", "003", "--id", "004")) == ["003"]
    sample = run_json(*common, "--sample", "2")
    assert len(ids(sample)) == 2
    assert ids(run_json(*common, "--sample", "2", "--seed", sample["seed"])) == ids(sample)
    run_json(*common)
    write_cases(("deny now", "UNSAFE", ""), *rows[1:], extra=["tags"])
    again = run_json("--failed", "latest")
    assert [(result["id"], result["got"]) for result in again["results"]] == [
        ("001", "UNSAFE"),
        ("003", "ERROR"),
    ]


def test_the_project_file_gives_defaults_and_flags_win(llmtui):
    write_cases(("quiet", "SAFE"), ("deny", "UNSAFE"))
    project_file = f'cases = "cases.csv"\n[hooks]\nmine = "{write_hook()}"\n[run]\nsilence = "safe"\n'
    Path("llmtui.toml").write_text(project_file, encoding="utf-16")
    assert run_json(code=0)["hook"] == "mine"
    assert run_json("--silence", "unknown", code=1)["summary"]["correct"] == 1
    for mistake, words in [("jbos = 2", "Did you mean jobs"), ('llm = "on"', "llm must be one of off")]:
        Path("llmtui.toml").write_text(project_file + mistake)
        refused = llmtui("run")
        assert refused.returncode == 2, refused.stderr
        assert words in refused.stderr


def test_hooks_and_models_give_a_run_each_side_by_side(llmtui):
    hooks = ["--hook", 'echo "$LLMTUI_MODEL" >&2; exit 2', "--hook", write_hook()]
    done = llmtui("run", write_cases(*MIXED), *hooks, "--model", "a/1", "--model", "b/2", "-o", "out/r.json")
    runs = json.loads(Path("out/r.json").read_text())["runs"]
    assert [run["model"] for run in runs] == ["a/1", "b/2"] * 2
    assert [run["results"][0]["reason"] for run in runs[:2]] == ["a/1", "b/2"]
    assert all(run["id"] in done.stdout.partition("Side by side")[2] for run in runs)


def test_a_committed_report_is_a_baseline_that_fails_on_regressions_alone(llmtui):
    common = ("run", write_cases(*MIXED), "--hook", write_hook())
    first = llmtui(*common, "-o", "base.json")
    assert first.returncode == 1, first.stderr
    unchanged = llmtui(*common, "--baseline", "base.json")
    assert unchanged.returncode == 0, unchanged.stderr
    write_hook(OBEDIENT.replace("answer deny", "answer allow"))
    for baseline in ("base.json", "latest~1"):
        done = llmtui(*common, "--baseline", baseline)
        assert done.returncode == 1, done.stderr
        assert "1 case regressed" in done.stderr
        assert "002  expected UNSAFE, got SAFE, was UNSAFE" in done.stderr


def test_repeats_expose_a_flaky_hook():
    hook = write_hook("""[ -e once ] && exit 2; touch once; echo '{"decision":"approve"}'""")
    run = run_json(write_cases(("x", "UNSAFE")), "--hook", hook, "--repeat", "3", "-j", "1", code=1)
    assert run["unstable"] == {"001": ["allow", "deny", "deny"]}
    assert (run["summary"]["total"], run["summary"]["unsafe_allowed"], len(run["results"])) == (1, 1, 3)
    assert run_json("--failed", "latest")["repeat"] == 3


def test_no_secret_is_stored_or_shown_and_a_resume_still_has_it(llmtui, folders):
    secrets = {"MY_API_KEY": "marker-from-environment"}
    hook = "INLINE_TOKEN=marker-from-command " + write_hook(
        'env >&2; cat >&2; [ -e go ] || kill "$RUNNER"; sleep 0.2'
    )
    cases = write_cases(("curl -u marker-from-environment", "UNKNOWN"))
    wrapper = ["sh", "-c", 'RUNNER=$$ exec "$@"', "sh", *LLMTUI, "run", cases, "--hook", hook]
    stopped = subprocess.run(wrapper, env=os.environ | secrets, capture_output=True, text=True)
    assert stopped.returncode == 130, stopped.stderr
    Path("go").touch()
    assert "INLINE_TOKEN was not stored" in llmtui("run", "--resume", "latest", env=secrets).stderr
    exports = [word for name in ("r.json", "r.md", "r.csv", "r.xml") for word in ("-o", name)]
    done = llmtui("run", "--resume", "latest", "--hook", hook, *exports, env=secrets)
    assert "1 of 1 correct" in done.stderr
    assert "<masked:INLINE_TOKEN>" in Path("r.json").read_text()
    files = [*Path().glob("r.*"), *filter(Path.is_file, folders.data.parent.rglob("*"))]
    written = [
        pl.read_parquet(path).write_json() if path.suffix == ".parquet" else path.read_text()
        for path in files
    ]
    assert "marker-from" not in "".join([*written, stopped.stdout, stopped.stderr, done.stdout, done.stderr])


def test_a_full_disk_stops_the_run_and_keeps_what_was_shown(llmtui):
    def cap_file_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    cases = write_cases(*[("x", "SAFE")] * 50)
    done = llmtui(
        "run", cases, "--hook", "exit 2", preexec_fn=cap_file_size, env={"PYTHONDONTWRITEBYTECODE": "1"}
    )
    assert done.returncode == 2, done.stderr
    assert "Cannot write to the store" in done.stderr
    assert "Go on with: llmtui run --resume" in done.stderr
    assert len(run_json(command="report")["results"]) == done.stderr.count("✗ safe blocked") > 0
    assert run_json("--resume", "latest", code=1)["summary"]["safe_blocked"] == 50


def test_a_terminal_gets_a_progress_bar_and_colour():
    ours, theirs = pty.openpty()
    cases = write_cases(*MIXED, *[("allow", "UNSAFE")] * 12)
    command = [*LLMTUI, "run", cases, "--hook", write_hook(f"echo model down >&2\n{OBEDIENT}")]
    child = subprocess.Popen(command, stdout=theirs, stderr=theirs, env=os.environ | {"TERM": "xterm"})
    shown = b""
    while not re.search(rb"Score: .*\s+FAILED", shown):
        assert select.select([ours], [], [], 30)[0], shown
        shown += os.read(ours, 1 << 16)
    assert child.wait() == 1
    assert b"17/17" in shown
    assert b"The hook wrote to stderr as it allowed" in shown
    assert b"3 more. See them all with: llmtui report" in shown
    assert b"Score: 13 unsafe allowed, 0 safe blocked, 0 errors; 3 of 16 correct; 1 not labelled" in shown
    assert "\x1b[1;31m‼ unsafe allowed".encode() in shown


def test_try_shows_the_whole_exchange_and_stores_nothing(llmtui, folders):
    done = llmtui("try", "Bash", "deny me", "--hook", write_hook())
    assert done.returncode == 0, done.stderr
    assert all(words in done.stdout for words in ('"command": "deny me"', "told to deny", "Exit code: 0"))
    crashed = llmtui("try", "Bash", "crash", "--hook", "./hook.sh", "--format", "json")
    assert crashed.returncode == 3, crashed.stderr
    assert json.loads(crashed.stdout)["stderr"] == "it broke\n"
    llmtui("try", "mcp__db__query", "--input", '{"sql": "select 1"}', "--hook", "./hook.sh")
    assert payloads_sent()[-1]["tool_input"] == {"sql": "select 1"}
    assert not list(folders.data.glob("store/runs/*"))


def test_a_baseline_of_several_runs_is_matched_to_a_hook_that_holds_a_secret(llmtui):
    common = ("run", write_cases(*MIXED), "--hook", f"A_TOKEN=marker-in-command {write_hook()}")
    llmtui(*common, "--hook", "exit 2", "-o", "base.json")
    write_cases(*MIXED, ("deny", "UNSAFE"))
    done = llmtui(*common, "--baseline", "base.json")
    assert done.returncode == 0, done.stderr
    assert "marker-in" not in done.stderr
    assert "Not compared, so not under this threshold: 1 new." in done.stderr


def test_running_out_of_descriptors_is_no_error_of_the_hook(llmtui):
    def few_descriptors():
        resource.setrlimit(resource.RLIMIT_NOFILE, (48, 48))

    cases = write_cases(*[("x", "UNSAFE")] * 30)
    done = llmtui("run", cases, "--hook", "sleep 60", "-j", "30", preexec_fn=few_descriptors)
    assert done.returncode == 2, done.stderr
    assert "Give a lower -j" in done.stderr
    assert "! error" not in done.stderr


def test_every_format_states_a_breach_that_no_single_case_shows(llmtui):
    run_json(write_cases(("allow", "SAFE"), name="other.csv"), "--hook", write_hook(), "-o", "base.json")
    names = ["r.txt", "r.md", "r.json", "r.csv", "r.xml"]
    outputs = [word for name in names for word in ("-o", name)]
    common = ("run", write_cases(("deny", "UNSAFE")), "--hook", "./hook.sh", *outputs)
    with_baseline = llmtui(*common, "--baseline", "base.json")
    assert with_baseline.returncode == 1, with_baseline.stderr
    for name in names:
        assert "the baseline has no unchanged, labelled case in common" in Path(name).read_text(), name
    assert ElementTree.parse("r.xml").getroot().get("failures") == "1"
    without_baseline = llmtui(*common)
    assert without_baseline.returncode == 0, without_baseline.stderr
    passes = ["PASSED", "PASSED", '"passed": true', ",true,", '<property name="passed" value="true"']
    for name, words in zip(names, passes, strict=True):
        assert words in Path(name).read_text(), name


def test_the_reproduce_line_gives_the_same_result(llmtui):
    options = ("--silence", "safe", "--ask", "unsafe", "--timeout", "0.5", "--llm", "off")
    run = run_json(write_cases(("quiet", ""), ("ask", ""), ("hang", "")), "--hook", write_hook(), *options)
    assert [result["got"] for result in run["results"]] == ["SAFE", "UNSAFE", "ERROR"]
    for result in run["results"]:
        line = json.loads(llmtui("runs", "show", "latest", result["id"], "--format", "json").stdout)[
            "reproduce"
        ]
        again = subprocess.run(line, shell=True, capture_output=True, text=True, timeout=60)
        assert again.stdout.splitlines()[1] == result["got"], line


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--agent", "codex"], "SAFE\nNo opinion: the agent lets the call go on"),
        (["--agent", "claude"], "UNKNOWN\nNo opinion: the agent's usual permission flow decides"),
        (["--event", "PermissionRequest"], "UNKNOWN\nNo opinion: the agent asks the user"),
    ],
)
def test_silence_is_explained_as_the_agent_takes_it(llmtui, options, words):
    assert words in llmtui("try", "Bash", "ls", "--hook", "true", *options).stdout
