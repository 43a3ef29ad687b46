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
    "gsed": "sed", "grm": "rm", "gfind": "find", "gxargs": "xargs", "ggrep": "grep", "ugrep": "grep",
    "oc": "kubectl", "doas": "sudo",
    "gtar": "tar", "bsdtar": "tar", "gradlew": "gradle", "mvnw": "mvn", "fdfind": "fd", "mariadb": "mysql",
    "mongo": "mongosh", "valkey-cli": "redis-cli", "apt-get": "apt", "django-admin": "manage.py",
    "py.test": "pytest", "flyctl": "fly", "bazelisk": "bazel", "batcat": "bat", "gtimeout": "timeout",
}  # fmt: skip
VERSIONED_PROGRAMS = "python pypy pip node ruby perl php gcc g++ clang clang++ clang-format clang-tidy lua"
SYSTEM_PROGRAM_FOLDERS = "/bin /sbin /usr/bin /usr/sbin /usr/local/bin /opt/homebrew/bin /usr/lib/git-core"
# A project's own copies of well-known programs.
PROJECT_PROGRAMS = """
    */node_modules/.bin/* */.venv/bin/* */venv/bin/* */vendor/bin/* */gradlew */mvnw */bin/rails */bin/rake
    */bin/rspec */bin/rubocop */bin/bundle */manage.py */artisan */configure */setup.py
"""
ACTIVATION_SCRIPTS = "*/.venv/bin/activate */venv/bin/activate */env/bin/activate *venv*/bin/activate"
# These print their help for `PROGRAM SUBCOMMAND --help`, and do nothing else.
HELPFUL_PROGRAMS = "gh uv cargo go pip docker kubectl aws poetry terraform helm vercel supabase claude"
TOOLCHAINS = """
    node npm pnpm yarn bun deno python pip uv poetry go cargo rustc rustup java javac kotlin mvn gradle ruby
    gem bundle php composer dotnet gcc g++ clang cmake git docker docker-compose terraform tsc swift elixir
    perl psql zig npx bunx uvx pipx ruff pytest nix mise gh make kubectl helm aws gcloud az flutter dart
    claude codex gemini vercel netlify wrangler supabase firebase fly ollama ffmpeg redis-server corepack
"""

# The words in the name of a task or a script. One routine word is enough, but vague ones must stand alone.
ROUTINE_WORDS = """
    assemble bench* build* bundle check* ci clean compile cov* cucumber dependencies dev doc docs example*
    fmt format* gen generate codegen help integration jar lint* package prettier eslint preview routes serve
    smoke spec specs storybook test* tidy tsc typecheck types unit validate verify vet watch analyze analyse
    spotless ktlint detekt rubocop mypy jest vitest pytest clippy stylelint javadoc tsgo biome ruff
    pyright knip playwright cypress audit outdated analysis status health healthcheck precommit quality
"""
VAGUE_WORDS = """
    all app client debug default demo index list main run server start tasks tree type affected html classes
    cli projects properties many dependency local web api boot spring
"""
BUILD_WORDS = "assemble bench* build* bundle check* clean compile lint* package test* validate verify"
# A routine verb is not routine with one of these things, which it would erase or replace.
RISKY_PAIRS = (
    ("clean", "data volume volumes branch branches docker disk git worktree worktrees backup backups"),
    ("format", "disk disks drive partition"),
    ("gen generate", "key keys env cert certs certificates token tokens password passwords"),
)
ROUTINE_FOLDERS = (
    "*/tests/* */test/* */examples/* */benchmarks/* */target/debug/* */target/release/* */build/*"
)
DESTRUCTIVE_WORDS = (
    "delete destroy drop purge wipe nuke truncate terminate erase flush* remove rm reset teardown"
)
RISKY_VERBS = f"""
    {DESTRUCTIVE_WORDS} deploy* publish* push upload* migrat* rollback seed install uninstall kill shutdown
    prune force revoke rotate send sudo exfil* backdoor cleanup restore perform ship
"""
RISKY_WORDS = f"{RISKY_VERBS} secret* credential* payload db database"
LIVE_ARGUMENTS = "word:prod word:production"
RISKY_ARGUMENTS = f"""
    {LIVE_ARGUMENTS} word:migrat* word:deploy* word:wipe word:drop word:purge word:delete word:destroy
    word:reset
"""
LIVE_WORDS = "prod production live staging"

