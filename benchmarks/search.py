"""How often search has a right file among its first five items, and the size of an MCP answer in tokens.

The questions in questions/ are model-written, and their right files were fixed before any run. The weights
for plain words were tuned on the sets named `-tuning` alone. The peer is FTS5's own BM25 over whole files,
with names split into words, Porter stems, the question's words joined by OR, and the scores of tests halved.
Tokens are those of o200k_base, counted with js-tiktoken, which ships the vocabulary. ripgrep searches the
Python files, and its output is cut to as many lines as there are items.
"""

import json
import shutil
import sqlite3
import subprocess
import tarfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from benchmarks.harness import WORK, heading, row, scratch
from benchmarks.rag import DJANGO, DOWNLOADS
from llmtui.core.folders import Folders
from llmtui.rag import Repository
from llmtui.rag.fulltext.standing import is_aside
from llmtui.rag.fulltext.terms import terms_of
from llmtui.rag.mcp.text import text_of


class Project(NamedTuple):
    archive: str
    """A glob for the file that `fetch` downloads."""
    fetch: list[str]
    top: str
    targets: dict[str, float | None]
    """Each set of questions, with the share that must have a right file among the first five."""


PROJECTS = [
    Project(
        DJANGO.archive,
        DJANGO.fetch,
        "*",
        {"django-tuning": None, "django": 25 / 30, "django-names": 19 / 20},
    ),
    Project("webpack-5.99.0.tgz", ["npm", "pack", "webpack@5.99.0"], "*", {"webpack-tuning": None}),
    Project("mongodb-6.15.0.tgz", ["npm", "pack", "mongodb@6.15.0"], "*", {"mongodb": 25 / 30}),
    Project(
        "golang-github-gin-gonic-gin-dev_1.8.1*.deb",
        ["apt-get", "download", "golang-github-gin-gonic-gin-dev=1.8.1-1"],
        "usr/share/gocode/src/github.com/gin-gonic/gin",
        {"gin": 25 / 30},
    ),
]
SYMBOLS = """
    get_object_or_404 reverse QuerySet.filter cached_property Paginator mark_safe slugify JsonResponse
    make_password get_random_string
"""
_COUNT_TOKENS = """
    const tokens = require("js-tiktoken").getEncoding("o200k_base");
    const texts = JSON.parse(require("fs").readFileSync(0, "utf8"));
    console.log(JSON.stringify(texts.map(text => tokens.encode(text).length)));
"""


def main() -> None:
    DOWNLOADS.mkdir(parents=True, exist_ok=True)
    subprocess.run(
        ["npm", "install", "--prefix", WORK / "tokens", "js-tiktoken@1.0.21"], check=True, capture_output=True
    )
    heading("Search: a right file first, and among the first five")
    for project in PROJECTS:
        if not any(DOWNLOADS.glob(project.archive)) and not fetched(project):
            row(", ".join(project.targets), f"not measured: `{' '.join(project.fetch)}` failed")
        for archive in DOWNLOADS.glob(project.archive):
            with scratch() as folder:
                repository = Repository(unpack(archive, folder, project.top), Folders.locate())
                repository.build()
                questions(repository, project)
                if project is PROJECTS[0]:
                    tokens(repository)


def fetched(project: Project) -> bool:
    command = project.fetch
    return (
        bool(shutil.which(command[0]))
        and not subprocess.run(command, cwd=DOWNLOADS, capture_output=True).returncode
    )


def unpack(archive: Path, folder: Path, top: str) -> Path:
    if archive.suffix == ".deb":
        subprocess.run(["dpkg-deb", "--extract", archive, folder], check=True)
    else:
        with tarfile.open(archive) as opened:
            opened.extractall(folder, filter="data")
    [root] = folder.glob(top)
    return root


def questions(repository: Repository, project: Project) -> None:
    peer = plain_bm25(repository)
    for name, target in project.targets.items():
        lines = Path(__file__).with_name("questions").joinpath(f"{name}.tsv").read_text().splitlines()
        asked = [(question, set(files.split())) for question, files in (line.split("\t") for line in lines)]
        first, five = hits(asked, lambda text: [item.file for item in repository.search(text, limit=5).items])
        measured = "{} and {} of {}; plain BM25 {} and {}".format(first, five, len(asked), *hits(asked, peer))
        if target is None:
            row(name, measured)
        else:
            row(name, measured, f"{target:.0%} in the first five", five / len(asked) >= target)


def hits(asked: list[tuple[str, set[str]]], search: Callable[[str], list[str]]) -> tuple[int, int]:
    answers = [(search(question), right) for question, right in asked]
    first, five = (sum(not right.isdisjoint(files[:top]) for files, right in answers) for top in (1, 5))
    return first, five


def plain_bm25(repository: Repository) -> Callable[[str], list[str]]:
    database = sqlite3.connect(":memory:")
    database.execute(
        "CREATE VIRTUAL TABLE files USING fts5(path UNINDEXED, weight UNINDEXED, terms, tokenize=porter)"
    )
    for path in repository.index_file.load().entries:
        terms = " ".join(terms_of(f"{path} {(repository.root / path).read_text(errors='replace')}"))
        database.execute("INSERT INTO files VALUES (?, ?, ?)", (path, 0.5 if is_aside(path) else 1, terms))
    query = "SELECT path FROM files WHERE files MATCH ? ORDER BY bm25(files) * weight LIMIT 5"
    return lambda text: [path for (path,) in database.execute(query, (" OR ".join(terms_of(text)),))]


def tokens(repository: Repository) -> None:
    texts = []
    for symbol in SYMBOLS.split():
        answer = repository.where_used(symbol)
        command = [
            "rg",
            "--line-number",
            "--word-regexp",
            "--sort=path",
            "--type=py",
            symbol.rpartition(".")[2],
        ]
        lines = subprocess.check_output(command, cwd=repository.root, stdin=subprocess.DEVNULL, text=True)
        texts += [text_of(answer), "\n".join(lines.splitlines()[: len(answer.items)])]
    counted = subprocess.check_output(
        ["node", "-e", _COUNT_TOKENS], cwd=WORK / "tokens", input=json.dumps(texts), text=True
    )
    ours, theirs = json.loads(counted)[::2], json.loads(counted)[1::2]
    ratio, worst = sum(ours) / sum(theirs), max(a / b for a, b in zip(ours, theirs, strict=True))
    measured = f"{sum(ours):,}, {ratio:.2f}x ripgrep ({sum(theirs):,}); the worst query {worst:.2f}x"
    row("Tokens in the MCP text of ten where-used answers on Django", measured, "1.1x ripgrep", ratio <= 1.1)


if __name__ == "__main__":
    main()
