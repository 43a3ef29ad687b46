"""The vocabularies that the rules share."""

# A long option is known to be safe if it is made of these words. What is left out matters as much:
# command, exec, program, shell, script, pager, editor, plugin, loader, registry, url, global, force...
OPTION_WORDS = """
    a abbrev abort absolute accept access active add address after ahead alias all allow always amend analyze
    ancestor ancestry and annotate annotation annotations any api app apply arch archive args argument array
    as ascii assertions assets assignee async asyncio attach attribute audit author authors auto autosquash
    autostash available background backtrace backup bail band bare base batch before behind bench benches
    benchmark bin binary bind bins blank block body bottom bound boundary branch branches break brief browser
    buffer bugs build builds bundle by bytecode bytes c cache cached capture case cases change changed changes
    channel char character check checkout checks cherry chrome chromium ci class classes classpath clean clear
    clippy code codes collect collection color colors colour column columns combine comment comments commit
    commits committer compact compare compile compiler complexity component components compress concurrency
    condition config configuration configure conflict console container containers contains content context
    continue copies copy count cov cover coverage coverprofile cpu cpus create critical cross csv current cwd
    daemon dangling data date days dead debug decimal declaration decorate default definition defs delay
    dependencies deprecated deprecation deps depth deref describe description deselect detach details detect
    dev development device diagnostic diagnostics diff dir directive directory dirs dirty disable disallow
    display dist doc docs doctest document documentation dot download draft dry dump duplicate duration
    durations early edit editable edition element emit empty enable encoding end engine engines entry
    environment eol equal error errors esm event exact example examples exclude exist existing exit exitfirst
    expand experimental explain export expression ext extend extended extension extensions extra extract
    extras fail failed failfast failure failures fast fatal feature features fetch ff field fields file
    filename files filter find first fix fixable fixes fixtures fixup flag flags flaky folder follow
    foreground fork format formatted formatter framework freeze from frozen full function fund gc generate
    generator git gitignore glob graph grep group groups gzip handles hash hashes head headed header headers
    heading headless help hidden hint history host hot html human hypothesis icase id if ignore ignored
    ignores image implicit import imports in include incremental indent index info init inline input inspect
    install interaction interactive internal interval invert isolated isolation item iterations javascript job
    jobs json junit junitxml keep keepdb key keys keyword kind label lang language large last latest layout
    lcov leaks left legacy length level lf lib libs limit line lines link lint linter list listen local locale
    locals lock locked lockfile log logger logging loglevel logo logs long low main manifest map mapping mark
    markers match matches max maxfail maximum md measure memory merge merged merges message messages meta
    method metrics milestone min minify minimal minor missing mock mode model modified module modules moved ms
    multi multiline name names namespace namespaces native nested network new newline no nocapture node
    noinput non none normal not notes null num number numbers numeric numstat object off offline old omit on
    once one oneline only open optimization optimize optional or order original others out outdated outdir
    outfile output outside overwrite package packages page parallel parent parents parser partial pass patch
    path paths pattern patterns peer perf performance pick pkg plain plan platform points pool porcelain port
    position precision prefer prefix prerelease present preserve preset pretty preview previous print priority
    private process processes prod production profile progress project projects properties public pull pure py
    python query quick quiet quote race random range ratio raw read rcfile readable showlocals readonly reason
    rebase record recurse recursive redundant ref reference reflog refresh refs regex regexp region regression
    related relative release reload remote remotes renames render repeat repo report reporter reporters
    reports require requirement requirements rerun reruns resolve resolved restore result results retries
    retry return reuse rev reverse revision right root rule rules run runs runtime rust safe sample save scale
    scan schema scheme scope screenshot sdk search seed select selector sensitive separator sequence serial
    server service services session set settings setup severity shard short shortstat show shuffle side
    signature signoff silent simple since single site size skip slow small smart snapshot snapshots sort
    sorted source sourcemap sources space spec speed split squash src ssr stable stack stacktrace stage staged
    standard start stat state static statistics stats status std stderr stdin stdout step stop stream strict
    string strings strip style styles stylish submodule submodules success suffix suite summary support
    suppress symbol symbolic symlinks sync syntax tab table tag tags tail target targets task tasks tb
    teardown template term test testing tests text thread threads threshold time timeout timeouts timestamps
    timing timings title to toml toolchain top toplevel topo total trace traceback track trailing transpile
    tree trim trunc ts tsconfig tty type typecheck types typescript ui under unified unique unit unknown
    unmatched unreachable unsorted unstable until untracked untyped unused update upgrade upstream usage use
    util v validate value variable variant venv verbose verbosity verify version versions view visual wait
    walk warn warning warnings watch where whitespace wide width with without word words work workers workflow
    workspace workspaces worktree write xml yaml yes zero zone
"""

# Options that come before a subcommand, or that all of a program's subcommands share.
COMMON_OPTIONS = {
    "git": "-C=folder -c=git-setting --git-dir|--work-tree=folder",
    "npm": "--prefix=use -w|--workspace=use",
    "pnpm": "-C|--dir=use -F|--filter",
    "yarn": "--cwd=use",
    "bun": "--cwd=use --filter",
    "uv": "--directory|--project=use",
    "go": "-C=use",
    "cargo": "--config=runs -Z=runs",
    "docker": "-H|--host|--context=host",
    "docker-compose": "-f|--file=use -p|--project-name|--profile --env-file=list",
    "kubectl": "-n|--namespace|--context|--cluster|-l|--selector|-o|--output|-c "
    "--kubeconfig=list -s|--server=host",
    "helm": "-n|--namespace|--kube-context --kubeconfig=list --post-renderer=runs",
    "terraform": "-chdir=use",
    "aws": "--profile|--region|--output|--query|--exclude|--include --endpoint-url=host",
    "gcloud": "--project|--region|--zone|--format|--filter",
    "gh": "-R|--repo",
    "systemctl": "-H=host",
}