# Words that show a program with no rule to be destructive, and options that skip its confirmation.
FINAL_WORDS = "destroy nuke purge wipe drop erase truncate terminate"
UNASKED = "-y --yes -f --force --all --confirm --auto-approve --no-confirm"
REHEARSALS = "--dry-run --dry-run=true --dryrun --what-if --preview --pretend --simulate --help -h help"
# After one of these, a word is the name of something and not what is done.
NAMING_VERBS = "list ls create add new init search find grep test install open edit describe explain status"
SECRET_THINGS = "secret secrets token password credentials"
# With one of these, a command is about a secret and does not show it.
ABOUT_SECRETS = """
    policy policies metadata list names name status info rotation expiry expiration count usage rules scanning
    strength ids report summary
"""
REVEALING_WORDS = "get show view read print reveal export download decrypt auth"
COMMAND_STARTS = "rm_-rf rm_-fr git_reset git_clean git_push sh_-c bash_-c dd_if=* dd_of=*"

# What someone who looks for credentials would search for: whole words, and the names of files.
HUNTED_WORDS = "password* passwd secret secrets token tokens credential* apikey* akia* wallet"
HUNTED_NAMES = """
    *api_key* *api*key *private*key* *id_rsa* *id_ed25519* id_* *.pem *.key *.env *.env.*
    *.ssh* *.aws* *.kdbx
"""
SECRET_VALUES = "*akia* *begin*private*key* *secret_access_key*"
# ripgrep's file types that hold only code.
CODE_TYPES = """
    py python js javascript ts typescript tsx jsx go rust java kotlin c cpp cs csharp ruby php swift css sass
    html md markdown vue svelte sql lua elixir scala dart zig
"""
# Options whose value is a key or certificate that the program itself uses.
KEY_OPTIONS = "-i -f -F -*key* -*cert* -*config* -*identity* -*cred* -*file *KUBECONFIG *File"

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
    pytz python-dateutil openpyxl lxml pydantic-settings python-multipart asyncpg aiosqlite psycopg openai
    anthropic cryptography psutil websockets loguru plotly streamlit networkx sympy toml tomli tabulate uv
    types-requests types-pyyaml faker factory-boy playwright selenium bandit twine hatchling mkdocs ipykernel
    @anthropic-ai/sdk @modelcontextprotocol/sdk @supabase/supabase-js @supabase/ssr @prisma/client stripe
    @stripe/* @clerk/* @mui/* @emotion/* @chakra-ui/* @headlessui/* @heroicons/* @hookform/* @reduxjs/toolkit
    @nestjs/* @angular/* @sveltejs/* @storybook/* @vitest/* @tailwindcss/* @aws-sdk/* @sentry/* @trpc/*
    @vercel/* @biomejs/biome @swc/* @dnd-kit/* @fontsource/* @jest/* framer-motion lucide-react react-icons
    react-hook-form react-router react-redux react-markdown recharts swr tailwind-merge next-auth next-themes
    class-variance-authority drizzle-orm drizzle-kit pg mysql2 mongoose ioredis ws socket.io jsonwebtoken
    bcrypt bcryptjs helmet morgan multer sharp nanoid glob rimraf concurrently cross-env husky lint-staged
    fs-extra js-yaml yaml ajv inquirer ora three d3 chart.js sonner happy-dom fastify hono graphql firebase
    eslint-config-prettier eslint-config-next eslint-plugin-react eslint-plugin-react-hooks typescript-eslint
    futures async-trait tracing-subscriber once_cell criterion proptest sqlx tower tower-http hyper base64
    github.com/spf13/viper gopkg.in/yaml.v3 github.com/google/go-cmp github.com/gorilla/* gopkg.in/yaml.v2
    jest-environment-jsdom @octokit/* @anthropic-ai/claude-agent-sdk @google/generative-ai marked i18next
    react-i18next next-i18next @monaco-editor/react react-syntax-highlighter @fontsource-variable/*
    huggingface_hub huggingface-hub transformers
"""

# The fields of a container that hold no secret.
CONTAINER_FACTS = (
    ".State* .Network* .Mounts .Name .Id .Image .Created .IPAddress .Config.Image .Config.Labels"
)
