import os
import signal
import subprocess
from contextlib import contextmanager

from tests.gate.spy import Spy
from tests.gate.support import ask
from tests.support import LLMTUI


@contextmanager
def gateway(*arguments, stop=signal.SIGTERM, code=0, env=None):
    command = [*LLMTUI, "gateway", *arguments]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, env={**os.environ, **(env or {})}
    ) as process:
        try:
            yield dict(process.stdout.readline().split()[1].split("=") for _ in range(3))
        finally:
            process.send_signal(stop)
        assert process.wait() == code


def test_the_address_survives_a_kill_and_obeys_the_switch(llmtui, folders):
    with Spy() as spy:
        flags = ("--upstream", f"ollama={spy.url}")
        with gateway(*flags, stop=signal.SIGKILL, code=-9) as first:
            assert ask(first, "ollama").status == 200
            taken = llmtui("gateway")
            assert taken.returncode == 2, taken.stderr
            assert "--port" in taken.stderr
        # Started from a shell that already points at it, it must not relay to itself.
        with gateway(*flags, env=first) as second:
            assert second == first and b"--upstream openai" in ask(first).data
            llmtui("llm", "off")
            assert ask(first, "ollama").status == 403
            llmtui("llm", "on")
            assert ask(first, "ollama").status == 200
    assert len(spy.requests) == 2
    assert (folders.data / "gateway.json").stat().st_mode & 0o077 == 0


def test_the_token_that_anthropics_errors_quote_opens_no_other_provider():
    with Spy() as spy, gateway(env=spy.variables) as variables:
        quoted, full = (variables[name].split("/")[4] for name in ("ANTHROPIC_BASE_URL", "OLLAMA_HOST"))
        for token, statuses in ((quoted, [200, 403, 403]), (full, [200, 200, 200])):
            urls = {name: url.replace(quoted, token).replace(full, token) for name, url in variables.items()}
            assert [ask(urls, route).status for route in ("messages", "chat", "ollama")] == statuses


def test_it_says_when_it_starts_switched_off(capfd):
    with gateway(env={"LLMTUI_LLM": "off"}) as variables:
        assert ask(variables).headers["x-llmtui-reason"] == "llm_disabled"
    assert "LLM calls are OFF" in capfd.readouterr().err


def test_a_damaged_address_is_named_and_not_replaced(llmtui, folders):
    folders.data.mkdir(parents=True)
    (folders.data / "gateway.json").write_text('{"port": 1, "token": ""}')
    done = llmtui("gateway")
    assert done.returncode == 2, done.stderr
    assert "gateway.json is damaged" in done.stderr
