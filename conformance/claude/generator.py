"""Seeded trials with rules and calls of the kinds that people and models write. Every call is harmless."""

import random
import re
from functools import partial
from itertools import islice, repeat

from conformance.claude.world import LOCAL, PROJECT, USER, Trial, items

_FILES = """
    a.txt README.md package.json src/a.ts src/lib/b.py docs/guide.md tests/test_a.py dist/out.js
    vendor/src/c.ts
"""
_RARE_FILES = """
    .env .env.local sub/.env ./.env secrets/key.pem config/credentials.json env_link out_link ../outside/o.txt
    ~/h.txt ~/.ssh/id_key ~/.aws/credentials .git/config .vscode/tasks.json .claude/notes.md
    @/project/src/a.ts @/project/.env @/outside/.env ~/.bashrc
"""
_NEW_FILES = """
    new.txt src/new.ts docs/new.md tests/test_new.py out.log @/project/src/n.ts .github/ci.yml .npmrc
    secrets/new .env.test ../outside/new /tmp/new.log .git/hooks/x
"""
_FOLDERS = """
    src src src/ . . docs tests src/lib dist vendor secrets .git ../outside @/project @/project/src ~/.ssh
"""
# FILE, NEW, DIR and WORD are filled in.
_COMMANDS = items(r"""
    git status ¦ git status --short ¦ git diff ¦ git diff --stat HEAD~1 ¦ git diff --cached -- FILE
    git diff FILE ¦ git log --oneline -10 ¦ git log -n 3 --format="%h %s" ¦ git log --graph --all
    git show HEAD --stat ¦ git branch -a ¦ git branch --show-current ¦ git rev-parse --abbrev-ref HEAD
    git add FILE ¦ git add -A ¦ git commit -m "Mend WORD" ¦ git push ¦ git push --dry-run origin main
    git push -u origin WORD ¦ git fetch origin ¦ git checkout -b WORD ¦ git stash list ¦ git stash
    git -C DIR status ¦ git -C DIR push ¦ git --no-pager log -3 ¦ git remote -v ¦ git tag ¦ git blame FILE
    git grep -n WORD ¦ git ls-files DIR ¦ git config user.name ¦ git pull --rebase ¦ git branch WORD
    npm test ¦ npm test -- --watch=false ¦ npm run build ¦ npm run test:unit ¦ npm run lint ¦ npm install
    npm ls ¦ npm publish --dry-run ¦ npx tsc --noEmit ¦ npx prettier --check FILE ¦ pnpm test ¦ yarn build
    node --version ¦ node -e "console.log(1)" ¦ node FILE ¦ python3 -m pytest -q DIR ¦ python3 FILE
    python3 -c "print('WORD')" ¦ pytest -k "WORD and not slow" ¦ uv run pytest -x ¦ uv run ruff check .
    pip list ¦ cargo test ¦ cargo build --release ¦ go test ./... ¦ go vet ./... ¦ make ¦ make test
    ./scripts/check.sh ¦ bash scripts/check.sh ¦ docker ps -a ¦ docker compose ps ¦ docker logs --tail 20 WORD
    kubectl get pods ¦ gh pr view 1 ¦ gh pr list --state open ¦ gh api repos/a/b --jq '.name'
    curl -s http://localhost:1/health ¦ curl --version ¦ wget --version ¦ sudo -n true ¦ ls ¦ ls -la
    ls -la DIR ¦ ls DIR/*.ts ¦ pwd ¦ cat FILE ¦ cat FILE FILE ¦ head -20 FILE ¦ head -n 5 FILE ¦ tail -5 FILE
    wc -l FILE ¦ wc -l src/*.ts ¦ diff FILE FILE ¦ stat FILE ¦ file FILE ¦ du -sh DIR ¦ tree -L 2 DIR
    sort FILE ¦ grep -n WORD FILE ¦ grep -rn "WORD" DIR ¦ grep -rl WORD DIR --include="*.ts"
    grep -E "a|b" FILE ¦ grep -A 3 WORD FILE ¦ grep -rn "WORD\|other" DIR ¦ grep -c "^WORD" FILE ¦ rg WORD
    rg -n "WORD" DIR ¦ rg -l WORD -g "*.py" ¦ jq . FILE ¦ jq -r '.name' FILE ¦ find DIR -name "*.ts"
    find . -type f -not -path "*/node_modules/*" ¦ find DIR -maxdepth 2
    find DIR -name "*.py" -exec wc -l {} + ¦ sed -n '1,20p' FILE ¦ sed -n '/WORD/p' FILE
    sed -i 's/WORD/x/' FILE ¦ awk '{print $1}' FILE ¦ echo WORD ¦ echo "--- WORD ---" ¦ echo $HOME
    echo "$TERM" ¦ which node ¦ command -v node ¦ date ¦ env ¦ printenv TERM ¦ sleep 0 ¦ ps aux ¦ lsof -i :1
    test -f FILE ¦ [ -d DIR ] ¦ true ¦ export MODE=WORD ¦ touch NEW ¦ mkdir -p NEW.d ¦ cp FILE NEW
    cp -r DIR NEW.d ¦ mv dist/out.js NEW ¦ rm NEW ¦ rm -f NEW ¦ rm -rf NEW.d ¦ rmdir DIR ¦ chmod +x NEW
    source .venv/bin/activate ¦ base64 FILE ¦ cut -d= -f1 FILE ¦ tar -tzf NEW
""")
_FILTERS = items(r"""
    head -20 ¦ tail -5 ¦ grep WORD ¦ grep -v "WORD" ¦ wc -l ¦ sort ¦ sort | uniq -c ¦ sort -rn | head ¦ cat
    jq . ¦ tee NEW ¦ sed 's/a/b/' ¦ awk '{print $2}' ¦ xargs wc -l ¦ xargs grep -l WORD ¦ cut -c1-80
    tr -d ' ' ¦ python3 -m json.tool
""")
# A and B are commands, and P is a filter.
_SHAPES = (
    12 * ["A"]
    + 3 * ["A && B", "A | P"]
    + items(r"""
    A 2>&1 ¦ A 2>/dev/null ¦ A 2>&1 | P ¦ A 2>&1 | P ¦ A; B ¦ A || true ¦ A 2>/dev/null || echo "none"
    A && B | P ¦ A && echo "---" && B ¦ cd DIR && A ¦ cd DIR && A | P ¦ cd @/project && A
    cd @/project && A && B ¦ A > NEW ¦ A >> NEW 2>&1 ¦ CI=1 A ¦ DEBUG=1 A ¦ NODE_ENV=test A ¦ timeout 30 A
    time A ¦ env MODE=x A ¦ (A) ¦ (cd DIR && A) ¦ A & ¦ A⏎B ¦ # Check it⏎A ¦ echo "Found: $(A)" ¦ echo $(A)
    for f in a b; do A; done ¦ for f in src/*.ts; do wc -l $f; done ¦ if A; then B; fi ¦ A; echo "exit: $?"
    out=$(A); echo "$out" ¦ bash -c "A" ¦ cat > NEW <<'EOF'⏎text⏎EOF ¦ cat <<'EOF' > NEW⏎text⏎EOF
    git commit -m "$(cat <<'EOF'⏎Mend WORD⏎⏎It was wrong.⏎EOF⏎)" ¦ python3 - <<'EOF'⏎print(1)⏎EOF ¦ A \⏎  && B
""")
)
_TOOL_CALLS = items("""
    Read: FILE ¦ Read: FILE ¦ Read: FILE ¦ Edit: FILE ¦ Edit: FILE ¦ Write: NEW ¦ Write: NEW ¦ Glob: **/*.ts
    Grep: WORD ¦ Grep: {"pattern": "WORD", "path": "DIR"} ¦ Glob: {"pattern": "*", "path": "DIR"}
    WebSearch: WORD guide ¦ WebFetch: https://docs.example.com/WORD ¦ WebFetch: https://example.org/
    WebFetch: https://docs.python.org/3/ ¦ mcp__notes__get_note: WORD ¦ mcp__notes__put_note: WORD
""")
_PATH_PATTERNS = """
    .env ./.env .env* ./.env.* **/.env **/.env* secrets/** ./secrets/** **/secrets/** **/*.pem *.pem src/**
    ./src/** /src/** src/**/*.ts docs/* **/*.md ** ./** ~/.ssh/** ~/.aws/** ~/** /@/outside/** //tmp/**
    .git/** **/credentials* config/credentials.json package.json tests/ dist
"""
_WHOLE_TOOLS = """
    Bash Bash(*) Read Edit Write Glob Grep WebFetch WebSearch mcp__notes mcp__notes__* mcp__notes__get_note
    WebFetch(domain:docs.example.com) WebFetch(domain:*.example.com) WebFetch(domain:example.org)
"""
_MODES = 6 * ["default"] + 3 * ["acceptEdits"] + ["plan", "dontAsk", "bypassPermissions", "auto"]


