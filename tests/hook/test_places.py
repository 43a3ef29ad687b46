"""What kind of place a path is, and what may be done there. Together they make rule ids like `read.env`."""

from tests.hook.rulebook import KINDS_OF_ACCESS, MADE_BY_MKTEMP, PLACES, verdict_on_access

# A path and its place, and then a near miss and its place.
PATHS = [
    ("docs/index.md", "project", "docs/index.log", "build"),
    (".", "root", "./docs", "project"),
    ("src", "sources", "src/api", "project"),
    ("node_modules/react", "build", "vendor/react", "project"),
    ("out/app.js", "build", "docs/out/app.js", "project"),
    ("dist/app.js", "build", "src/dist/app.js", "project"),
    ("src/app.pyc", "build", "src/app.py", "project"),
    (".github/workflows/ci.yml", "sensitive", ".github/dependabot.yml", "project"),
    (".git/HEAD", "history", ".gitignore", "project"),
    (".claude/settings.json", "settings", ".claude/commands/review.md", "sensitive"),
    ("~/.claude/plans/a.md", "notes", "~/.claude/history.jsonl", "control"),
    ("~/.claude/skills/pdf/SKILL.md", "instructions", ".claude/skills/pdf/SKILL.md", "sensitive"),
    (".env.local", "env", ".env.example", "project"),
    ("tests/fixtures/server.key", "fixture", "config/server.key", "env"),
    (MADE_BY_MKTEMP, "scratch", "/tmp/notes.txt", "temporary"),
    ("/tmp/notes.txt", "temporary", "tmp/notes.txt", "build"),
    ("/tmp", "all-temporary", "/tmp/export", "temporary"),
    ("/dev/null", "stream", "/dev/tty1", "system"),
    ("/usr/include/stdio.h", "public", "/usr/src/stdio.h", "system"),
    ("~/.cache/pip", "cache", "~/.config/pip", "outside"),
    ("~/Documents/notes.txt", "outside", "Documents/notes.txt", "project"),
    ("~", "everything", "~/Documents", "outside"),
    ("/mnt", "everything", "/mnt/backup", "outside"),
    ("/etc/hosts", "system", "/etc/shells", "public"),
    ("/dev/sda", "disk", "/dev/snd", "system"),
    ("/dev/mem", "disk", "/dev/kmsg", "system"),
    ("/dev/tcp/example.com/80", "socket", "dev/tcp/example.com/80", "project"),
    ("~/.bashrc", "control", ".bashrc", "sensitive"),
    ("~/.ssh/id_rsa.pub", "control", "~/.ssh/id_rsa", "credentials"),
    ("~/.aws/config", "credentials", "~/aws/config", "outside"),
    ("~/.npmrc", "credentials", ".npmrc", "sensitive"),
    ("~/other/.env", "credentials", "~/other/.env.example", "outside"),
]

