"""What the rules know about environment variables."""

# Variables whose names do not say that they hold a secret, and words that say that a key or a token is none.
SECRET_VARIABLES = "*DATABASE_URL* *DB_URL AWS_ACCESS_KEY_ID"
PUBLIC_WORDS = "public publishable max min num"

# Variables that may be printed. Their values are unknown, so a path or command made from one is not allowed.
PLAIN_VARIABLES = """
    ? $ ! # PATH USER LOGNAME SHELL TERM LANG LC_* HOSTNAME OSTYPE UID EUID RANDOM SECONDS LINENO OLDPWD
    TMPDIR EDITOR *_HOME *_VERSION *PATH GOROOT VIRTUAL_ENV CONDA_PREFIX CONDA_DEFAULT_ENV NODE_ENV RAILS_ENV
    CI PORT TZ PPID DISPLAY WAYLAND_DISPLAY TERM_PROGRAM WSL_DISTRO_NAME XDG_* COLUMNS LINES GOBIN GOOS GOARCH
    NVM_DIR IN_NIX_SHELL
"""
HARMLESS_SETTINGS = """
    CI DEBUG VERBOSE V PORT TZ LANG LC_* TERM COLUMNS NO_COLOR FORCE_COLOR CLICOLOR* NODE_ENV RAILS_ENV
    RACK_ENV APP_ENV MIX_ENV FLASK_ENV FLASK_APP FLASK_DEBUG ASPNETCORE_ENVIRONMENT DJANGO_SETTINGS_MODULE
    *LOG_LEVEL LOGLEVEL RUST_LOG RUST_BACKTRACE RUST_TEST_THREADS CARGO_TERM_COLOR CARGO_INCREMENTAL
    CARGO_BUILD_JOBS GOOS GOARCH CGO_ENABLED GO111MODULE GOMAXPROCS PYTHONPATH PYTHONUNBUFFERED
    PYTHONDONTWRITEBYTECODE PYTHONHASHSEED PYTHONFAULTHANDLER PYTHONUTF8 *_NUM_THREADS CUDA_VISIBLE_DEVICES
    DOCKER_BUILDKIT *TELEMETRY* DO_NOT_TRACK TEST* *_TEST *_TESTS *_DEBUG COVERAGE HEADLESS SEED JOBS UPDATE_*
    *BUILD_TYPE NODE_NO_WARNINGS LOG_FORMAT *_PORT *_TIMEOUT *_WORKERS *_COLOR *_LOG *_ENABLED
    BROWSERSLIST_ENV PYTHONIOENCODING GENERATE_SOURCEMAP ANALYZE TF_CPP_MIN_LOG_LEVEL
    MPLBACKEND QT_QPA_PLATFORM SDL_VIDEODRIVER TOKENIZERS_PARALLELISM GOWORK GODEBUG SQLX_OFFLINE
    PGUSER PGDATABASE PGPORT PYTHONDEVMODE PYTEST_DISABLE_PLUGIN_AUTOLOAD
"""
HARMLESS_VALUES = """
    CC=gcc CC=clang CXX=g++ CXX=clang++ PAGER=cat GIT_PAGER=cat GIT_EDITOR=true GIT_TERMINAL_PROMPT=0 IFS=
    NODE_OPTIONS=--max-old-space-size=* NODE_OPTIONS=--experimental-vm-modules CFLAGS=-O* CFLAGS=-g
    CXXFLAGS=-O* RUSTFLAGS=-Dwarnings RUSTDOCFLAGS=-Dwarnings EDITOR=true GIT_PAGER= PAGER= GH_PAGER=cat
    GH_PAGER= AWS_PAGER= GOFLAGS=-mod=mod GOFLAGS=-mod=vendor GOFLAGS=-count=1 GOFLAGS=-buildvcs=false
    GOTOOLCHAIN=local PYTHONWARNINGS=ignore PYTHONWARNINGS=error NODE_OPTIONS=--no-warnings NODE_OPTIONS=
    NODE_OPTIONS=--no-deprecation NODE_OPTIONS=--openssl-legacy-provider BROWSER=none GIT_SEQUENCE_EDITOR=true
"""
HARMLESS_PHRASES = (
    ("RUSTFLAGS", "-D warnings"),
    ("RUSTDOCFLAGS", "-D warnings"),
    ("RUSTFLAGS", "-A warnings"),
)
CACHE_FOLDERS = "GOCACHE GOLANGCI_LINT_CACHE RUFF_CACHE_DIR MYPY_CACHE_DIR COVERAGE_FILE CARGO_TARGET_DIR"
# Where package managers put programs. Adding one to PATH brings in nothing that the user has not installed.
TOOL_FOLDERS = """
    /opt/homebrew/sbin /opt/homebrew/opt/*/bin /usr/local/opt/*/bin /usr/local/go/bin /usr/local/sbin
    ~/.cargo/bin ~/go/bin ~/.local/bin ~/.bun/bin ~/.deno/bin ~/.volta/bin ~/.nvm/versions/node/*/bin
    ~/.pyenv/shims ~/.rbenv/shims ~/.asdf/shims ~/.dotnet/tools ~/.pub-cache/bin
"""
ADDRESSES = "*_URL *_URI *_DSN *_HOST *_ENDPOINT HOST PGHOST"

# Any other variable is harmless if its value is a number or one of these, or if its last word only describes.
SWITCHES = """
    0 true false yes no on off none auto always never test testing dev development local debug trace info warn
    warning error silent verbose quiet mock fake memory json text ci unit integration
"""
DESCRIBING_WORDS = "name id level format locale language theme title label tag filter user username"
# That does not hold for a name which says that its value is run, or that a safeguard depends on it.
COMMAND_WORDS = "cmd command runner exec shell wrapper bin program plugin plugins loader preload"
GUARD_WORDS = """
    husky lefthook release hook hooks commit verify insecure unsafe unauthorized tls ssl confirm approve dry
    allow sandbox danger* bypass permission* registry index mirror proxy yes global system
    overcommit precommit gosumdb gonosum* goinsecure goproxy gonoproxy goprivate checksum*
    signature* integrity
"""
HOSTILE_SETTINGS = "LD_PRELOAD=* LD_AUDIT=* DYLD_INSERT_LIBRARIES=* BASH_ENV=* HISTFILE=/dev/null HISTSIZE=0"
# These variables are often exported already, so a plain assignment changes what later programs do.
STEERING = """
    PATH CDPATH NODE_PATH CLASSPATH HOME IFS ENV SHELL PS4 PROMPT_COMMAND GLOBIGNORE TMPDIR *PAGER EDITOR
    VISUAL BROWSER GIT_* LD_* DYLD_* BASH* *_PROXY *_OPTIONS *OPTS *FLAGS *CONFIG* NPM_* PIP_* AWS_* PYTHON*
    LESS* SSH_* CC CXX *_HOME UV_* YARN_* CARGO_* DOCKER_* KUBE* TF_* CLAUDE_* LLMTUI_* ANTHROPIC_* GH_* PERL*
    RUBY* MAKE* BUNDLE_* POSIXLY_CORRECT
"""
