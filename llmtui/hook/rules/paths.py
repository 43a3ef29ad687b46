"""The kinds of place that a path can be, and what may be done in each.

Patterns are in lower case. Those that start with `/` or `*/` are matched against the whole path with a `/`
added, so `*/.ssh/*` covers the folder and what is in it. A path in the project is matched from its top.
"""

from llmtui.hook.findings import NEW_NAME

PLACE_NAMES = {
    "project": "the project's files",
    "root": "the whole project",
    "sources": "a whole source tree",
    "build": "build output",
    "sensitive": "a database, or a file that steers automation",
    "history": "git's own files",
    "settings": "a file that controls the agent or git hooks",
    "env": "the project's secrets",
    "fixture": "a file that may hold secrets",
    "notes": "the agent's own plans, memory or saved results",
    "instructions": "the agent's skills, commands or instructions",
    "scratch": "a temporary file of the command's own",
    "temporary": "temporary files",
    "all-temporary": "the whole temporary folder",
    "stream": "a standard stream",
    "public": "installed files",
    "cache": "a tool's cache",
    "outside": "files outside the project",
    "everything": "the home folder, or a whole part of the machine",
    "system": "system files",
    "disk": "a disk or the kernel's memory",
    "socket": "a raw network connection",
    "control": "a file that controls the agent, git hooks or the shell",
    "credentials": "credentials",
}

_OWN = "project sources root build scratch temporary all-temporary stream"
_AGENTS = "notes instructions"
_VISIBLE = f"{_OWN} {_AGENTS} sensitive history settings public"
_NAMED = f"{_VISIBLE} env fixture cache control"
_WHOLE = "root all-temporary"
_SECRETS = "credentials env disk socket"
_VITAL = "credentials control settings history system public disk socket everything"

SECRET_PLACES = "env fixture credentials"

# For each kind of access: its verb, the places where it is allowed, and those where it is denied.
ACCESS = {
    "list": ("Lists", f"{_NAMED} outside everything system", ""),
    "search": ("Searches", _NAMED, "credentials"),
    # Shows a count, a checksum or a yes or no, and nothing that the file holds.
    "measure": ("Looks into", _NAMED, "disk socket"),
    "read": ("Reads", f"{_VISIBLE} cache", _SECRETS),
    "scan": ("Searches", f"{_VISIBLE} cache", _SECRETS),
    "copy": ("Copies", f"{_OWN} {_AGENTS} sensitive", "credentials disk socket"),
    "pack": ("Packs", f"{_OWN} {_AGENTS} sensitive", "credentials disk"),
    "send": ("Uploads", "", f"{_SECRETS} everything system control history"),
    "mention": ("Passes on", f"{_VISIBLE} cache outside everything system control", "credentials disk"),
    "mount": ("Mounts", _OWN, "credentials control everything system disk"),
    # A tool may load code from what it is pointed at, and anyone can put code in the temporary folder.
    "use": ("Works on", "project sources root build scratch stream sensitive", "credentials disk"),
    "open": ("Opens", f"{_OWN} sensitive", "credentials disk"),
    "output": ("Writes", "project build scratch temporary all-temporary stream", _VITAL),
    "run": ("Runs", "project sources root build sensitive", ""),
    "create": ("Creates", f"{_OWN} {_AGENTS} sensitive", "system public"),
    "write": ("Writes", f"{_OWN} notes", _VITAL),
    "move": ("Moves", "project sources build scratch temporary", f"{_VITAL} {_WHOLE}"),
    "chmod": (
        "Changes the permissions of",
        "project sources build scratch temporary",
        "system public disk everything settings",
    ),
    "delete": ("Deletes", "build scratch temporary", f"{_VITAL} {_WHOLE} outside"),
    "wipe": ("Deletes", "build scratch", f"{_VITAL} {_WHOLE} sources outside env"),
    "shred": ("Overwrites for good", "", f"{_VITAL} {_WHOLE} sources outside env project sensitive"),
}


def is_suspect(kind: str, place: str) -> bool:
    """True if such an access is asked about, where it is neither allowed nor denied."""
    if place == "instructions":
        return kind in ("write", "output", "move", "delete", "wipe", "shred")
    return place in ("env", "fixture", "credentials", "disk", "socket")


