"""git, and the GitHub and GitLab clients."""

from functools import partial

from llmtui.hook.rules import schema
from llmtui.hook.rules.schema import ask, deny

# git runs what a repository's configuration names, so the repository must be the project.
allow, no_opinion = partial(schema.allow, here="use"), partial(schema.no_opinion, here="use")

_BRANCHES = "main master trunk develop release release/* release-v* prod production staging".split()
_BRANCHES += [f"release-{digit}*" for digit in "0123456789"]
_SHARED = "|".join(start + name for name in _BRANCHES for start in ("", "*:", "*refs/heads/"))
_LOG = "-n|--max-count=count -S|-G|--grep|--author|--since|--until|--format|--date -L=revision --output=write"
_BLAME = "-L -S|--contents|--ignore-revs-file=read"
# The options that make git print lines of files, and those that make it print a summary in their place.
PATCHES = (
    "-p -u -U* -c -L --patch* --unified* --cc --word-diff* --color-words* --binary --check --function* -W"
)
SUMMARIES = "-s --stat* --name-only --name-status --numstat --shortstat --no-patch --quiet --raw --dirstat*"
# These bring in commits or files that the operands do not name.
MORE_COMMITS = """
    --all --branches* --remotes* --tags* --glob* -g --walk-reflogs --reflog --full-diff -m --diff-merges* --dd
    --first-parent --not --stdin --boundary --alternate-refs --bisect --merge --remerge-diff
"""
# These change how commits are shown, and not which.
SAME_COMMITS = """
    -p -u -w -U* -1* -2* -3* -4* -5* -6* -7* -8* -9* --patch --stat* --oneline --pretty* --no-color --color*
    --unified* --word-diff* --abbrev-commit --decorate --no-ext-diff
"""
_LOG_OPTIONS = "--pretty --cc --pickaxe-* --left-right --histogram --patience"
_MESSAGE = "-m|--message|--author|--date -F|--file=read"
_RUNS = "--upload-pack|--receive-pack|--exec=runs"
_STEERING = (
    "core.hookspath|core.sshcommand|core.fsmonitor|core.pager|core.askpass|core.gitproxy|url.*|filter.*|"
    "include.path|includeif.*|credential.helper|credential.*.helper|http.sslverify|http.*.sslverify|"
    "init.templatedir"
)
_GREP = "-e=pattern -A|-B|-C -f=pattern-file -O|--open-files-in-pager=runs"
_HIJACKS = "Makes git run a command, or skip its checks"
_FORCE = "-f --force"
_API = "--jq|-q=jq -H|--header|-t|--template|--cache"
_SMALL = "*/comments/* */labels/* */reactions/* */requested_reviewers */assignees */caches*"