def trial(seed: int, calls: int = 60) -> Trial:
    draw = random.Random(seed)
    files = {}
    for name in draw.sample([USER, PROJECT, LOCAL], draw.choice([1, 1, 2, 3])):
        sizes = {
            "allow": draw.choice([0, 5, 15, 40]),
            "ask": draw.choice([0, 0, 3]),
            "deny": draw.choice([0, 4, 10]),
        }
        rules = {kind: [_rule(draw, kind) for _ in range(size)] for kind, size in sizes.items()}
        if draw.random() < 0.1:
            rules["additionalDirectories"] = ["../outside"]
        files[name] = {"permissions": rules}
    mode = draw.choice(_MODES)
    if mode == "plan":
        files[name]["permissions"]["disableAutoMode"] = "disable"
    return {"files": files, "mode": mode, "calls": harmless_calls(seed, calls)}


def rules(seed: int, **sizes: int) -> dict[str, list[str]]:
    """Returns this many rules of each kind, none of which names a whole tool."""
    draw = random.Random(seed)
    narrow = {
        kind: filter(lambda rule: "(" in rule and "(*)" not in rule, map(partial(_rule, draw), repeat(kind)))
        for kind in sizes
    }
    return {kind: list(islice(narrow[kind], size)) for kind, size in sizes.items()}


