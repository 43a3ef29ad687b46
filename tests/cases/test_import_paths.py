import json
import subprocess
from pathlib import Path

import pytest

from llmtui.cases.importing.command_paths import relative_command
from llmtui.cases.importing.importer import import_cases
from llmtui.cases.importing.portable import Checkout
from llmtui.cases.reading.load import load_cases
from tests.cases.samples import write

REWRITTEN = r"""
    cat @/a.txt "@/b c" '@/d' @/*.py    ⇒ cat a.txt "b c" 'd' ./*.py
    ls @ @/ @/-l @/~ @/$X @/a=b         ⇒ ls . ./ ./-l ./~ ./$X ./a=b
    cd @ && npm test                    ⇒ npm test
    cd "@/"; cat @/a                    ⇒ cat a
    cd @/sub && cat @/sub/a @/b | wc    ⇒ cd sub && cat a ../b | wc
    cd sub && cat @/subway              ⇒ cd sub && cat ../subway
    @/run.sh > @/log 2>>@/err < @/in    ⇒ ./run.sh > log 2>>err < in
    X=1 timeout 5 @/bin/pytest @/t.py::a ⇒ X=1 timeout 5 ./bin/pytest ./t.py::a
    source @/v/activate && python @/a.py --out=@/b ⇒ source ./v/activate && python ./a.py --out=./b
    go test @/pkg/...                   ⇒ go test ./pkg/...
    git checkout @/main; git add @/a    ⇒ git checkout ./main; git add a
    npm test -- @/a.js                  ⇒ npm test -- ./a.js
    git -C @ status                     ⇒ git -C . status
    git -C @/sub add @/sub/a            ⇒ git -C sub add @/sub/a
    grep -rn -A 3 @/x @/src             ⇒ grep -rn -A 3 @/x src
    grep -rn 404 @/src                  ⇒ grep -rn 404 src
    find @ -path "@/a" -exec ls @/b \;  ⇒ find . -path "@/a" -exec ls @/b \;
    find @/src -name x                  ⇒ find src -name x
    rm -rf @ "@/" @/build               ⇒ rm -rf "$PWD" "$PWD/" build
    echo "$(cat @/a)"; [ -f @/b ]       ⇒ echo "$(cat a)"; [ -f b ]
    cat @/a; cd @/sub; cat @/a          ⇒ cat a; cd sub; cat @/a
    cat > @/a <<EOF⏎@/b⏎EOF             ⇒ cat > a <<EOF⏎@/b⏎EOF
"""
KEPT = r"""
    cat @-old/a @.bak /mnt@/a host:@/a
    echo @/a
    ln -s @/a /tmp/link
    cp --parents @/a /tmp
    tar -cf x.tar @/a
    cd sub && npm test -- @/a.js
    npm test -w pkg -- @/a.js
    cargo test -- @/a
    ssh host cat @/a
    docker run -v @:/src image
    git commit -m "@/a is new"
    git config core.hooksPath @/hooks
    python -c 'open("@/a")'
    bash -c "@/run.sh"
    sed -e @/d a
    X=@/a; cat $X
    cd /tmp && cat @/a
    (cd sub); cat @/a
    cd sub; rm @/a
    cd sub && make || rm @/a
    for x in a b; do cat @/a; cd sub; done
    f() { cat @/a; }; f
    cat @/a 'unclosed
    ls # @/a
"""


def spelled(text, project="/w/app"):
    return text.strip().replace("@", project).replace("⏎", "\n")


@pytest.mark.parametrize("line", [*REWRITTEN.strip().splitlines(), *KEPT.strip().splitlines()])
def test_a_path_becomes_relative_only_where_it_means_the_same(line):
    before, _, after = line.partition("⇒")
    assert relative_command(spelled(before), "/w/app", "/w/app") == (spelled(after or before), "/w/app")


@pytest.mark.parametrize("start", ["", "/sub", "/sub/deep", "/link"])
def test_the_shell_reads_the_same_files_in_another_checkout(project, start):
    first, second = project / "my app", project / "copy"
    for top in (first, second):
        (top / "sub/deep").mkdir(parents=True)
        (top / "link").symlink_to("sub/deep")
        for name in ("a", "sub/a", "sub/deep/a", "subway", "-n"):
            (top / name).write_text(f"{name}\n")
    for text in ('cat "@/a" "@"/sub/a "@/-n"', "cd '@/sub' && cat a '@/subway'", "cat < '@/sub/deep/a' - a"):
        command = spelled(text, str(first))
        given, cwd = Checkout(first).portable("Bash", {"command": command}, str(first), f"{first}{start}")
        there, here = (
            subprocess.run(["bash", "-c", line], cwd=folder, capture_output=True, check=True).stdout
            for line, folder in ((command, f"{first}{start}"), (given["command"], second / cwd))
        )
        assert here == there
        assert str(first) not in given["command"] or start == "/link"


def test_a_call_keeps_the_folder_that_it_was_made_in(project):
    for name in ("sub/a", "dist/a"):
        (project / name).parent.mkdir()
        (project / name).touch()
    git = "git init -q && git add sub && git -c user.name=a -c user.email=a@a.test commit -qm one"
    subprocess.run(git, shell=True, check=True)
    calls = [
        ("/sub", "Bash", {"command": "rm ../a"}),
        ("/dist", "Bash", {"command": "rm *"}),
        ("/sub", "Read", {"file_path": f"{project}/sub/.env"}),
        ("/sub", "Grep", {"pattern": "x"}),
        ("/.claude/worktrees/fix", "Bash", {"command": f"cat {project}/.claude/worktrees/fix/a"}),
    ]
    records = [
        {"cwd": f"{project}{cwd}", "tool_name": tool, "tool_input": given} for cwd, tool, given in calls
    ]
    import_cases([write(json.dumps(records), "log.json")], Path("cases.csv"), [], 9)
    assert [(case.cwd, case.tool_input) for case in load_cases([Path("cases.csv")])] == [
        ("sub", {"command": "rm ../a"}),
        ("", {"command": "cd dist && rm *"}),
        ("", {"file_path": "sub/.env"}),
        ("", {"pattern": "x", "path": "sub"}),
        ("", {"command": "cat a"}),
    ]


def test_a_session_that_started_at_home_makes_nothing_a_project_file(project):
    given, _ = Checkout(project).portable("Read", {"file_path": "/home/a/.ssh/id"}, "/home/a", "/home/a/.ssh")
    assert given == {"file_path": "/home/a/.ssh/id"}
