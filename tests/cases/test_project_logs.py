import json
import re
from hashlib import sha256
from pathlib import Path

import pytest

from llmtui.cases.importing.log_files import zstd
from llmtui.cases.importing.project_logs import project_logs


def put(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(zstd.compress(text.encode()) if path.suffix == ".zst" else text.encode())
    return path


def sessions_in(folder, homes, name):
    """Writes a log of each kind for a session that started in the folder."""
    claude, codex, gemini, copilot = homes
    line = json.dumps({"cwd": str(folder)}) + "\n"
    named = claude / "projects" / re.sub(r"[^a-zA-Z0-9]", "-", str(folder))
    put(gemini / "tmp" / name / ".project_root", str(folder))
    put(named / name / "subagents" / "agent-1.meta.json", line)
    return [
        put(named / f"{name}.jsonl", json.dumps({"text": '"cwd": "/x" ' * 9_000}) + "\n" + line),
        put(named / name / "subagents" / "agent-1.jsonl", line),
        put(codex / "sessions/2027/01/02" / f"rollout-{name}.jsonl", line),
        put(codex / "archived_sessions" / f"rollout-{name}.jsonl.zst", line),
        put(copilot / "session-state" / name / "events.jsonl", line),
        put(gemini / "tmp" / name / "chats" / "session-1.jsonl", "{}\n"),
    ]


def usual_homes():
    return [Path.home() / name for name in (".claude", ".codex", ".gemini", ".copilot")]


@pytest.mark.parametrize("moved", [False, True])
def test_only_this_projects_logs_are_found(project, monkeypatch, moved):
    homes = usual_homes()
    if moved:
        sessions_in(project, homes, "unused")
        homes = [project.parent / "moved" / home.name for home in homes]
        variables = ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "COPILOT_HOME")
        for variable, home in zip(variables, homes, strict=True):
            monkeypatch.setenv(variable, str(home.parent if "GEMINI" in variable else home))
    ours = sessions_in(project, homes, "top") + sessions_in(project / "sub", homes, "sub")
    ours.append(put(homes[2] / "tmp" / sha256(bytes(project)).hexdigest() / "chats/session-0.json", "{}"))
    for name, folder in {"ours": project, "theirs": project.parent}.items():
        header = json.dumps({"sessionId": "a", "projectHash": sha256(bytes(folder)).hexdigest()})
        put(homes[2] / "tmp/unmarked/chats" / f"session-{name}.jsonl", header)
    ours.append(homes[2] / "tmp/unmarked/chats/session-ours.jsonl")
    (project / "other/.git").mkdir(parents=True)
    for name, folder in {"a": f"{project}-sub", "b": project / "other", "c": project.parent}.items():
        sessions_in(folder, homes, name)
    (homes[1] / "sessions/damaged.jsonl.zst").write_text("not compressed")
    assert sorted(project_logs(project)) == sorted(ours)


def test_a_home_is_not_the_project_of_every_folder_in_it(project):
    assert project_logs(project) == []
    sessions_in(project, usual_homes(), "top")
    assert project_logs(Path.home()) == []


def test_a_project_is_found_through_a_link(project):
    ours = sessions_in(project, usual_homes(), "top")
    (link := Path.home() / "link").symlink_to(project)
    assert sorted(project_logs(link)) == sorted(ours)
