import json
import subprocess
from pathlib import Path

import pytest

from tests.rag.support import llmc_database
from tests.ui.driver import open_app


@pytest.fixture(autouse=True)
def repository(project):
    Path("lib.py").write_text(
        "def helper():\n    return 1\n\n\ndef middle():\n    return helper()  # [/] \x1bc\n"
    )
    Path("main.py").write_text("from lib import middle\n\n\ndef top():\n    middle()\n")
    git = "git init -q && git add . && git -c user.name=a -c user.email=a@example.com commit -qm first"
    subprocess.run(git, shell=True, check=True)


async def test_index_ask_edit_and_see_the_answer_follow_the_disk():
    async with open_app(size=(130, 36)) as ui:
        await ui.press("4")
        await ui.sees("? UNKNOWN")
        await ui.press("b")
        await ui.sees("✓ FRESH", "is HEAD")
        await ui.press("at", *"helper", "enter")
        await ui.sees("OK · RAG_GRAPH · ✓ FRESH · 2 items", "▶1 def helper():")
        assert "\x1b" not in ui.screen
        await ui.press("B")
        await ui.sees("└─ middle", "   └─ top")
        await ui.press("minus")
        await ui.until(lambda: "└─ top" not in ui.screen)
        Path("new.py").write_text("import lib\n\ndef late():\n    lib.helper()\n")
        await ui.press("r")
        await ui.sees("FALLBACK · LOCAL_FALLBACK · ✗ STALE", "─ late", "added   new.py")
        await ui.press("v")
        await ui.sees('"freshness_state": "STALE"')
        await ui.press("escape", "M")
        await ui.until(lambda: ui.table.current["path"] == "new.py")
        await ui.press("h")
        await ui.sees("served fresh", "lineage helper")
        await ui.press("slash", *"top", "enter", "plus", "V")
        await ui.sees("Callees, 2 levels", "└─ helper")
        await ui.press("Q")
        await ui.sees("definition  main.py:4")


async def test_both_indexes_are_shown_and_another_repository_can_be_chosen(project):
    status = {"repo": "x", "index_state": "stale", "last_indexed_at": "2025-01-01T00:00:00Z"}
    Path(".llmc").mkdir()
    Path(".llmc/rag_index_status.json").write_text(
        json.dumps(status | {"last_indexed_commit": None, "schema_version": "1"})
    )
    (project.parent / "plain").mkdir()
    async with open_app() as ui:
        await ui.press("4")
        await ui.sees("llmtui's index", "llmc    ✗ STALE")
        await ui.press("J")
        await ui.sees("LLMC's index", "marked stale")
        await ui.press("o", *"nowhere", "enter")
        await ui.told("is not a folder")
        await ui.press("o", *"~/plain", "enter", "x")
        await ui.sees("Repository ~/plain", "llmtui's index")


async def test_nothing_says_fresh_on_return_before_the_disk_has_been_checked(monkeypatch):
    async with open_app(size=(130, 36)) as ui:
        await ui.press("4", "b")
        await ui.sees("✓ FRESH")
        await ui.press("slash", *"helper", "enter", "enter")
        await ui.sees("▶1 def helper():", "Esc close")
        await ui.press("escape", "2")
        with monkeypatch.context() as slow_disk:
            slow_disk.setattr(ui.app.tabs["rag"].feed, "next_view", lambda *_, **__: None)
            Path("lib.py").write_text("")
            await ui.press("4")
            await ui.sees("Checking… · 2 items")
            assert "FRESH" not in ui.screen
        await ui.sees("✗ STALE")


async def test_a_query_that_fails_does_not_freeze_the_state(monkeypatch):
    def unreadable(*_, **__):
        raise OSError("the index cannot be read")

    monkeypatch.setattr("llmtui.rag.repository.Repository.search", unreadable)
    async with open_app() as ui:
        await ui.press("4", "b", "slash", "a", "enter")
        await ui.sees("✓ FRESH", "the index cannot be read")
        Path("lib.py").write_text("")
        await ui.sees("✗ STALE")


async def test_the_stale_file_of_another_index_is_named_on_a_small_screen(project):
    llmc_database(project, {name: Path(name).read_bytes() for name in ("lib.py", "main.py")})
    async with open_app() as ui:
        await ui.press("4")
        await ui.sees("llmc    ✓ FRESH")
        Path("main.py").write_text("")
        await ui.sees("llmc    ✗ STALE    changed main.py")
        await ui.press("M")
        await ui.until(lambda: ui.table.current and ui.table.current["key"] == ("llmc", "main.py"))


async def test_an_answer_is_narrowed_and_paged():
    Path("many.py").write_text("thing.helper()\n" * 1200)
    async with open_app(size=(130, 36)) as ui:
        await ui.press("4", "at", *"helper", "enter")
        await ui.sees("1-1,000 of 1,202")
        await ui.press("greater_than_sign", "greater_than_sign")
        await ui.sees("1,001-1,202 of 1,202")
        await ui.press("slash", *"helper path:lib.py kind:call", "enter")
        await ui.sees("· 1 item", "lib.py:6")
