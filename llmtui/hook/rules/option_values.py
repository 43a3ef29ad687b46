"""Which options take a value, and which make a command only say what it would do.

These hold for every built-in rule about a program. So the `f` in `git checkout -bfix` is no `-f`.
"""

# The options that come before a subcommand, or that all of a program's subcommands share.
COMMON_OPTIONS = {
    "git": "-C=folder -c=git-setting --git-dir|--work-tree=folder",
    "npm": "--prefix=use -w|--workspace=use",
    "pnpm": "-C|--dir=use -F|--filter",
    "yarn": "--cwd=use",
    "bun": "--cwd=use --filter",
    "uv": "--directory|--project=use",
    "go": "-C=use",
    "az": "-n|--name|-g|--resource-group|-o|--output|--query",
    "cargo": "--config=runs -Z=runs",
    "docker": "-H|--host|--context=host",
    "docker-compose": "-f|--file=use -p|--project-name|--profile --env-file=list",
    "kubectl": "-n|--namespace|--context|--cluster|-l|--selector|-o|--output|-c "
    "--kubeconfig=extra -s|--server=host",
    "nix": "--extra-experimental-features|--experimental-features",
    "helm": "-n|--namespace|--kube-context --kubeconfig=extra --post-renderer=runs",
    "terraform": "-chdir=use",
    "aws": "--profile|--region|--output|--query|--exclude|--include --endpoint-url=host",
    "gcloud": "--project|--region|--zone|--format|--filter",
    "gh": "-R|--repo",
    "vercel": "--scope|--cwd",
    "systemctl": "-H=host",
}

# By program, or by program and subcommand. The next word is such an option's value, whatever it looks like.
VALUED_OPTIONS = {
    "git checkout": "-b|-B|--orphan|--conflict",
    "git switch": "-c|-C|--create|--force-create|--orphan|--conflict",
    "git restore": "-s|--source|--conflict",
    "git clean": "-e|--exclude",
    "git push": "-o|--push-option|--repo",
    "git commit": "-m|--message|-C|-c|-F|-t|--author|--date|--fixup|--squash|--trailer",
    "git tag|merge|stash|notes|update-ref": "-m|--message",
    "git merge|rebase|cherry-pick|revert|pull": "-X|--strategy-option",
    "git branch": "-u|--set-upstream-to|--sort|--format|--points-at",
    "git worktree": "-b|-B|--reason",
    "git config": "-f|--file|--type|--default|--comment",
    "git reflog": "--expire|--expire-unreachable",
    "git prune": "--expire",
    "git diff|show|log": "-O|-I|--diff-filter|--skip|--after|--before|--committer|--src-prefix|--dst-prefix",
    "grep": "-A|-B|-C|-m|-d|-D|-X|--max-count|--context|--after-context|--before-context|--label|--devices|"
    "--directories|--binary-files|--group-separator",
    "rg": "-A|-B|-C|-m|-d|-E|-j|-M|-r|-T|--max-count|--context|--after-context|--before-context|--color|"
    "--colors|"
    "--max-depth|--max-columns|--max-filesize|--replace|--sort|--sortr|--threads|--type-not",
    "diff": "-C|-U|-F|-I|-L|-S|-W|-D|--label",
    "rsync": "-e|-f|-B|-T|-M|--exclude|--include|--filter",
    "curl": "-A|-b|-c|-C|-d|-D|-e|-E|-F|-H|-K|-m|-o|-r|-T|-u|-w|-x|-X|-z",
    "gh api": "-f|-F|-H|-p|-q|-t|-X",
    "gh auth": "-h|-u|-s|-p",
    "kubectl delete|apply": "-f|-k",
    "docker|docker-compose compose|down": "-t|--timeout|--rmi",
    "nc": "-i|-p|-q|-s|-w|-x|-X",
    "sudo": "-u|-g|-p|-C|-D|-h|-R|-T|-U",
    "pg_restore": "-d|-f|-F|-h|-j|-L|-n|-N|-p|-t|-T|-U",
    "mongorestore": "-d|-h|-p|-u",
    "mysqladmin": "-h|-P|-S|-u",
    "iptables|ip6tables": "-t|-j|-p|-s|-d|-i|-o|-m",
    "sops": "-a|-k|-p",
    "pkill": "-g|-G|-P|-t",
    "crontab": "-u",
    "alembic": "-c|-m|-n|-x",
    "mvn": "-pl|-rf|-f|-s",
    "gradle": "-x|-p|--task|--tests",
}
# These take a name and then a value, which has this role.
PAIRED_OPTIONS = {
    ("jq", "--arg"): "text",
    ("jq", "--argjson"): "text",
    ("jq", "--rawfile"): "read",
    ("jq", "--slurpfile"): "read",
    ("jq", "--argfile"): "read",
}
# In any program, what follows one of these is a name or a message, and not a verb.
TEXT_OPTIONS = "--message|--name|--title|--description|--body|--comment|--label|--tag|--app|--grep|--reason"

_DRY_RUN = "--dry-run --dryrun --dryRun"
PREVIEWS = {
    "git clean|push|prune|reflog|rm|worktree|remote": "-n --dry-run",
    "git filter-repo": "--dry-run --analyze",
    "rsync": "-n --dry-run --list-only",
    "rclone|restic|borg|s3cmd|cargo|rake|zfs|zpool|brew": f"-n {_DRY_RUN}",
    "npm|pnpm|yarn|bun|poetry|uv|pip|lerna|nx|mc|kubectl|helm|flux|argocd|aws|gcloud|az|doctl|eksctl|"
    "wrangler|"
    "supabase|firebase|mongorestore|systemctl|docker-compose|modprobe": _DRY_RUN,
    "docker compose|system|volume": _DRY_RUN,
    "gsutil rsync": "-n",
    "gradle": "-m --dry-run",
    "pulumi": "--preview-only",
    "apt|apk|dpkg": "-s --simulate --dry-run --just-print --no-act",
    "dnf|yum": "--assumeno",
    "zypper": "-D --dry-run",
    "pacman": "-p --print",
    "rpm|lvremove|vgremove|pvremove": "--test",
    "wipefs|sfdisk|mke2fs": "-n --no-act",
    "alembic": "--sql",
    "artisan": "--pretend",
    "pg_restore": "-l --list",
    "shutdown": "-k -c --show",
    "sysctl": "--dry-run",
}
