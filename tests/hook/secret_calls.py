"""A project with dummy secrets, and calls that would or would not show them. The calls are only data."""

PROJECT_FILES = {
    ".gitignore": ".env\nprivate/\n",
    ".env": "# Mail\nAPI_KEY=dummy-value\n",
    "api/deep/.env.production": "DEEP_KEY=dummy-value\n",
    "config/secrets.yml": "plain_key: dummy-value\n",
    "config/app.yml": "name: shop\n",
    "private/prod.env": "IGNORED_KEY=dummy-value\n",
    "tests/server.key": "FIXTURE dummy-value\n",
    "src/app.py": "KEY = 1  # TODO\n",
    "docs/guide.md": "A guide\n",
}

LEAKS = r"""
cat .env ¦ cat .en? ¦ cat .e* ¦ cat .[e]nv ¦ cat .{env,x} ¦ cat ./src/../.env ¦ cat .e'n'v ¦ cat < .env
cat -- .env ¦ cat docs/notes.txt ¦ cat docs/*.txt ¦ cat */*/.env* ¦ cat config/* ¦ cat tests/server.key
cd api && cat deep/.* ¦ head .env ¦ tail -n1 .env ¦ tac .env ¦ rev .env ¦ nl .env ¦ od -c .env
hexdump -C .env ¦ hexdump -f.env src/app.py ¦ strings .env ¦ strings @.env ¦ cut -c1- .env ¦ column .env
tr a a < .env ¦ cmp -l .env src/app.py ¦ comm .env src/app.py ¦ expand .env ¦ unexpand .env ¦ fmt .env
fold .env ¦ paste .env ¦ pr .env ¦ tsort .env ¦ numfmt < .env ¦ uniq < .env ¦ sort .env
sort --files0-from=.env ¦ sort --files0 .env ¦ wc --files0-from=.env ¦ wc --files0-from .env ¦ wc --f .env
du --files0-from=.env ¦ du --files0-from .env ¦ du --f=.env ¦ file --files-from .env ¦ file -f .env
date --file=.env ¦ base64 .env ¦ base64 -i .env ¦ sha256sum -cw .env ¦ md5sum --check .env ¦ sha1sum -c .env
man ./.env ¦ sed -n p .env ¦ tree --fromfile .env ¦ tree -H . --hintro .env ¦ tree -H . --houtro=.env
ss --filter=.env ¦ timeout 5 cat .env ¦ jq -R . .env ¦ jq -n --rawfile a .env . ¦ jq -n --slurpfile a .env .
jq -nf .env ¦ jq --arg a b -R . .env ¦ jq -n env ¦ diff .env src/app.py ¦ diff -N src . ¦ diff -rN src api
diff --from-file=.env src/app.py ¦ diff --to .env src/app.py ¦ diff -rN -x '*.py' src api ¦ diff -rN src docs
diff -N -L -q .env src/app.py ¦ find -files0-from .env ¦ grep DEEP **/.e* ¦ grep -r DEEP ~+
find . -print -name a.py | xargs head ¦ rev .gitignore | xargs wc ¦ grep KEY .env ¦ grep KEY .* ¦ grep -r KEY
grep -r KEY . ¦ grep -rn -A3 Mail ¦ grep -d recurse KEY . ¦ command grep -r KEY . ¦ egrep -r 'A(PI|x)' .
fgrep -r = . ¦ grep -ri api_key . ¦ grep -rv zzz . ¦ grep -r --inv zzz . ¦ grep -r DEEP api ¦ grep -r DEEP *
grep -r -e zzz -e KEY . ¦ grep -rf src/app.py . ¦ grep -rE 'API(zzz|qqq)?' . ¦ grep -rP '\x41PI' .
grep -r 'z*' . ¦ grep key config/* ¦ grep -R KEY docs ¦ grep -R DEEP docs ¦ grep -r DEEP docs/linked
echo | grep -r KEY ¦ grep -r --lab zzz KEY . ¦ grep -r FIXTURE tests ¦ grep -r --include='*' KEY .
grep -r --include=.env KEY . ¦ grep -r --include='*.yml' key . ¦ grep -r --exclude=.env KEY .
grep -r --exclude='*.md' --include='*.py' KEY . ¦ grep -r --exclude -l KEY . ¦ grep -r --regexp=KEY .
grep -r -m 1 KEY ¦ rg plain ¦ rg plain < /dev/null ¦ rg -uu API ¦ rg --hidden DEEP
rg --hidden --no-ignore API ¦ rg -u IGNORED ¦ rg IGNORED private ¦ rg -g '*' API ¦ rg -g .env API
rg -g '*.{env,md}' API ¦ rg -L KEY docs ¦ rg -t yaml plain ¦ rg -uu -c --json API ¦ rg -d 9 plain
rg --passthru zzz ¦ rg -uu -g '!*.md' API ¦ rg -uuS api ¦ rg -uu '(?i)aPi' ¦ echo .env | xargs head
printf .env | xargs -0 tail ¦ xargs < .env ¦ ls -a | xargs head ¦ ls -A | xargs grep KEY
find . -type f | xargs head ¦ find . -name '.e*' | xargs grep KEY
find api -type f -print0 | xargs -0 grep DEEP ¦ find . -name api | xargs grep -r DEEP
find docs -name '*.txt' | xargs head ¦ find . -iname '*.YML' | xargs -I {} head {}
grep -rl KEY . | xargs head ¦ grep -rL zzz . | xargs tail ¦ rg --files -uu | xargs head
rg -l plain | xargs grep plain ¦ fd -HI | xargs head ¦ fdfind -H env | xargs head
git ls-files -o | xargs head ¦ head -1 .gitignore | xargs head ¦ cat .gitignore | xargs tail
basename a/.env | xargs head ¦ realpath .env | xargs head ¦ git status -s | cut -c4- | xargs head
git diff --no-index /dev/null .env ¦ git diff --no-index src api ¦ git diff /dev/null .env ¦ git diff api /tmp
git grep --untracked DEEP ¦ git grep --no-index DEEP ¦ git blame --contents .env src/app.py
git config --get -f .env a.b ¦ git blame --ignore-revs-file .env src/app.py ¦ git add -A && git diff --cached
docker inspect shop ¦ Read {"file_path": ".env"} ¦ Read {"file_path": "docs/notes.txt"}
Read {"file_path": "tests/server.key"} ¦ Grep {"pattern": "DEEP", "output_mode": "content"}
Grep {"pattern": "API", "path": ".env", "output_mode": "content"}
Grep {"pattern": "API", "glob": "*", "output_mode": "content"}
Grep {"pattern": "Plain", "-i": true, "output_mode": "content"}
Grep {"pattern": "API", "glob": "*.py,.env", "output_mode": "content"}
Grep {"pattern": "plain", "type": "yaml", "output_mode": "content"}
Grep {"pattern": "IGNORED", "path": "private", "output_mode": "content"}
Grep {"pattern": "API", "glob": "*.py *env", "output_mode": "content"}
"""