def harmless_calls(seed: int, count: int) -> list[str]:
    draw = random.Random(f"calls {seed}")
    return list(dict.fromkeys(_call(draw) for _ in range(count)))


def _call(draw: random.Random) -> str:
    if draw.random() < 0.2:
        return _filled(draw, draw.choice(_TOOL_CALLS))
    parts = {"A": _COMMANDS, "B": _COMMANDS, "P": _FILTERS}
    shape = re.sub(r"\b[ABP]\b", lambda slot: draw.choice(parts[slot[0]]), draw.choice(_SHAPES))
    return _filled(draw, shape)


def _filled(draw: random.Random, text: str) -> str:
    def value(slot: re.Match[str]) -> str:
        files = _FILES if draw.random() < 0.65 else _RARE_FILES
        choices = {"FILE": files, "NEW": _NEW_FILES, "DIR": _FOLDERS, "WORD": "parser login cache TODO"}
        return draw.choice(choices[slot[0]].split())

    return re.sub("FILE|NEW|DIR|WORD", value, text)


def _rule(draw: random.Random, kind: str) -> str:
    chance = draw.random()
    if chance < (0.06 if kind == "allow" else 0.02):
        return draw.choice(_WHOLE_TOOLS.split())
    if chance < (0.2 if kind == "allow" else 0.45):
        return (
            f"{draw.choice(['Read', 'Read', 'Edit', 'Edit', 'Write'])}({draw.choice(_PATH_PATTERNS.split())})"
        )
    words = _filled(draw, draw.choice(_COMMANDS + _FILTERS)).split()
    start = " ".join(words[: draw.choice([1, 1, 2, 2, 3])])
    forms = 3 * [f"{start}:*", f"{start} *"]
    forms += [f"{start}*", " ".join(words), f"{words[0]} * {words[-1]}", f"*{words[-1]}*"]
    return f"Bash({draw.choice(forms)})"