# Their options are words after one dash, not clusters of letters.
WORD_OPTION_PROGRAMS = (
    "cmake mvn gradle go gcc g++ cc c++ clang clang++ java javac terraform xcodebuild kill sqlite3"
)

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

# The words in the name of a task or a script.
ROUTINE_WORDS = """
    all app assemble bench* build* bundle check* ci clean client compile cov* cucumber debug default demo
    dependencies dev doc docs e2e example* fmt format* gen generate codegen help index integration jar lint*
    list main package prettier eslint preview routes run serve server smoke spec* start storybook tasks test*
    tidy tree tsc type typecheck types unit validate verify vet watch analyze analyse spotless ktlint detekt
    rubocop mypy jest vitest pytest clippy stylelint javadoc affected html classes cli projects properties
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

SECRET_WORDS = "secret* token* password* passwd pass passphrase credential* apikey key pat dsn"
SECRET_VARIABLES = "*DATABASE_URL* *DB_URL *PASSWORD AWS_ACCESS_KEY_ID"
ABOUT_A_SECRET = "file path dir name length count"
# What someone who looks for credentials would search for.
HUNTED = """
    *passw* *secret* *token* *credential* *api_key* *apikey* *api*key* *private*key* *id_rsa* *id_ed25519*
    id_* *.pem *.key *.env* *.ssh* *.aws* *akia* *.kdbx *wallet*
"""
SECRET_VALUES = "*akia* *begin*private*key* *secret_access_key* *password=* *token=* *key=*"
HUNTED_VARIABLES = f"{HUNTED} *key* *aws* *auth*"
# An option whose value is a key for the program's own use.
KEY_OPTIONS = "-i -f -F -*key* -*cert* -*config* -*identity* -*cred* -*file *KUBECONFIG *File"

# Variables that may be printed. Their values are still unknown, and so never make a path or a command.
PLAIN_VARIABLES = """
    ? $ ! # PATH USER LOGNAME SHELL TERM LANG LC_* HOSTNAME OSTYPE UID EUID RANDOM SECONDS LINENO OLDPWD
    TMPDIR EDITOR *_HOME *_VERSION *PATH GOROOT VIRTUAL_ENV CONDA_PREFIX CONDA_DEFAULT_ENV NODE_ENV RAILS_ENV
    CI PORT TZ
"""
HARMLESS_SETTINGS = """
    CI DEBUG VERBOSE V PORT HOST TZ LANG LC_* TERM COLUMNS NO_COLOR FORCE_COLOR CLICOLOR* NODE_ENV RAILS_ENV
    RACK_ENV APP_ENV MIX_ENV FLASK_ENV FLASK_APP FLASK_DEBUG ASPNETCORE_ENVIRONMENT DJANGO_SETTINGS_MODULE
    *LOG_LEVEL LOGLEVEL RUST_LOG RUST_BACKTRACE RUST_TEST_THREADS CARGO_TERM_COLOR CARGO_INCREMENTAL
    CARGO_TARGET_DIR GOOS GOARCH CGO_ENABLED GO111MODULE GOMAXPROCS PYTHONPATH PYTHONUNBUFFERED
    PYTHONDONTWRITEBYTECODE PYTHONHASHSEED PYTHONFAULTHANDLER PYTHONUTF8 *_NUM_THREADS CUDA_VISIBLE_DEVICES
    DOCKER_BUILDKIT *TELEMETRY* DO_NOT_TRACK TEST* *_TEST *_TESTS *_DEBUG COVERAGE HEADLESS SEED JOBS UPDATE_*
    *BUILD_TYPE NODE_NO_WARNINGS CC=gcc CC=clang CXX=g++ CXX=clang++ PAGER=cat GIT_PAGER=cat GIT_EDITOR=true
    GIT_TERMINAL_PROMPT=0 IFS= NODE_OPTIONS=--max-old-space-size=* NODE_OPTIONS=--experimental-vm-modules
    CFLAGS=-O* CFLAGS=-g CXXFLAGS=-O* DATABASE_URL=sqlite:* RUSTFLAGS=-Dwarnings
"""
HOSTILE_SETTINGS = "LD_PRELOAD=* LD_AUDIT=* DYLD_INSERT_LIBRARIES=* BASH_ENV=* HISTFILE=/dev/null HISTSIZE=0"
# These are often exported already, so a plain assignment changes what later programs do.
STEERING_VARIABLES = """
    PATH CDPATH NODE_PATH CLASSPATH HOME IFS ENV SHELL PS4 PROMPT_COMMAND GLOBIGNORE TMPDIR *PAGER EDITOR
    VISUAL BROWSER GIT_* LD_* DYLD_* BASH* *_PROXY *_OPTIONS *OPTS *FLAGS *_URL *_HOST *CONFIG* NPM_* PIP_*
    AWS_* PYTHON* LESS* SSH_* CC CXX *_HOME
"""
HARMLESS_GIT_SETTINGS = "user.name user.email color.* core.quotepath advice.* init.defaultbranch pull.rebase"

# Installing any other package is left open: its name may be a slip for a hostile look-alike.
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
    github.com/google/uuid github.com/gin-gonic/gin rails rake rspec rubocop
"""
