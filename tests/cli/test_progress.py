from llmtui.cli import progress
from llmtui.cli.common import Installation
from llmtui.cli.run import run
from tests.runs.helpers import OBEDIENT, write_cases, write_hook


def test_a_log_gets_failures_and_counts_but_not_every_result(monkeypatch, capfd):
    monkeypatch.setattr(progress, "SECONDS_BETWEEN_COUNTS", 0)
    monkeypatch.setattr(progress, "SECONDS_OF_A_SLOW_CALL", 600)
    cases = write_cases(*[("allow", "SAFE")] * 5, ("deny", "SAFE"))
    hook = write_hook(f"echo checking >&2\n{OBEDIENT}")
    assert run.main([cases, "--hook", hook, "-j", "1"], obj=Installation(), standalone_mode=False) == 1
    log = capfd.readouterr().err
    assert [line.split()[4] for line in log.splitlines() if "Bash:" in line] == ["006"]
    assert [line for line in log.splitlines() if "stderr:" in line] == ["  006 stderr: checking"]
    assert "6 of 6 answered, 1 failed" in log
