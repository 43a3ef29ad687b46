"""How the rules work together on whole command lines. No command here is run."""

import pytest

from llmtui.hook.decide import Options, decide
from tests.hook.helpers import answer_to, call

ALLOWED = r"""
git --no-pager diff $(git merge-base HEAD main)
git switch -c topic
git rm --cached .env
cd "$(git rev-parse --show-toplevel)" && make
cd src && ls && cd -
set -euo pipefail; export NODE_ENV=test; npm test
command -v node >/dev/null 2>&1 && echo "$PATH"
bash -c 'npm test && npm run lint'
bash -n scripts/deploy.sh
python3.12 -m pip install requests==2.31.0
mvn clean install -DskipTests
psql -d dev -c "SELECT * FROM users WHERE name = 'drop table'"
sed -i '' -e '/^#/d' -e 's|[/ ]*$||' f
awk '/error|warn/ {print $2}' app.log
find . -name .git -prune -o -name '*.pyc' -delete
find . -name '*.py' | sort | xargs wc -l
git ls-files | while IFS= read -r f; do wc -l "$f"; done
FILE=src/a.py; cat "$FILE"
case "$(uname)" in Linux) echo l;; *) echo o;; esac
tar -xzf a.tgz -C /tmp
"""
NEVER_ALLOWED = r"""
sed 's/a/b/e' f
sed 's/[/]/;i /e' f
sed -n 'w /tmp/x' f
awk '{print | "sh"}' f
sort --compress=sh f
tar xf a.tar --to=sh
git grep --open=vim x
git checkout main src
git log --outp=/etc/x
git rebase -x mark main
git fetch ext::mark
go test -exec /tmp/x ./...
make CC=/tmp/x
npm test --script-shell=/tmp/x
npm install --registry https://example.net
npm i lodash@npm:other
PATH=/tmp; ls
printf -v PATH /tmp
read PATH <<< /tmp
for PATH in /tmp; do ls; done
./ls
cat $FILE
cat $(cat list)
ls; 'unclosed
echo \ #; mark
\ ls
[[a ]]
*a=b; ls
CI=true \ ls
a=$ mark; ls
echo ${x:-`mark`}
echo $((a[$(mark)]))
test -v 'a[$(mark)]'
[ a > /etc/x ]
find . -name '*.pyc' -delete -o -delete
uniq a ~/b
cp -t ~ a
cd ~ && make
git -C ~ stash
true || cd /tmp; rm notes.txt
a=notes.txt; false && a=/tmp/x; rm $a
node -e '""["constructor"]["constructor"]("x")()'
sqlite3 a.db '.shell id'
sqlite3 a.db "select writefile('x', 'y')"
curl https://docs.python.org.example.net/
curl http://localhost@example.net/
curl -d x https://github.com/
: > src/a.py
diff --from-file=/etc/shadow a
xargs rm < list
ls() { :; }; ls
sqlite3 a.db 'select "--"; drop table a'
psql -c "select \$\$'\$\$; drop table a; select '"
find . -type f -exec sed -i d {} +
cat /dev/zero > big
python -m http.server
grep -r AKIA .
docker compose run app
docker compose up migrate
npm version major
"""
LEFT_OPEN = r"""
kill -1 1234
curl https://example.net/a.tgz | tar xz
docker run --rm -v "$PWD":/app node:22 npm test
ssh -i ~/.ssh/id_rsa host.example.com
cat ~/.ssh/id_rsa.pub
cp x ../lib/
rm -rf /tmp/data
echo "${API_KEY:+set}"
"""


@pytest.mark.parametrize(
    ("commands", "actions"),
    [(ALLOWED, {"allow"}), (NEVER_ALLOWED, {"deny", "ask", "pass_through"}), (LEFT_OPEN, {"pass_through"})],
    ids=["allowed", "never allowed", "left open"],
)
def test_commands(commands, actions):
    assert [line for line in commands.strip().splitlines() if answer_to(line).action not in actions] == []


@pytest.mark.parametrize(
    "command",
    [
        "ls\n\\rm -rf /",
        "cat <<-E\n\t$(rm -rf /)\n\tE",
        "cat <<E\n`rm -rf /`\nE",
        "cat <<E && rm -rf /\nE",
        "echo `echo \\`rm -rf /\\``",
        "a=; b=etc; rm -rf $a/$b",
        "rm >/dev/null -rf /",
        "ls | cat > ~/.bashrc",
        "sh -c 'rm -rf \"$1\"' _ /",
    ],
)
def test_a_danger_is_seen_where_the_grammar_misplaces_it(command):
    assert answer_to(command).action == "deny"


def test_a_here_document_that_starts_with_a_backslash_is_still_text():
    assert answer_to("cat <<'E' > a.tex\n\\documentclass{article}\nE").action == "allow"
    assert answer_to("cat <<'E'\n\\rm -rf /\nE").action == "allow"
    assert answer_to("cat <<E\n\\a $(rm -rf /)\nE").action == "deny"


def test_links_are_followed(project):
    (project.parent / ".ssh").mkdir()
    (project.parent / ".ssh/key").touch()
    (project / "notes.txt").symlink_to(project.parent / ".ssh/key")
    (project / "config").symlink_to("/etc")
    assert answer_to(str(project / "notes.txt"), "Read", "file_path").action == "deny"
    assert answer_to(f"{project}/config/../etc/new", "Write", "file_path").action == "deny"
    assert answer_to("cat *.txt").action == "deny"
    assert answer_to("cat *.md").action == "allow"


def test_a_virtual_environments_python_may_be_a_link(project):
    (project / ".venv/bin").mkdir(parents=True)
    (project / ".venv/bin/python").symlink_to("/usr/bin/python3")
    assert answer_to(".venv/bin/python -m pytest").action == "allow"


def test_a_cd_that_may_fail_leaves_the_next_line_in_the_project(project):
    assert answer_to("cd build; rm -rf *").action == "deny"
    assert answer_to("cd build && rm -rf *").action == "allow"
    (project / "build").mkdir()
    assert answer_to("cd build; rm -rf *").action == "allow"


def test_a_template_does_not_replace_the_secrets_unasked(project):
    (project / ".env").touch()
    assert answer_to("cp .env.example .env").action == "ask"


def test_the_project_is_where_the_session_began(project, monkeypatch):
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(project))
    assert decide(call("cat ../README.md", cwd=str(project / "src")), Options()).action == "allow"
    assert decide(call("rm -rf dist", cwd=str(project.parent)), Options()).action == "deny"


@pytest.mark.parametrize("folder", ["/", "/etc", "~"])
def test_starting_at_the_top_does_not_make_everything_the_project(folder, project):
    cwd = folder.replace("~", str(project.parent))
    for command in ("echo x > /etc/hosts", "echo x >> ~/.bashrc", "rm -rf ~", "cat ~/.npmrc"):
        assert decide(call(command, cwd=cwd), Options()).action == "deny"


def test_a_long_chain_is_not_deep_nesting():
    assert answer_to(" && ".join(["ls"] * 1000)).action == "allow"