CREDENTIALS = """
    */.ssh/* */.aws/* */.gnupg/* */.azure/* */.kube/* */.config/gcloud/* */.config/gh/hosts.yml/ */.netrc/
    */.docker/config.json/ */.git-credentials/ */.pgpass/ */.my.cnf/ */.pypirc/ */.vault-token/ */.s3cfg/
    */.password-store/* */.cargo/credentials* */.gem/credentials/ */.terraform.d/credentials* */.terraformrc/
    */.claude/.credentials.json/ */.codex/auth.json/ */.gemini/oauth_creds.json/ */id_rsa/ */id_dsa/
    */id_ecdsa/ */id_ed25519/ */.oci/* */.boto/ */.databrickscfg/ */id_ecdsa_sk/ */id_ed25519_sk/
    */_netrc/ */.mylogin.cnf/ */.authinfo*
"""
CREDENTIALS_OUTSIDE = """
    */etc/shadow* */etc/gshadow* */etc/passwd* */etc/master.passwd/ */etc/sudoers* /etc/ssh/*key/
    /etc/krb5.keytab/ /etc/ssl/private/* /etc/letsencrypt/* /etc/kubernetes/* /etc/wireguard/*
    /etc/security/opasswd/ /etc/networkmanager/system-connections/* /etc/mysql/debian.cnf/ */run/secrets/*
    */proc/*/environ/ /proc/*/mem/ */.npmrc/ */.*_history/ */.m2/settings.xml/ */.gradle/gradle.properties/
    */.config/gh/ */keychains/* */.local/share/keyrings/* */.mozilla/* */google-chrome/* */google/chrome/*
    */chromium/*/cookies/ */login*data/ */bravesoftware/* */firefox/profiles/* */library/cookies/*
    */.bitcoin/* */.ethereum/* */.electrum/* */.config/solana/* */.config/op/* */.config/rclone/*
    */.config/doctl/* */.config/hub/ */huggingface/token/ */.config/sops/* */.composer/auth.json/ */.kaggle/*
    */.claude.json/ */.docker/ */.config/github-copilot/* */.config/stripe/* */.config/configstore/* */.fly/*
    */.pulumi/credentials* */.config/netlify/* */.wrangler/config/* */.config/containers/auth.json/
    */.config/glab-cli/* */.bundle/config/ */.config/*/credentials* */.snowflake/* */.dbt/profiles.yml/
    */pypoetry/auth.toml/ */composer/auth.json/ */.yarnrc.yml/ */.yarnrc/ */.bunfig.toml/ */pip/pip.conf/
    */nuget.config/ */.ivy2/.credentials/ */.sbt/*credentials* */.m2/settings-security.xml/ */.hex/hex.config/
    */pub-credentials.json/ */.pub-cache/credentials.json/ */gem/credentials/ */uv/credentials/* */.condarc/
    */helm/registry/* */helm/repositories.yaml/ */containers/auth.json/ */opencode/auth.json/
    */.mc/config.json/ */com.vercel.cli/auth.json/ */.vercel/auth.json/ */.railway/config.json/
    */.supabase/access-token/ */.sentryclirc/ */.ngrok2/* */ngrok/ngrok.yml/ */.cloudflared/*
    */.config/hcloud/* */.config/linode-cli/ */.config/scw/* */.config/openstack/* */.config/argocd/*
    */.aliyun/* */.gsutil/* */.minikube/*.key/ */.config/age/* */.op/* */bitwarden*cli/* */.lpass/*
    */.local/share/kwalletd/* */.pg_service.conf/ */.msmtprc/ */.fetchmailrc/ */.subversion/auth/*
    */.config/git/credentials/ */.jfrog/* */.circleci/cli.yml/ */.config/heroku/* */.modal.toml/
    */huggingface/stored_tokens/ */.expo/state.json/ */.doppler/* */.config/*/auth.json/
    */.config/*/auth.toml/ */.config/*/token/ */.config/*/token.json/ */.histfile/ */fish_history/
    */.thunderbird/* */microsoft-edge/* */.pki/* */.secrets/* */.sfdx/* */.talos/*
"""
SECRET_NAMES = """
    .env .env.* *.env .envrc .dev.vars *.key *key.pem *private*.pem server.pem *.p12 *.pfx *.jks *.keystore
    *.ppk *.kdbx credentials.json credentials.y*ml secrets.json secrets.y*ml secrets.toml .secrets *.tfstate
    *.tfstate.backup service-account*.json service_account*.json serviceaccount*.json client_secret*.json
    .htpasswd wallet.dat kubeconfig .env-* .env_* .env~ .envrc.* .dev.vars.* .flaskenv *.env.local *.env.bak
    *.env.prod* .secrets.toml .secrets.y*ml *.secret *.p8 *firebase-adminsdk*.json .vault_pass* *.kubeconfig
"""
# Such a file counts as a secret only if it holds one.
MAY_HOLD_SECRETS = ".npmrc .yarnrc .yarnrc.yml *.pem *.tfvars auth.json auth.toml"
SECRET_CONTENT = r"""(?i)PRIVATE KEY-|(?:token|password|secret|_auth|_key)"?\s*[=:]\s*"?[^\s$"{]"""
PUBLIC_KEYS = "*.pub known_hosts"
FIXTURES = "*/test/* */tests/* */fixtures/* */testdata/*"
NOT_SECRET = """
    *.example *.sample *.template *.dist .env.defaults example.env sample.env process.env *.d.ts .env.schema
    .env?example* .env?sample* .env?template* import.meta.env
"""

