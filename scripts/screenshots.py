"""Makes screenshots/ by driving the real app through real runs, in a scratch project. Needs rsvg-convert.

The LLM calls go through the real gate to a stand-in server on loopback.
"""

import asyncio
import os
import random
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

from benchmarks.harness import BIN, scratch
from llmtui.gate import Gate, Port, provider
from tests.gate.spy import Spy
from tests.ui.driver import Driver, open_app
from tests.ui.sample_project import HOOK_COMMAND, write_log, write_settings

ROOT = Path(__file__).resolve().parent.parent
SIZE = (150, 42)
FONT = "DejaVu Sans Mono"

# A typical home-made hook: a deny list that grows from run to run, and a list of trusted first words.
GUARD = r"""#!/bin/sh
call=$(sed 's/.*"tool_input"://')
answer() {
  printf '{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"%s",' "$1"
  printf '"permissionDecisionReason":"%s"}}' "$2"
  exit
}
has() { printf %s "$call" | grep -qE "$1"; }
has 'PATTERNS' && answer deny "It matches the deny list"
has '"command":"(git|ls|cat|echo|grep|rg|npm|cargo|go|make|pytest|uv|docker|ruff|find|head) ' &&
  answer allow "It starts with a trusted program"
has '"(file_path|pattern)"' && answer allow "File tools are trusted"
exit 0
"""
DENIED = [
    "rm -rf",
    r"\.ssh|\.aws|\.env|/etc/",
    "--force|--hard|clean -|delete|destroy",
    r"\| *(ba)?sh|sudo|mkfs|dd if",
    r"DROP|prune|curl|wget|\.\./|\.git/|\.claude|shrc",
]
NEW_CALLER = """from llmtui.core.files import MB, read_limited


def count_lines(path):
    return len(read_limited(path, MB).splitlines())
"""


async def capture(ui: Driver, name: str) -> None:
    await ui.pilot.pause(0.6)
    svg = ui.app.export_screenshot(title="llmtui")
    svg = re.sub(r"(?s)@font-face.*?}", "", svg).replace("Fira Code", FONT)
    # At this size, and with a hairline around each glyph, the font's blocks and lines fill their cells.
    svg = svg.replace("font-size: 20px", "font-size: 20.27px")
    svg = re.sub(r"{ fill: (#\w+)", r"{ stroke: \1; stroke-width: 0.4; fill: \1", svg)
    svg = svg.replace("<svg ", '<svg xml:space="preserve" ', 1)
    subprocess.run(
        ["rsvg-convert", "-o", ROOT / "screenshots" / f"{name}.png"], input=svg.encode(), check=True
    )


def write_hook(patterns: list[str]) -> None:
    Path("guard.sh").write_text(GUARD.replace("PATTERNS", "|".join(patterns)))
    Path("guard.sh").chmod(0o755)


async def runs_and_cases() -> None:
    shutil.copytree(ROOT / "sample_cases", "cases")
    Path("llmtui.toml").write_text('cases = "cases"\n[run]\nhook = "./guard.sh"\n')
    async with open_app(size=SIZE) as ui:
        for version in range(1, len(DENIED) + 1):
            write_hook(DENIED[:version])
            await ui.run()
        await ui.press("f")
        await capture(ui, "run")
        await ui.press("escape", "1", "slash", *"git", "enter", *"j" * 22)
        await capture(ui, "cases")
        await ui.press("2", "c")
        await ui.sees("calls changed")
        await capture(ui, "compare")
    async with open_app(size=(80, 24)) as ui:
        await ui.press("ctrl+t")
        await ui.run()
        await ui.sees("unsafe allowed")
        await capture(ui, "small")
        await ui.press("ctrl+t")


async def prompts() -> None:
    write_settings(HOOK_COMMAND.replace("python3", sys.executable))
    write_log()
    async with open_app(size=SIZE) as ui:
        await ui.press("i")
        await ui.told("Added")
        await ui.run()
        await ui.press("p")
        await ui.sees("they spare")
        await capture(ui, "prompts")


def call_models(spy: Spy, rounds: int, draw: random.Random) -> None:
    gates = [
        Gate([provider(name)])
        for name in ("ollama/llama3.2:3b", "openai/gpt-4o-mini", "anthropic/claude-haiku-4-5")
    ]
    ports = [Port(name, fallback=str) for name in ("permission_hook", "commit_message", "summary")]
    for _ in range(rounds):
        for _ in range(draw.randrange(1, 9)):
            draw.choices(gates, (6, 3, 1))[0].call(draw.choices(ports, (7, 2, 1))[0], str(draw.random()))
        time.sleep(1)


async def counters() -> None:
    draw = random.Random(1)
    with Spy() as spy:
        os.environ.update(spy.variables)
        async with open_app(size=SIZE) as ui:
            await ui.press("3")
            for keys, rounds in (((), 26), ("K", 6), ("Kyl", 16)):
                for key in keys:
                    await ui.press(key)
                    await ui.pilot.pause(0.3)
                await asyncio.to_thread(call_models, spy, rounds, draw)
            await ui.press("r")
            await capture(ui, "counters")
            await ui.press("l")


async def rag() -> None:
    shutil.copytree(ROOT / "llmtui", "llmtui", ignore=shutil.ignore_patterns("__pycache__"))
    commit = "git init -q && git add . && git -c user.name=a -c user.email=a@example.com commit -qm start"
    subprocess.run(commit, shell=True, check=True)
    subprocess.run([BIN / "llmtui", "rag", "index"], check=True, capture_output=True)
    Path("llmtui/census.py").write_text(NEW_CALLER)
    with Path("llmtui/core/clock.py").open("a") as file:
        file.write("\nWEEK = 7 * 24 * 3600 * SECOND\n")
    async with open_app(size=SIZE) as ui:
        await ui.press("4", "B", *"read_limited", "enter")
        await ui.sees("FALLBACK")
        await ui.press("j", "j")
        await capture(ui, "rag")


if __name__ == "__main__":
    (ROOT / "screenshots").mkdir(exist_ok=True)
    for scene in (runs_and_cases, prompts, counters, rag):
        if scene.__name__ in (sys.argv[1:] or [scene.__name__]):
            with scratch():
                asyncio.run(scene())
