import os
from pathlib import Path

import pytest

from llmtui.cases.model import Case
from llmtui.runs.archive import Archive
from llmtui.runs.planning.file_watch import FileWatch
from llmtui.runs.planning.hook_files import HookFiles
from llmtui.runs.planning.options import RunOptions
from llmtui.runs.planning.plan import plan_runs

LAYOUTS = {
    "python3 hooks/guard.py": {
        "hooks/guard.py": "import os, rules as r\nfrom lib.paths import (\n  x,\n  deep)\n# import unused",
        "hooks/rules.py": "def broken(:\n    json.load(open(HERE / 'deny.json'))\nKEPT = ['main.py']",
        "hooks/deny.json": "[]",
        "hooks/lib/__init__.py": "",
        "hooks/lib/paths/__init__.py": "from ..text import a\nfrom . import sibling",
        "hooks/lib/paths/sibling.py": "",
        "hooks/lib/paths/deep.py": "",
        "hooks/lib/text.py": "",
    },
    'uv run "$CLAUDE_PROJECT_DIR"/my\\ hooks/a.py': {
        "my hooks/a.py": 'sys.path.insert(0, str(ROOT / "shared" / "py"))\nimport policy',
        "shared/py/policy.py": 'for path in (HERE / "checks").glob("*.py"): load(path)',
        "shared/py/checks/one.py": "",
    },
    "python3 -m guard": {
        "src/guard/__init__.py": "",
        "src/guard/__main__.py": "from guard import x",
        "src/guard/x.py": "",
    },
    "node hooks/a.mjs": {
        "hooks/a.mjs": "import {a} from './b.js'\nconst c = require(\"../lib\")\n"
        "await import(`./d`)\nimport 'dep'",
        "hooks/b.ts": "export * from './e'",
        "hooks/d.json": "{}",
        "hooks/e.cjs": "",
        "lib/index.js": "",
    },
    "bash hooks/a.sh": {
        "hooks/a.sh": '. "$(dirname "$0")/lib/common"\nsource "${ROOT}/tools/b.sh" || exit\n'
        "echo >> calls.log\n"
        'for f in "$DIR"/rules.d/*.sh; do . "$f"; done\npython3 "$DIR/judge.py"',
        "hooks/lib/common": "",
        "hooks/rules.d/1.sh": "",
        "hooks/judge.py": "",
        "tools/b.sh": "source hooks/a.sh",
    },
}
NOT_LOADED = (
    "hooks/unused.py",
    "package.json",
    "calls.log",
    "node_modules/dep/index.js",
    "main.py",
    ".venv/bin/os.py",
)


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


@pytest.mark.parametrize("command", LAYOUTS)
def test_the_files_that_a_hook_loads_are_found_and_no_others(command, project):
    write(LAYOUTS[command] | dict.fromkeys(NOT_LOADED, ""))
    files = HookFiles(project)
    files.add_command(command, {})
    assert {os.path.relpath(path) for path in files.found} == set(LAYOUTS[command])


def test_a_watch_sees_a_module_that_comes_later_and_ignores_what_the_hook_writes(project, store):
    write({"guard.py": "import rules\nopen('state.json', 'w')", "state.json": ""})
    options, case = RunOptions(hook=("python3 guard.py",)), Case("1", "Bash", "command", "ls")
    watch = FileWatch()
    watch.follow(plan_runs(options, Archive(store), project, only=[case]), [])
    write({"notes.py": ""})
    assert watch.take_changes() == []
    write({"rules.py": "import more", "more.py": ""})
    assert watch.take_changes() == [project / "rules.py", project / "more.py"]
    for text, changes in (("1", [project / "state.json"]), ("22", [])):
        write({"state.json": text})
        watch.run_ended()
        assert watch.take_changes() == changes
