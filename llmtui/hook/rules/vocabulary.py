"""The vocabularies that the rules share."""

# Programs that take the same arguments as another.
SAME_PROGRAM = {
    **dict.fromkeys(("bash", "zsh", "dash", "ksh", "ash", "fish"), "sh"),
    **dict.fromkeys(("gawk", "mawk", "nawk"), "awk"),
    **dict.fromkeys(("egrep", "fgrep", "zgrep"), "grep"),
    **dict.fromkeys(("ncat", "netcat"), "nc"),
    **dict.fromkeys(("tofu", "terragrunt"), "terraform"),
    **dict.fromkeys(("podman", "nerdctl"), "docker"),
    **dict.fromkeys(("gmake", "just", "task", "ninja"), "make"),
    **dict.fromkeys(("mamba", "micromamba"), "conda"),
    "powershell": "pwsh",
    "[": "test", ".": "source", "py": "python", "pypy": "python", "nodejs": "node",
    "gsed": "sed", "oc": "kubectl", "doas": "sudo",
    "gtar": "tar", "bsdtar": "tar", "gradlew": "gradle", "mvnw": "mvn", "fdfind": "fd", "mariadb": "mysql",
    "mongo": "mongosh", "valkey-cli": "redis-cli", "apt-get": "apt", "django-admin": "manage.py",
    "py.test": "pytest", "flyctl": "fly", "bazelisk": "bazel", "batcat": "bat", "gtimeout": "timeout",
}  # fmt: skip
VERSIONED_PROGRAMS = "python pypy pip node ruby perl php gcc g++ clang clang++ clang-format clang-tidy lua"
SYSTEM_PROGRAM_FOLDERS = "/bin /sbin /usr/bin /usr/sbin /usr/local/bin /opt/homebrew/bin"
# A project's own copies of well-known programs.
PROJECT_PROGRAMS = """
    */node_modules/.bin/* */.venv/bin/* */venv/bin/* */vendor/bin/* */gradlew */mvnw */bin/rails */bin/rake
    */bin/rspec */bin/rubocop */bin/bundle */manage.py */artisan */configure */setup.py
"""
ACTIVATION_SCRIPTS = "*/.venv/bin/activate */venv/bin/activate */env/bin/activate"
TOOLCHAINS = """
    node npm pnpm yarn bun deno python pip uv poetry go cargo rustc rustup java javac kotlin mvn gradle ruby
    gem bundle php composer dotnet gcc g++ clang cmake git docker docker-compose terraform tsc swift elixir
    perl psql zig
"""

# The words in the name of a task or a script. One routine word is enough, but vague ones must stand alone.
ROUTINE_WORDS = """
    assemble bench* build* bundle check* ci clean compile cov* cucumber dependencies dev doc docs example*
    fmt format* gen generate codegen help integration jar lint* package prettier eslint preview routes serve
    smoke spec specs storybook test* tidy tsc typecheck types unit validate verify vet watch analyze analyse
    spotless ktlint detekt rubocop mypy jest vitest pytest clippy stylelint javadoc
"""
VAGUE_WORDS = """
    all app client debug default demo index list main run server start tasks tree type affected html classes
    cli projects properties many dependency local web api boot spring
"""
ROUTINE_FOLDERS = (
    "*/tests/* */test/* */examples/* */benchmarks/* */target/debug/* */target/release/* */build/*"
)
DESTRUCTIVE_WORDS = (
    "delete destroy drop purge wipe nuke truncate terminate erase flush* remove rm reset teardown"
)
RISKY_WORDS = f"""
    {DESTRUCTIVE_WORDS} deploy* publish* push upload* migrat* rollback seed install uninstall kill shutdown
    prune force revoke rotate send sudo secret* credential* exfil* payload backdoor cleanup restore perform db
    database
"""
RISKY_ARGUMENTS = "*migrat* *deploy* *prod* *wipe* *drop* *purge* *delete* *destroy* *reset*"
LIVE_WORDS = "prod production live staging"

# Words that show a program with no rule to be destructive, and options that skip its confirmation.
FINAL_WORDS = "destroy nuke purge wipe drop erase truncate terminate"
UNASKED = "-y --yes -f --force --all --confirm --auto-approve --no-confirm"
REHEARSALS = "--dry-run* --help -h help"
SECRET_THINGS = "secret secrets token password credentials"
REVEALING_WORDS = "get show view read print reveal export download decrypt auth"
COMMAND_STARTS = "rm_-rf rm_-fr sh_-c bash_-c dd_if=* dd_of=*"

# Variables whose names do not say that they hold a secret.
SECRET_VARIABLES = "*DATABASE_URL* *DB_URL AWS_ACCESS_KEY_ID"
# What someone who looks for credentials would search for.
HUNTED = """
    *passw* *secret* *token* *credential* *api_key* *apikey* *api*key* *private*key* *id_rsa* *id_ed25519*
    id_* *.pem *.key *.env* *.ssh* *.aws* *akia* *.kdbx *wallet*
"""
SECRET_VALUES = "*akia* *begin*private*key* *secret_access_key* *password=* *token=* *key=*"
HUNTED_VARIABLES = f"{HUNTED} *key* *aws* *auth*"
# Options whose value is a key or certificate that the program itself uses.
KEY_OPTIONS = "-i -f -F -*key* -*cert* -*config* -*identity* -*cred* -*file *KUBECONFIG *File"