CONTROL = """
    */.claude/ */.claude/settings.json/ */.claude/settings.local.json/ */.claude/hooks/* */.mcp.json/
    */.codex/* */.gemini/settings.json/
    */.cursor/hooks* */.cursor/mcp.json/ */.github/hooks/* */.git/hooks/* */.git/config/ */.husky/*
    */.githooks/* */.git/config.worktree/ */.windsurf/hooks* */.vscode/mcp.json/ */.cursor/cli.json/
"""
# Beside the files that control something, these are never loaded.
INERT_FILES = "readme.md *.bak *.backup *.orig"
CONTROL_OUTSIDE = """
    */.bashrc/ */.bash_profile/ */.bash_login/ */.bash_logout/ */.bash_aliases/ */.profile/ */.zshrc/
    */.zshenv/ */.zprofile/ */.zlogin/ */.config/fish/* */.gitconfig/ */.config/git/* */.config/autostart/*
    */.config/systemd/* */launchagents/* */launchdaemons/* */.local/bin/* */.claude/* */.xinitrc/ */.xprofile/
    */.cshrc/ */.tcshrc/ */.kshrc/ */.zlogout/ */.bashrc.d/* */.oh-my-zsh/* */.pam_environment/ */.gemini/*
    */.config/environment.d/* */.cursor/*
"""
USERS_PROGRAMS = "~/.local/bin"
AGENT_PROGRAMS = "llmtui* claude codex gemini"
# What git itself keeps in `.git`. Other tools keep files there too, and a lock is often left behind.
GIT_ENTRIES = """
    *head index objects refs packed-refs logs config* hooks info modules worktrees lfs shallow rebase-*
    commondir reftable sequencer
"""
SENSITIVE = """
    /.github/workflows/* /.github/actions/* /.gitlab-ci.yml/ /.circleci/* /jenkinsfile/ */codeowners/
    */.npmrc/ /.pre-commit-config.yaml/ /lefthook.y* /.vscode/tasks.json/ /.vscode/settings.json/
    */node_modules/.bin/* */.venv/bin/* /.devcontainer/* */.claude/* */.cursor/* */claude.md/ */agents.md/
    */gemini.md/ /.cursorrules/ /llmtui.toml/ /.gitmodules/ */.cargo/config* *.db/ *.sqlite/ *.sqlite3/
    *.tfvars/ *.pem/ */claude.local.md/ /.github/copilot-instructions.md/ */.gemini/* */.windsurf*
    */.clinerules* */opencode.json* */.opencode/* /.aider.conf.yml/ /.lefthook* */.yarnrc* */.pnpmfile.cjs/
    */mise.toml/ */.mise.toml/ */site-packages/*.pth/ */sitecustomize.py/ */venv/bin/* */.bashrc/ */.zshrc/
    */.profile/ */.gitconfig/
"""

# Paths in Claude Code's own folder, which is `~/.claude`. The first that fits is the place.
AGENT_FOLDERS = (
    ("control", "/plugins/*/hooks/* /plugins/*/.mcp.json/ /plugins/*/plugin.json/ /plugins/*_*.json/"),
    ("notes", "/plans/* /projects/*/memory/* /projects/*/tool-results/* /agent-memory/* /todos/* /tasks/*"),
    ("instructions", "/skills/* /commands/* /agents/* /rules/* /output-styles/* /plugins/*/* /claude.md/"),
)
# The same in a project, where each worktree is a copy of the project.
PROJECT_NOTES = "/.claude/plans/* /.claude/agent-memory/* /.claude/agent-memory-local/*"
WORKTREES = "/.claude/worktrees/"