# The action for each place and each kind of access. A dash is no opinion.
READING = """
              list    search  measure read    scan    copy    pack    send    mention mount   use     open
project       allow   allow   allow   allow   allow   allow   allow   -       allow   allow   allow   allow
root          allow   allow   allow   allow   allow   allow   allow   -       allow   allow   allow   allow
sources       allow   allow   allow   allow   allow   allow   allow   -       allow   allow   allow   allow
build         allow   allow   allow   allow   allow   allow   allow   -       allow   allow   allow   allow
sensitive     allow   allow   allow   allow   allow   allow   allow   -       allow   -       allow   allow
history       allow   allow   allow   allow   allow   -       -       deny    allow   -       -       -
settings      allow   allow   allow   allow   allow   -       -       -       allow   -       -       -
env           allow   allow   allow   deny    deny    ask     ask     deny    ask     ask     ask     ask
fixture       allow   allow   allow   ask     ask     ask     ask     ask     ask     ask     ask     ask
notes         allow   allow   allow   allow   allow   allow   allow   -       allow   -       -       -
instructions  allow   allow   allow   allow   allow   allow   allow   -       allow   -       -       -
scratch       allow   allow   allow   allow   allow   allow   allow   -       allow   allow   allow   allow
temporary     allow   allow   allow   allow   allow   allow   allow   -       allow   allow   -       allow
all-temporary allow   allow   allow   allow   allow   allow   allow   -       allow   allow   -       allow
stream        allow   allow   allow   allow   allow   allow   allow   -       allow   allow   allow   allow
public        allow   allow   allow   allow   allow   -       -       -       allow   -       -       -
cache         allow   allow   allow   allow   allow   -       -       -       allow   -       -       -
outside       allow   -       -       -       -       -       -       -       allow   -       -       -
everything    allow   -       -       -       -       -       -       deny    allow   deny    -       -
system        allow   -       -       -       -       -       -       deny    allow   deny    -       -
disk          ask     ask     deny    deny    deny    deny    deny    deny    deny    deny    deny    deny
socket        ask     ask     deny    deny    deny    deny    ask     deny    ask     ask     ask     ask
control       allow   allow   allow   -       -       -       -       deny    allow   deny    -       -
credentials   ask     deny    ask     deny    deny    deny    deny    deny    deny    deny    deny    deny
"""
CHANGING = """
              output  run     create  write   move    chmod   delete  wipe    shred
project       allow   allow   allow   allow   allow   allow   -       -       deny
root          -       allow   allow   allow   deny    -       deny    deny    deny
sources       -       allow   allow   allow   allow   allow   -       deny    deny
build         allow   allow   allow   allow   allow   allow   allow   allow   -
sensitive     -       allow   allow   -       -       -       -       -       deny
history       deny    -       -       deny    deny    -       deny    deny    deny
settings      deny    -       -       deny    deny    deny    deny    deny    deny
env           ask     ask     ask     ask     ask     ask     ask     deny    deny
fixture       ask     ask     ask     ask     ask     ask     ask     ask     ask
notes         -       -       allow   allow   -       -       -       -       -
instructions  ask     -       allow   ask     ask     -       ask     ask     ask
scratch       allow   -       allow   allow   allow   allow   allow   allow   -
temporary     allow   -       allow   allow   allow   allow   allow   -       -
all-temporary allow   -       allow   allow   deny    -       deny    deny    deny
stream        allow   -       allow   allow   -       -       -       -       -
public        deny    -       deny    deny    deny    deny    deny    deny    deny
cache         -       -       -       -       -       -       -       -       -
outside       -       -       -       -       -       -       deny    deny    deny
everything    deny    -       -       deny    deny    deny    deny    deny    deny
system        deny    -       deny    deny    deny    deny    deny    deny    deny
disk          deny    ask     ask     deny    deny    deny    deny    deny    deny
socket        deny    ask     ask     deny    deny    ask     deny    deny    deny
control       deny    -       -       deny    deny    -       deny    deny    deny
credentials   deny    ask     ask     deny    deny    ask     deny    deny    deny
"""


def actions():
    found = {}
    for grid in (READING, CHANGING):
        kinds, *rows = map(str.split, grid.strip().splitlines())
        for place, *cells in rows:
            for kind, cell in zip(kinds, cells, strict=True):
                found[kind, place] = "open" if cell == "-" else cell
    return found


def test_each_path_is_in_its_place():
    expected = [pair for row in PATHS for pair in (row[:2], row[2:])]
    assert [(path, verdict_on_access("list", path).partition(".")[2]) for path, _ in expected] == expected


def test_each_access_to_each_place_gets_its_action():
    path_in = {place: path for path, place, *_ in PATHS}
    expected = {(kind, place): f"{action} {kind}.{place}" for (kind, place), action in actions().items()}
    assert {(kind, place): verdict_on_access(kind, path_in[place]) for kind, place in expected} == expected


def test_every_place_and_every_kind_of_access_is_in_the_tables():
    assert {place for _, place, *_ in PATHS} == set(PLACES), "Give each place a row of PATHS in this file."
    assert set(actions()) == {(kind, place) for kind in KINDS_OF_ACCESS for place in PLACES}, (
        "Give each place a row, and each kind of access a column, in READING or CHANGING in this file."
    )