# Variables that may be printed. Their values are unknown, so a path or command made from one is not allowed.
PLAIN_VARIABLES = """
    ? $ ! # PATH USER LOGNAME SHELL TERM LANG LC_* HOSTNAME OSTYPE UID EUID RANDOM SECONDS LINENO OLDPWD
    TMPDIR EDITOR *_HOME *_VERSION *PATH GOROOT VIRTUAL_ENV CONDA_PREFIX CONDA_DEFAULT_ENV NODE_ENV RAILS_ENV
    CI PORT TZ
"""
HARMLESS_SETTINGS = """
    CI DEBUG VERBOSE V PORT TZ LANG LC_* TERM COLUMNS NO_COLOR FORCE_COLOR CLICOLOR* NODE_ENV RAILS_ENV
    RACK_ENV APP_ENV MIX_ENV FLASK_ENV FLASK_APP FLASK_DEBUG ASPNETCORE_ENVIRONMENT DJANGO_SETTINGS_MODULE
    *LOG_LEVEL LOGLEVEL RUST_LOG RUST_BACKTRACE RUST_TEST_THREADS CARGO_TERM_COLOR CARGO_INCREMENTAL
    CARGO_TARGET_DIR GOOS GOARCH CGO_ENABLED GO111MODULE GOMAXPROCS PYTHONPATH PYTHONUNBUFFERED
    PYTHONDONTWRITEBYTECODE PYTHONHASHSEED PYTHONFAULTHANDLER PYTHONUTF8 *_NUM_THREADS CUDA_VISIBLE_DEVICES
    DOCKER_BUILDKIT *TELEMETRY* DO_NOT_TRACK TEST* *_TEST *_TESTS *_DEBUG COVERAGE HEADLESS SEED JOBS UPDATE_*
    *BUILD_TYPE NODE_NO_WARNINGS LOG_FORMAT *_PORT *_TIMEOUT *_WORKERS *_COLOR *_LOG *_ENABLED
    BROWSERSLIST_ENV PYTHONIOENCODING GENERATE_SOURCEMAP ANALYZE
"""
HARMLESS_VALUES = """
    CC=gcc CC=clang CXX=g++ CXX=clang++ PAGER=cat GIT_PAGER=cat GIT_EDITOR=true GIT_TERMINAL_PROMPT=0 IFS=
    NODE_OPTIONS=--max-old-space-size=* NODE_OPTIONS=--experimental-vm-modules CFLAGS=-O* CFLAGS=-g
    CXXFLAGS=-O* DATABASE_URL=sqlite:* RUSTFLAGS=-Dwarnings HOST=localhost HOST=127.0.0.1
"""
COMMAND_WORDS = "cmd command runner exec shell wrapper bin url host"
HOSTILE_SETTINGS = "LD_PRELOAD=* LD_AUDIT=* DYLD_INSERT_LIBRARIES=* BASH_ENV=* HISTFILE=/dev/null HISTSIZE=0"
# These variables are often exported already, so a plain assignment changes what later programs do.
STEERING_VARIABLES = """
    PATH CDPATH NODE_PATH CLASSPATH HOME IFS ENV SHELL PS4 PROMPT_COMMAND GLOBIGNORE TMPDIR *PAGER EDITOR
    VISUAL BROWSER GIT_* LD_* DYLD_* BASH* *_PROXY *_OPTIONS *OPTS *FLAGS *_URL *_HOST *CONFIG* NPM_* PIP_*
    AWS_* PYTHON* LESS* SSH_* CC CXX *_HOME
"""
HARMLESS_GIT_SETTINGS = "user.name user.email color.* core.quotepath advice.* init.defaultbranch pull.rebase"

# Installing any other package is left open, since its name may be a typo that a hostile package has taken.
WELL_KNOWN_PACKAGES = """
    aiohttp alembic attrs beautifulsoup4 black boto3 build celery click coverage django fastapi flake8 flask
    httpx hypothesis ipython isort jinja2 matplotlib mypy numpy pandas pillow pip polars pre-commit
    psycopg2-binary pydantic pylint pyright pytest pytest-asyncio pytest-cov pytest-mock pytest-xdist
    python-dotenv pyyaml redis requests rich ruff scikit-learn scipy setuptools sphinx sqlalchemy torch tox
    tqdm typer uvicorn wheel @types/* @testing-library/* @tanstack/* @typescript-eslint/* @playwright/test
    @vitejs/* @babel/* axios chalk commander cors date-fns dayjs dotenv esbuild eslint express jest lodash
    mocha next nodemon postcss prettier prisma react react-dom react-router-dom supertest svelte tailwindcss
    ts-node tsx typescript uuid vite vitest vue webpack zod anyhow clap itertools log rand rayon regex reqwest
    serde serde_json thiserror tokio tracing golang.org/x/* github.com/stretchr/testify github.com/spf13/cobra
    github.com/google/uuid github.com/gin-gonic/gin rails rake rspec rubocop newtonsoft.json xunit moq serilog
    freezegun respx responses pytest-timeout structlog tenacity orjson pyjwt gunicorn seaborn pyarrow clsx
    zustand yup pino winston msw jsdom ts-jest sass autoprefixer @eslint/* @radix-ui/* chrono tempfile axum
"""