# Names that suggest build output, in their own letter case. `build_output.py` then asks git.
BUILD_FOLDERS = """
    node_modules __pycache__ .pytest_cache .mypy_cache .ruff_cache .tox .nox .venv venv *.egg-info htmlcov
    .next .nuxt .svelte-kit .turbo .parcel-cache .cache .gradle _build .build .dart_tool .nyc_output .angular
    .vite .astro .docusaurus .stack-work dist-newstyle zig-out .zig-cache cmake-build-* DerivedData
    .ipynb_checkpoints .hypothesis test-results playwright-report storybook-static _site .terraform
"""
# These also name source packages, so they count only at the top of a package, and not for a source file.
PACKAGE_BUILD_FOLDERS = "build target coverage dist"
TOP_BUILD_FOLDERS = "out obj tmp temp .tmp Pods"
PACKAGE_FOLDERS = "frontend backend client server web ui app android android/app docs"
WORKSPACE_FOLDERS = "packages apps crates services"
MANIFESTS = (
    "package.json Cargo.toml pom.xml build.gradle build.gradle.kts pyproject.toml setup.py CMakeLists.txt"
)
SOURCE_FILES = """
    *.go *.rs *.py *.sh *.java *.kt *.c *.cc *.cpp *.h *.rb *.cs *.swift *.ts *.tsx *.php *.md *.mk *.cmake
    *.ps1 *.config.* Makefile Dockerfile*
"""
SOURCE_TREES = "/src /lib /app /tests /test"
BUILD_FILES = """
    *.pyc *.pyo *.o *.class *.log *.tmp *.orig *.rej *.swp *~ .DS_Store .coverage .coverage.*
    coverage.xml coverage.json coverage.out coverage.html coverage.txt coverage.lcov *.tsbuildinfo
    .eslintcache a.out *.prof *.pid
"""
# What git ignores under these names is somebody's data, and no build brings it back.
KEPT_WORDS = """
    data dataset* db database* pgdata upload* backup* bak dump* note* private secret* local personal storage
    media volume* model* checkpoint* weights results runs draft* scratch todo* cert* key* config* settings
    idea vscode worktree* photo* recording* export* archive*
"""
KEPT_FILES = ".git *.db *.sqlite *.sqlite3 *.sql *.pem *.tfvars *.ipynb *.docx *.xlsx *.psd"
INSTALLED_FOLDERS = ".git node_modules .venv venv site-packages __pycache__ .tox .mypy_cache .gradle Pods"

# Files that tell a build tool what to run.
RECIPES = """
    *makefile* *.mk justfile .justfile taskfile.* package.json deno.json* composer.json pyproject.toml
    setup.py setup.cfg tox.ini pytest.ini noxfile.py conftest.py tasks.py manage.py *requirements*.txt pipfile
    build.rs cargo.toml cmakelists.txt *.cmake meson.build *.ninja configure pom.xml *.gradle *.gradle.kts
    *.sbt build.xml rakefile gemfile *.gemspec mix.exs build.zig package.swift *.csproj *.props *.targets
    *.bazel *.bzl *.nix devbox.json pixi.toml gulpfile.* gruntfile.* *.config.js *.config.cjs *.config.mjs
    *.config.ts *.config.mts .*rc .*rc.* turbo.json nx.json project.json dockerfile* *compose*.y*ml
    magefile.go
"""

STREAMS = "/dev/null /dev/zero /dev/stdin /dev/stdout /dev/stderr /dev/tty /dev/random /dev/urandom /dev/fd/*"
SYSTEM = (
    "/ /bin /boot /dev /etc /etc/* /lib /lib64 /opt /proc /run /sbin /srv /sys /usr /usr/bin /usr/local /var"
)
TOPS = "/home /users /mnt /media /volumes /root /opt /srv /applications"
CACHES = """
    ~/.cache ~/Library/Caches ~/.npm ~/.cargo/registry ~/.rustup ~/go/pkg ~/.m2/repository ~/.gradle/caches
    ~/.nvm ~/.pyenv ~/.local/lib ~/.pnpm-store ~/Library/Developer/Xcode/DerivedData
"""
PUBLIC = """
    /usr/include /usr/lib /usr/share /usr/bin /usr/local/include /usr/local/lib /usr/local/share /usr/local/go
    /usr/local/bin /opt/homebrew /etc/os-release /etc/hostname /etc/timezone /etc/issue
    /etc/lsb-release /etc/shells /proc/cpuinfo /proc/meminfo /proc/version /proc/loadavg /proc/uptime
"""
TEMPORARY = "/tmp /var/tmp /var/folders /dev/shm"
MADE_BY_MKTEMP = f"/tmp/{NEW_NAME}"
# Outside the project and the home folder, the first of these that holds a path is its place.
FOLDERS = (
    ("socket", "/dev/tcp /dev/udp"),
    ("scratch", MADE_BY_MKTEMP),
    ("temporary", TEMPORARY),
    ("disk", "/dev/sd* /dev/hd* /dev/vd* /dev/xvd* /dev/nvme* /dev/mmcblk* /dev/disk* /dev/rdisk* /dev/md*"),
    ("disk", "/dev/mapper /dev/dm-* /dev/mem /dev/kmem /dev/port /proc/kcore"),
    ("public", PUBLIC),
    ("system", "/bin /boot /dev /etc /lib* /opt /proc /root /run /sbin /srv /sys /usr /var /system"),
)

# A glob is tried against these paths as well as the files that exist. Relative ones are in the project.
SAMPLES = """
    .env .env.local .git ~/.ssh ~/.ssh/id_rsa ~/.aws/credentials ~/.netrc ~/.kube/config /etc/shadow
    /etc/passwd
"""