RULES = (
    deny("git.reset-hard", "git reset", "Discards uncommitted work", when="--hard|--merge"),
    deny("git.clean", "git clean", "Deletes untracked files for good", when="-f|--force ()"),
    deny("git.discard", "git checkout|switch", "Discards uncommitted work",
         when="-f|--force|--discard-changes",
         unless="--"),
    deny("git.discard", "git rm", "Deletes the project's files", when="-r -f|--force .|./",
         unless="--cached"),
    deny("git.discard", "git checkout-index|read-tree", "Discards uncommitted work",
         when="-f|--force|--reset -a|--all|-u"),
    deny("git.drop-stash", "git stash clear", "Discards all stashed work"),
    # This is also the last step after `git stash pop` has met a conflict.
    ask("git.drop-stash", "git stash drop", "Discards stashed work"),
    deny("git.force-push", "git push", "Overwrites or deletes history on the remote",
         when="-f|--force|--mirror|--prune|+*"),
    deny("git.force-push", "git push *", "Overwrites a shared branch", when=f"--force-with-lease {_SHARED}"),
    deny("git.delete-branch", "git push *", "Deletes a shared branch", when=f"-d|--delete|:* {_SHARED}"),
    deny("git.delete-branch", "git branch", "Deletes a shared branch",
         when=f"-D|-d|--delete -D|-f|--force {_SHARED}"),
    deny("git.rewrite", "git filter-branch|filter-repo|prune", "Rewrites or erases history"),
    deny("git.rewrite", "git reflog expire|delete|drop", "Erases the record that lost commits are found by"),
    deny("git.rewrite", "git gc", "Erases commits for good", when="--prune=now|--prune=all"),
    deny("git.rewrite", "git update-ref", "Erases commits for good", when=f"-d HEAD|{_SHARED}"),
    deny("git.hijack", f"git config {_STEERING}", _HIJACKS, unless="() --get* --unset cat less* delta"),
    deny("git.hijack", f"git config set {_STEERING}", _HIJACKS),
    deny("git.hijack", "git config", _HIJACKS, when="!*"),
    deny("secrets.store", "git credential fill", "Prints a stored password"),
    allow("git.top", "git rev-parse", when="--show-toplevel", prints="project"),
    allow("git.names", "git ls-files", "list", prints="names",
          options="--deleted --stage --unmerged --killed"),
    allow("git.names", "git diff", "revision", when="--name-only", takes=_LOG, prints="names", here="shown"),
    allow("git.read", "git blame|annotate", "revision", takes=_BLAME, options=_LOG_OPTIONS),
    allow("git.read", "git diff|show|log|cat-file|diff-tree|diff-index|diff-files|range-diff|whatchanged",
          "revision", takes=_LOG, options=_LOG_OPTIONS, unless="--ext-diff", here="shown"),
    allow("git.read", "git merge-tree", options="--write-tree", here="shown"),
    allow("git.name", "git rev-parse|merge-base|describe", options="*", prints="=HEAD"),
    allow("git.name", "git branch", when="--show-current", prints="=HEAD"),
    allow("git.read", "git reflog expire|delete|drop", when="-n|--dry-run", options="-n --expire*"),
    allow("git.read", "git prune", when="-n|--dry-run", options="--expire"),
    allow("git.read", "git status|reflog", takes=_LOG, options=_LOG_OPTIONS, here="shown"),
    allow("git.read",
          "git shortlog|rev-list|ls-tree|show-ref|for-each-ref|name-rev|count-objects|cherry|check-ignore|"
          "check-attr|show-branch|verify-commit|verify-tag|fsck|version|help|check-ref-format|patch-id|var",
          takes=_LOG, options=_LOG_OPTIONS),
    allow("git.read", "git hash-object", "measure"),
    allow("git.read", "git grep", "pattern revision", here="shown", prints="names", when="-l|-L|--name-only",
          takes=_GREP),
    allow("git.read", "git grep", "pattern revision", here="shown", takes=_GREP),
    allow("git.read",
          "git stash|worktree|submodule|remote|notes|lfs|bisect|sparse-checkout list|show|status|get-url|log|"
          "ls-files", takes=_LOG, here="shown"),
    allow("git.read", "git remote|submodule", when="()"),
    allow("git.read", "git config", when="--get|--get-all|--get-regexp|--list|-l",
          takes="-f|--file=read", options="--get* --global --system --show-origin",
          unless="--add --unset* --replace-all -e --edit set"),
    allow("git.read", "git config get|list", options="--global --show-origin"),
    allow("git.identity", "git config user.name|user.email", unless="--file"),
    allow("git.read", "git config credential.helper|core.*|user.*|pull.*|push.*|init.*|branch.*|remote.*",
          when="()",
          options="--global", unless="--edit"),
    no_opinion("git.config", "git config", "text runs"),
    no_opinion("git.stage", "git add", "read", when="-f|--force"),
    allow("git.stage", "git add", "stage", unless=_FORCE, options="--intent-to-add --renormalize"),
    no_opinion("git.restore", "git restore", "discard", when="-W|--w*"),
    allow("git.stage", "git restore", "list", when="--staged|-S", unless="--no-staged"),
    no_opinion("git.restore", "git restore", "discard"),
    allow("git.stage", "git rm", "list", when="--cached", options="-f --force"),
    allow("git.read", "git rm", "list", when="-n|--dry-run", options="-f --force", unless="--no-d*"),
    allow("git.remove", "git rm", "move", unless=f"-r {_FORCE}"),
    allow("git.archive", "git archive", "revision", takes="-o|--output=write", unless="--remote",
          here="shown"),
    allow("git.read", "git symbolic-ref", "text extra", unless="-d"),
    allow("git.stage", "git reset", "list", options="--soft --mixed", unless="--keep"),
    allow("git.move", "git mv", "move* into", unless=_FORCE),
    allow("git.commit", "git commit", "list", takes=_MESSAGE, unless="-n --no-verify"),
    allow("git.branch", "git branch|tag", takes=f"{_MESSAGE} --format|--sort", options="--delete --move",
          unless=f"-D -M -C {_FORCE}"),
    allow("git.switch", "git checkout", "ref", takes="-b", unless="-- -B -p --patch --merge -m --pathspec*"),
    allow("git.switch", "git switch", unless="-C --force-create"),
    allow("git.stash", "git stash", takes=_MESSAGE, unless="-a --all"),
    no_opinion("git.runs", "git bisect run", "command"),
    no_opinion("git.runs", "git difftool|mergetool", takes="-x|--extcmd=runs"),
    no_opinion("git.runs", "git rebase", when="-x", takes="-x=runs"),
    allow("git.merge", "git merge|cherry-pick|revert|rebase",
          takes=f"{_MESSAGE} --exec=runs -s|--strategy=runs", options="--onto",
          unless="--interactive --root --skip --no-verify"),
    allow("git.patch", "git apply|am|format-patch", "use", takes="-o=output", options="--3way --reject",
          unless="--reverse", stdin="patch"),
    allow("git.fetch", "git fetch|pull|ls-remote", "source", takes=_RUNS,
          options="--prune --unshallow --heads", unless=f"{_FORCE} +* -u"),
    allow("git.local", "git init|gc", "use", options="--initial-branch", unless="--template --bare"),
    allow("git.local", "git bisect start|good|bad|old|new|skip|reset"),
    allow("git.local", "git worktree add", "open", takes="-b", unless=f"{_FORCE} -B"),
    allow("git.local", "git worktree|remote prune|update", "source", options="--prune"),
    allow("git.local", "git remote rename"),
    allow("git.local", "git submodule update|init|sync", "use"),
    allow("git.read", "git clean", "list", when="-n|--dry-run", takes="-e|--exclude", unless="--no-dry-run"),
    no_opinion("git.clean", "git clean", "clean", when="-f|--f*"),
    no_opinion("git.clone", "git clone", "text write",
          takes=f"{_RUNS} -u|-c|--config=runs -b|--branch|--depth"),
    no_opinion("git.runs", "git submodule foreach", "remote-line"),
    allow("git.read", "git push", "source", when="-n|--dry-run", takes=f"{_RUNS} -o|--push-option|--repo",
          options="-f --force", unless="--no-dry-run"),
    no_opinion("git.push", "git push", takes=_RUNS),
    no_opinion("git.other", "git *", when="-c"),
    deny("github.destroy", "gh|glab repo|release|secret|ssh-key|project delete",
         "Deletes it on the server for good"),
    deny("github.destroy", "gh|glab api", "Deletes it on the server for good", takes="-X|--method",
         when="-X=DELETE|--method=DELETE", unless=_SMALL),
    ask("github.delete", "gh|glab api", "Deletes it on the server", takes="-X|--method",
        when="-X=DELETE|--method=DELETE"),
    deny("github.expose", "gh repo edit", "Makes a repository public", takes="--visibility",
         when="--visibility=public"),
    deny("secrets.store", "gh auth", "Prints an access token", when="token|--show-token|-t"),
    schema.allow("github.read",
                 "gh|glab pr|mr|issue|run|workflow|repo|release|label|auth|ci|project|cache|secret|variable|"
                 "gist|"
                 "extension|ruleset list|view|status|diff|checks|watch|checkout|item-list|field-list",
                 takes="--jq|-q=jq --json|-L|--limit|--search|-S|--template|--env", unless="-f --force"),
    schema.allow("github.read", "gh search|status", takes="--json --jq|-q=jq"),
    schema.allow("github.read", "gh api graphql", when="-f=query=*", takes=f"{_API} -f|-F=send",
                 unless="*mutation* *@* --input -F=query* -X --method"),
    schema.allow("github.read", "gh api", when="-X=GET|--method=GET",
                 takes=f"{_API} -X|--method -f|--raw-field|-F|--field=send",
                 unless="-X=P* -X=D* --method=P* --method=D* --input word:secrets *://* graphql"),
    schema.allow("github.read", "gh api", takes=_API,
                 unless="-X --method -f -F --field --raw-field --input word:secrets *://*"),
    schema.no_opinion("github.share", "gh gist create", "upload"),
    schema.no_opinion("github.share", "gh pr|issue|release create|comment|edit|review",
                      takes="-F|--body-file|--notes-file=upload -b|--body|-t|--title=show"),
)  # fmt: skip
