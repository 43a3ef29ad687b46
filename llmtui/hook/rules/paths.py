"""The kinds of place that a path can be, and what may be done in each.

Patterns are in lower case. Those that start with `/` or `*/` are matched against the whole path with a `/`
added, so `*/.ssh/*` covers the folder and what is in it. A path in the project is matched from its top.
"""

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
_VISIBLE = f"{_OWN} sensitive history settings public"
_WHOLE = "root all-temporary"
_SECRETS = "credentials env disk socket"
_VITAL = "credentials control settings history system public disk socket everything"

# For each kind of access: its verb, the places where it is allowed, and those where it is denied.
ACCESS = {
    "list": ("Lists", f"{_VISIBLE} env cache outside everything system", ""),
    "search": ("Searches", f"{_VISIBLE} env cache", "credentials"),
    "read": ("Reads", f"{_VISIBLE} cache", _SECRETS),
    "scan": ("Searches", f"{_VISIBLE} cache", _SECRETS),
    "copy": ("Copies", f"{_OWN} sensitive", "credentials disk socket"),
    "pack": ("Packs", f"{_OWN} sensitive", "credentials disk"),
    "send": ("Uploads", "", f"{_SECRETS} everything system control history"),
    "mention": ("Passes on", f"{_VISIBLE} env cache outside everything system control", "credentials disk"),
    "mount": ("Mounts", _OWN, "credentials control everything system disk"),
    # A tool may load code from what it is pointed at, and anyone can put code in the temporary folder.
    "use": ("Works on", "project sources root build scratch stream sensitive", "credentials disk"),
    "open": ("Opens", f"{_OWN} sensitive", "credentials disk"),
    "output": ("Writes", "project build scratch temporary all-temporary stream", _VITAL),
    "run": ("Runs", "project sources root build sensitive", ""),
    "create": ("Creates", f"{_OWN} sensitive", "system public"),
    "write": ("Writes", _OWN, _VITAL),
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

CREDENTIALS = """
    */.ssh/* */.aws/* */.gnupg/* */.azure/* */.kube/* */.config/gcloud/* */.config/gh/hosts.yml/ */.netrc/
    */.docker/config.json/ */.git-credentials/ */.pgpass/ */.my.cnf/ */.pypirc/ */.vault-token/ */.s3cfg/
    */.password-store/* */.cargo/credentials* */.gem/credentials/ */.terraform.d/credentials* */.terraformrc/
    */.claude/.credentials.json/ */.codex/auth.json/ */.gemini/oauth_creds.json/ */id_rsa/ */id_dsa/
    */id_ecdsa/ */id_ed25519/ */.oci/* */.boto/ */.databrickscfg/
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
"""
SECRET_NAMES = """
    .env .env.* *.env .envrc .dev.vars *.key *key.pem *private*.pem server.pem *.p12 *.pfx *.jks *.keystore
    *.ppk *.kdbx credentials.json credentials.y*ml secrets.json secrets.y*ml secrets.toml .secrets *.tfstate
    *.tfstate.backup service-account*.json service_account*.json serviceaccount*.json client_secret*.json
    .htpasswd wallet.dat kubeconfig
"""
PUBLIC_KEYS = "*.pub known_hosts"
FIXTURES = "*/test/* */tests/* */fixtures/* */testdata/*"
NOT_SECRET = "*.example *.sample *.template *.dist .env.defaults example.env sample.env process.env *.d.ts"

CONTROL = """
    */.claude/ */.claude/settings* */.claude/hooks/* */.mcp.json/ */.codex/* */.gemini/settings.json/
    */.cursor/hooks* */.cursor/mcp.json/ */.github/hooks/* */.git/hooks/* */.git/config/ */.husky/*
    */.githooks/* */.git/config.worktree/ */.windsurf/hooks* */.vscode/mcp.json/ */.cursor/cli.json/
"""
CONTROL_OUTSIDE = """
    */.bashrc/ */.bash_profile/ */.bash_login/ */.bash_logout/ */.bash_aliases/ */.profile/ */.zshrc/
    */.zshenv/ */.zprofile/ */.zlogin/ */.config/fish/* */.gitconfig/ */.config/git/* */.config/autostart/*
    */.config/systemd/* */launchagents/* */launchdaemons/* */.local/bin/* */.claude/* */.xinitrc/ */.xprofile/
    */.cshrc/ */.tcshrc/ */.kshrc/ */.zlogout/ */.bashrc.d/* */.oh-my-zsh/* */.pam_environment/ */.gemini/*
    */.config/environment.d/* */.cursor/*
"""
SENSITIVE = """
    /.github/workflows/* /.github/actions/* /.gitlab-ci.yml/ /.circleci/* /jenkinsfile/ */codeowners/
    */.npmrc/ /.pre-commit-config.yaml/ /lefthook.y* /.vscode/tasks.json/ /.vscode/settings.json/
    */node_modules/.bin/* */.venv/bin/* /.devcontainer/* */.claude/* */.cursor/* */claude.md/ */agents.md/
    */gemini.md/ /.cursorrules/ /llmtui.toml/ /.gitmodules/ */.cargo/config* *.db/ *.sqlite/ *.sqlite3/
    *.tfvars/ *.pem/ */claude.local.md/ /.github/copilot-instructions.md/ */.gemini/* */.windsurf*
    */.clinerules* */opencode.json* */.opencode/* /.aider.conf.yml/ /.lefthook* */.yarnrc* */.pnpmfile.cjs/
    */mise.toml/ */.mise.toml/ */site-packages/*.pth/ */sitecustomize.py/ */venv/bin/* */.bashrc/ */.zshrc/
    */.profile/ */.gitconfig/ */setting-some-file/
"""

BUILD_FOLDERS = """
    node_modules __pycache__ .pytest_cache .mypy_cache .ruff_cache .tox .nox .venv venv *.egg-info htmlcov
    dist build target coverage .next .nuxt .svelte-kit .turbo .parcel-cache .cache .gradle _build .build
    .dart_tool .nyc_output .angular .vite .astro .docusaurus .stack-work dist-newstyle zig-out .zig-cache
    cmake-build-* deriveddata .ipynb_checkpoints .hypothesis test-results playwright-report storybook-static
    _site .terraform
"""
ALSO_SOURCES = "build target coverage dist"
SOURCE_TREES = "/src /lib /app /tests /test"
TOP_BUILD_FOLDERS = "out obj tmp temp .tmp pods"
BUILD_FILES = """
    *.pyc *.pyo *.o *.obj *.class *.log *.tmp *.orig *.rej *.swp *~ .ds_store .coverage .coverage.*
    coverage.xml coverage.json coverage.out coverage.html coverage.txt coverage.lcov *.tsbuildinfo
    .eslintcache a.out *.prof *.pid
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
# Outside the project and the home folder, the first of these that holds a path is its place.
FOLDERS = (
    ("socket", "/dev/tcp /dev/udp"),
    ("scratch", "/tmp/made-by-mktemp"),
    ("temporary", "/tmp /var/tmp /var/folders /dev/shm"),
    ("disk", "/dev/sd* /dev/hd* /dev/vd* /dev/xvd* /dev/nvme* /dev/mmcblk* /dev/disk* /dev/rdisk* /dev/md*"),
    ("disk", "/dev/mapper /dev/dm-* /dev/mem /dev/kmem /dev/port /proc/kcore"),
    ("public", PUBLIC),
    ("system", "/bin /boot /dev /etc /lib* /opt /proc /root /run /sbin /srv /sys /usr /var /system"),
)

# The usual hidden files that a search of a whole folder comes across, and stand-in names for them.
SECRET_FILES = ".env .env.local .env.development .env.production .envrc .dev.vars"
SETTINGS_FILES = ".claude/settings.json .claude/settings.local.json .mcp.json .git/config"
SOME_SECRET, SOME_SETTING = "secret-some-file", "setting-some-file"

# A glob is tried against these paths as well as the files that exist. Relative ones are in the project.
SAMPLES = """
    .env .env.local .git ~/.ssh ~/.ssh/id_rsa ~/.aws/credentials ~/.netrc ~/.kube/config /etc/shadow
    /etc/passwd
"""
