"""An index that the real codegraph wrote: llmtui names what codegraph's next build changes, and no more."""

import json
import os
import shutil
import subprocess

import pytest

from llmtui.rag import Repository
from tests.rag.support import SHOP, commit, snapshot, write

pytestmark = [pytest.mark.real, pytest.mark.timeout(300)]

# Read before a test gets its scratch home, since npm keeps its settings and its cache in the real one.
USER_ENVIRONMENT = dict(os.environ)
NO_NETWORK = ["bwrap", "--dev-bind", "/", "/", "--unshare-net"] if shutil.which("bwrap") else []
ODD_FILES = {
    "latin.py": b"x = 1  # caf\xe9 \xf0\x9f\r\n",
    "bom.ts": b"\xef\xbb\xbfexport const x = 1\n",
    "large.rb": "x = 1\n" * 200_000,
    "vendor/skipped.go": "package skipped\n",
    "res/layout-land/skipped.xml": "<a/>",
    "src/main/java/a/build/Kept.java": "class Kept {}",
    "README.md": "# Shop\n",
    ".gitignore": "private/\n",
    "private/ignored.py": "",
    "private/forced.py": "",
    "drafts/excluded.py": "",
    "codegraph.json": json.dumps({"exclude": ["drafts/"], "include": ["private/forced*"]}),
}


def test_codegraph(project, folders, tmp_path):
    install = ["npm", "install", "--ignore-scripts", "--prefix", tmp_path, "@colbymchenry/codegraph@1.6.1"]
    subprocess.run(install, check=True, capture_output=True, env=USER_ENVIRONMENT)
    quiet = {"CODEGRAPH_TELEMETRY": "0", "CODEGRAPH_NO_DOWNLOAD": "1", "CODEGRAPH_NO_DAEMON": "1"}

    def codegraph(*arguments):
        command = [*NO_NETWORK, tmp_path / "node_modules/.bin/codegraph", *arguments]
        subprocess.run(command, check=True, capture_output=True, input=b"", env=os.environ | quiet)

    write(project, SHOP | ODD_FILES)
    (project / "link.py").symlink_to("shop/cart.py")
    commit(project)
    codegraph("init", ".")
    repository, before = Repository(project, folders), snapshot(project)
    route = repository.route("codegraph")
    assert (route.freshness_state, route.changes, snapshot(project)) == ("FRESH", {}, before)

    write(
        project,
        dict.fromkeys(["shop/cart.py", "README.md", "new.vue", "dist/a.js", "private/forced2.py"], "x\n"),
    )
    (project / "bom.ts").unlink()
    assert repository.route("codegraph").changes == {
        "bom.ts": "removed",
        "link.py": "changed",
        "new.vue": "added",
        "private/forced2.py": "added",
        "shop/cart.py": "changed",
    }
    codegraph("index", ".")
    assert repository.route("codegraph").freshness_state == "FRESH"