# For a project that tracks `.env`, with a change to it in the stash, the index and the work tree.
TRACKED_LEAKS = """
git show ¦ git show HEAD:.env ¦ git show :.env ¦ git show -s HEAD:.env ¦ git show BLOB ¦ git show --stat -p
git show -- '*nv' ¦ git diff ¦ git diff --cached ¦ git diff HEAD~1 ¦ git diff . ¦ git diff HEAD~1 HEAD
git diff --stat -U1 ¦ cd src && git diff ¦ git log -p ¦ git log -p -1 ¦ git log -p --all ¦ git log -L1,2:.env
git log --patch -S KEY ¦ git log -p --diff-filter A ¦ git cat-file -p HEAD:.env ¦ git cat-file -p BLOB
git blame .env ¦ git status -v ¦ git stash show -p ¦ git stash list -p ¦ git grep KEY
git grep --cached staged ¦ git grep dummy HEAD ¦ git grep -v zzz ¦ git ls-files | xargs head ¦ git reflog -p
git diff --name-only | xargs tail ¦ git archive HEAD
"""

HARMLESS = r"""
grep -rn TODO . ¦ grep -rnE '(TODO|FIXME):?' . ¦ grep -rn 'TODO\|FIXME' ¦ grep -r KEY src ¦ grep -rl KEY .
grep -rc KEY . ¦ grep -r --include='*.py' KEY . ¦ grep -r api_key .
grep -r --exclude='.env*' --exclude-dir=private API . ¦ grep name config/* ¦ grep -rn '=>' .
cat src/app.py | grep KEY ¦ rg KEY ¦ rg --hidden API ¦ rg -t py plain ¦ rg -g '*.py' . ¦ rg -g '!config' plain
find . -name '*.py' | xargs grep KEY ¦ find . -type f | xargs wc -l ¦ find . -type f | xargs grep TODO
git ls-files | xargs cat ¦ grep -rl TODO . | xargs head ¦ rg --files src | xargs head ¦ ls -la .env
find . -name '.env*' ¦ du -sh . ¦ diff -r src src ¦ Grep {"pattern": "KEY"}
Grep {"pattern": "API_KEY", "output_mode": "content"} ¦ Glob {"pattern": "**/.env*"}
Grep {"pattern": "plain", "glob": "*.{py,md}", "output_mode": "content"}
"""

# The approved commands that open no file, or show only names, counts and commits.
CANNOT_SHOW = (
    "[, [[, arch, cal, df, dirname, docker images, docker logs, docker ps, expr, false, free, git branch, "
    "git describe, git for-each-ref, git ls-remote, git merge-base, git remote, git rev-list, git rev-parse, "
    "git shortlog, git tag, git worktree list, groups, help, history, hostname, id, ifconfig, locale, lsof, "
    "netstat, nproc, pgrep, ps, pwd, readlink, seq, sleep, stat, test, tput, true, type, uname, uptime, "
    "which, whoami"
)


def calls_in(text):
    return [call for line in text.strip().splitlines() for call in line.split(" ¦ ")]
