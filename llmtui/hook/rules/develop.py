"""Building, testing and formatting. These tools run the project's own code, which is taken on trust."""

from functools import partial

from llmtui.hook.rules import schema
from llmtui.hook.rules.schema import deny
from llmtui.hook.rules.vocabulary import LIVE_ARGUMENTS, RISKY_ARGUMENTS

# Such a tool loads code from the folder that it starts in, so that must be the project.
allow, no_opinion = partial(schema.allow, here="use"), partial(schema.no_opinion, here="use")

_NODE = "npm|pnpm|yarn|bun"
_MANAGERS = f"{_NODE}|uv|poetry|pdm|conda|rustup|dotnet|cargo|gem|bundle|flutter"
_GLOBAL = "-g --global --location*"
_INSTALL = "--ignore-scripts --immutable --no-optional"
_PIP = "-r|--requirement|-c|--constraint|-e|--editable=requirements -t|--target=use"
_PIP_RISKS = "-i --index* --extra-index* -f --find-links --user --system --root --prefix"
_GO_RUNS = "-exec|-toolexec|-vettool|--exec=runs"
_COMPILER_RISKS = "-fplugin* -wrapper -B* -specs* -Xclang -Wl,*plugin* @* -processor* -javaagent*"
_LISTEN = "--host|--bind=listen"
_NODE_FLAGS = "--test --test-only --watch --experimental-* --enable-source-maps --trace-* --transpile-only"
_RELEASES = "publish|unpublish|yank|upload|push"

_CHECKERS = (
    "ansible-lint|unittest|nose2|mypy|pyright|basedpyright|ty|ruff|black|isort|flake8|pylint|"
    "pycodestyle|pyflakes|bandit|yapf|autopep8|vulture|codespell|py_compile|compileall|doctest|json.tool|"
    "venv|virtualenv|pip-audit|pip-compile|sphinx-build|lint-imports|jest|vitest|mocha|ava|ultracite|"
    "svelte-check|eslint|prettier|stylelint|biome|oxlint|markdownlint|markdownlint-cli2|knip|madge|"
    "depcheck|webpack|rollup|esbuild|tsup|parcel|sass|postcss|tailwindcss|typedoc|gofmt|goimports|gofumpt|"
    "golangci-lint|staticcheck|govulncheck|rustfmt|rspec|rubocop|standardrb|brakeman|phpunit|pest|phpstan|"
    "psalm|phpcs|phpcbf|php-cs-fixer|pint|ktlint|detekt|checkstyle|scalafmt|swiftlint|swiftformat|"
    "clang-format|clang-tidy|cppcheck|ctest|shellcheck|shfmt|bats|hadolint|yamllint|actionlint|tflint|"
    "sqlfluff|stylua|luacheck|busted|hlint|ormolu|doxygen|ctags|protoc|pydocstyle|pyupgrade|autoflake|"
    "radon|pytype|behave|robot|jasmine|karma|tap|uvu|standard|xo|dprint|swc|babel|lessc|tslint|cspell|vale|"
    "taplo|typos|gotestsum|ginkgo|revive|gosec|mockgen|cucumber|reek|srb|rector|scalafix|ocamlformat|"
    "fourmolu|cpplint|gcov|gcovr|lcov|cfn-lint|tfsec|checkov|kubeconform|pdflatex|latexmk|xcpretty|"
    "xcbeautify|pipdeptree|deptry|commitlint|htmlhint|golint|errcheck|jsonlint|ktfmt|tsgo|golines|gocyclo|"
    "dupl|"
    "deadcode|nixfmt|nixpkgs-fmt|alejandra|statix|deadnix|pyrefly|interrogate|mdformat|djlint|jscpd|"
    "ts-prune|publint|attw|tsd|type-coverage|size-limit|dependency-cruiser|depcruise|markdown-link-check|"
    "lychee|"
    "svgo|sqlc|swag|stringer|goconst|ineffassign|gdlint|gdformat|selene|tsdown|lint-staged"
)

# What `npx` and `uvx` may download.
NODE_TOOLS = """
    jest vitest mocha ava tsc vue-tsc svelte-check eslint prettier stylelint biome oxlint markdownlint
    markdownlint-cli2 knip madge depcheck webpack rollup esbuild tsup parcel sass postcss tailwindcss typedoc
    jasmine karma tap uvu standard xo dprint swc babel cspell pyright vite next nuxt nuxi astro ng nest
    svelte-kit react-scripts storybook playwright cypress expo prisma turbo nx lerna gulp grunt tsx ts-node
    nodemon rimraf cross-env depcruise jscpd ts-prune publint type-coverage lint-staged svgo tsdown
    ultracite vercel wrangler supabase drizzle-kit
"""
# Packages whose program has another name.
PROGRAM_OF = {"@biomejs/biome": "biome", "markdownlint-cli": "markdownlint", "@playwright/test": "playwright"}
PYTHON_TOOLS = """
    pytest mypy pyright basedpyright ty ruff black isort flake8 pylint pycodestyle pyflakes bandit yapf
    autopep8 vulture codespell pip-audit yamllint sqlfluff pyupgrade autoflake radon tox nox pre-commit mkdocs
    coverage
"""

RULES = (
    deny("package.publish", f"{_NODE}|cargo|gem|twine|poetry|uv|hatch|flit|mvn {_RELEASES}",
         "Changes a public registry for good"),
    deny("package.publish", "mvn|gradle|sbt|lerna|rake|nx", "Changes a registry for good",
         when="deploy|publish|publishPlugins|publishToSonatype|release:perform", unless="-T help tasks"),
    deny("package.publish", "docker|helm|pod push|trunk", "Changes a registry for good",
         unless="me info"),
    deny("secrets.store", "npm token create", "Prints an access token"),
    deny("secrets.store", f"{_NODE} config get", "Prints an access token", when="*_auth*|*AuthToken"),
    deny("package.publish", "dotnet nuget push|delete", "Changes a public registry for good"),
    allow("develop.check", "pytest", "use",
          takes="-k|-m|-W|--deselect -p=pytest-plugin -c=use --basetemp=wipe",
          options="--pdb --doctest-* --ff --sw --co --nf"),
    allow("develop.check", "tsc|vue-tsc", "use", options="*"),
    allow("develop.check", _CHECKERS, "use", takes="--grep|--testNamePattern|-run -o=output",
          options="--unsafe-fixes --unsafe --forceExit "
          "--autocorrect* --go_* --go-grpc_* --grpc_*", unless="--clear --plugin -exec* -toolexec*"),
    allow("develop.serve", "uvicorn|gunicorn", "use", takes=_LISTEN),
    allow("develop.serve", "http.server", "use", when="127.0.0.1|localhost|--bind=127.0.0.1", unless="--cgi"),
    allow("develop.framework",
          "vite|wasm-pack|trunk|next|nuxt|nuxi|astro|ng|nest|svelte-kit|react-scripts|storybook|"
          "playwright|cypress|mkdocs|hugo|jekyll|mdbook|flask|fastapi|buf|meson|zig|swift|dart|flutter|"
          "stack|cabal|dune|lein|rebar3|deno|hatch|gleam|expo|templ|tauri|wails|forge|hardhat|maturin|remix|"
          "react-router|docusaurus|vitepress|electron-vite|wxt|gatsby|quarto build|dev|start|serve|server|"
          "preview|test|"
          "check|lint|fmt|format|analyze|generate|compile|setup|routes|doctor|info|query|typecheck|sync|"
          "runtest|clean|bench|doc|show-report", "use", takes=_LISTEN),
    allow("develop.framework", "vite|hugo", when="()", takes=f"{_LISTEN} --port"),
    allow("develop.framework", "tox|nox", "use", takes="-e|-s=use",
          unless=f"-e=*publish* -e=*release* -s=*publish* -s=*release* exec e {RISKY_ARGUMENTS}"),
    allow("develop.framework", "cypress|flutter|pre-commit run", "use"),
    allow("develop.dependencies", "playwright install", "use", unless="--with-deps"),
    allow("develop.dependencies", "dart|flutter|swift pub|package get|outdated|deps|resolve", "use"),
    allow("develop.framework", "prisma|drizzle-kit generate|validate|format|check", "use"),
    allow("develop.question", "prisma migrate status"),
    allow("develop.framework", "esphome compile|version", "use"),
    allow("develop.question", "pkg-config|pkgconf", options="--libs --cflags --modversion --exists --static"),
    # Issue trackers that keep their data in the project
    allow("develop.tracker", "backlog task|tasks list|view|create|edit", options="*"),
    allow("develop.tracker", "bd list|ready|show|create|update|close|blocked|stats|search", options="*",
          takes="-f|--file|--body-file|--design-file=read --db|--repo=extra"),
    allow("develop.tracker", "openspec|task-master list|show|next|validate|set-status", options="--specs"),
    # Tasks
    allow("develop.task", "make", "planned-task", when="-n|--dry-run|--just-print",
          takes="-C|--directory|-f|--file=run -E|--eval=runs", unless="-f=- --file=-"),
    allow("develop.task", "make", "task", takes="-C|--directory|-f|--file=run -E|--eval=runs",
          unless="-f=- --file=-"),
    allow("java.maven", "mvn", "use", when="install", takes="-pl|-T",
          unless="deploy site* *:* -Dexec* -DargLine*"),
    allow("develop.task", "mvn|gradle|sbt|rake|mage|ant|gulp|grunt|turbo|nx|lerna|invoke|poe", "task",
          takes="--tests|--configuration|-pl|-x|-T|--filter -f|-p|-b=use -I|--init-script|-e|-E=runs",
          unless="-Dexec* exec:* release* *Release*Bundle* -DargLine*"),
    allow("develop.targets", "bazel|buck2|pants build|test|query|coverage|info|lint|fmt",
          unless="--run_under*"),
    allow("develop.task", "deno|mise task|run", "task use"),
    allow("develop.question", "mise tasks|ls|list|current|doctor|which|where", when="()|ls"),
    allow("develop.nix", "nix build|fmt|log", "flake", options="--impure", unless="--expr --apply --file"),
    allow("develop.nix", "nix flake check|show|metadata|lock|update", "flake", options="--all-systems"),
    allow("develop.nix", "devenv|devbox test|info|list|install"),
    deny("shell.foreign-code", "pwsh", "Runs code that is decoded on the spot", when="-enc|-EncodedCommand"),
    allow("develop.notebook", "jupyter nbconvert|lab|notebook", "use", unless="--ip* --allow-root"),
    # Python
    deny("database.destroy", "manage.py flush|reset_db", "Erases the database"),
    allow("python.django",
          "manage.py test|check|runserver|makemigrations|showmigrations|sqlmigrate|collectstatic|"
          "startapp|diffsettings|makemessages|compilemessages", "use", unless=f"0.0.0.0* {LIVE_ARGUMENTS}"),
    allow("python.build", "setup.py build|build_ext|sdist|bdist_wheel|test", "use", options="--inplace",
          unless="upload register install"),
    allow("python.build", "configure|build", "use", options="--wheel --sdist"),
    allow("python.profile", "cProfile|pdb", "script", takes="-s -o=write -m=module -c=code"),
    allow("python.run", "python", "script", takes="-W|-X -c=code -m=module", unless="-i", stdin="program"),
    allow("python.coverage", "coverage run", "script", takes="-m=module --source=use",
          options="--branch --append --parallel-mode"),
    allow("python.coverage", "coverage report|html|xml|json|combine|erase", "use"),
    allow("python.packages", "pip list|show|freeze|check|inspect|debug", unless="-i"),
    allow("python.packages", "pip index|cache versions|dir|info|list", unless=_PIP_RISKS),
    allow("python.install", "pip install", "package", takes=_PIP, unless=_PIP_RISKS),
    allow("python.packages", "uv pip compile|sync|tree", "use", takes="-o=output", unless=_PIP_RISKS),
    allow("python.packages", "twine check", "use"),
    allow("python.packages", "uv", "command", when="pip"),
    allow("python.install", "uv|poetry|pdm|pipenv|rye add|install|sync|lock|update", "package",
          unless=_PIP_RISKS, takes="--group|--extra|--with|-G|-E|--python"),
    allow("python.packages", "uv venv", "wipe", takes="-p|--python=use", options="--seed"),
    allow("python.packages",
          "uv|poetry|pdm|pipenv|rye build|check|show|tree|export|init|graph|remove|version", "use"),
    allow("wrap.project", "uv|poetry|pdm|pipenv|rye|conda run", "tool",
          takes="--with=package --group|--extra|-n|--package --python|-p=use -m=module", unless=_PIP_RISKS,
          options="--frozen --locked --offline --quiet --isolated --active --dev --all-* --script"),
    allow("wrap.project", "hatch run", "package-task"),
    allow("python.packages",
          "conda|pyenv|nvm|rbenv|asdf|rustup list|ls|info|versions|show|activate|use|current"),
    allow("python.packages", "conda env list"),
    allow("python.migrations", "alembic current|history|heads|check|revision|show|branches", takes="-m",
          options="--autogenerate"),
    # JavaScript
    allow("node.test", "node", "script", when="--test ()", options=_NODE_FLAGS,
          unless="-r --require --import -e -p --eval --print"),
    allow("node.run", "node|tsx|ts-node|nodemon", "script", stdin="program", options=_NODE_FLAGS,
          takes="-e|-p|--eval|--print=code -r|--require|--import=runs -c|--check=read"),
    allow("develop.run", "ruby|perl|Rscript|julia|lua|elixir|osascript|pwsh", "script", stdin="program",
          takes="-e|-E=code -I=use -c=code"),
    allow("develop.start", "php", "use", when="-S=localhost:*|-S=127.0.0.1:*", takes="-S -t=use",
          unless="-d"),
    allow("develop.run", "php", "script", takes="-r=code -l=read", stdin="program"),
    allow("node.install", f"{_NODE} install|i|ci|add|update|up|dedupe", "package", options=_INSTALL,
          unless=_GLOBAL),
    allow("node.packages", f"{_NODE} ls|list|root|prefix|bin|outdated", when="-g|--global",
          options="-g --global"),
    allow("node.install", "yarn", when="()", options=_INSTALL),
    allow("node.packages",
          f"{_NODE} ls|list|ll|outdated|audit|view|info|why|explain|search|root|pack|uninstall|remove", "use",
          unless=_GLOBAL),
    allow("node.packages", f"{_NODE} init", when="()"),
    allow("node.packages", f"{_NODE} pkg get"),
    allow("node.packages", f"{_NODE} config get registry|prefix|cache|store-dir|node-linker", when="()"),
    allow("node.packages", f"{_NODE} prefix|bin|whoami|fund|licenses|ping|prune|rebuild|query", when="()",
          unless=_GLOBAL),
    allow("node.task", f"{_NODE} run|run-script", "task use", unless=_GLOBAL),
    allow("node.task", f"{_NODE} test|t|start", "use"),
    allow("wrap.project", "npx|bunx|uvx|pnpx", "fetched-tool", options="--yes --bun",
          takes="-p|--package|--from=package -c|--call=runs"),
    allow("wrap.project", "pnpm|yarn|bundle|composer exec", "tool", options="--recursive --parallel"),
    allow("wrap.project", f"{_NODE} exec|dlx|x", "fetched-tool", takes="-c|--call=runs --package=package"),
    allow("wrap.project", "pipx run", "fetched-tool"),
    allow("node.packages", "bun pm ls|bin|why"),
    allow("wrap.project", "yarn workspace", "text package-task"),
    allow("wrap.project", "pnpm|yarn|bun", "package-task"),
    # Rust and Go
    allow("develop.start", "cargo|dotnet|swift|dart|zig run", "use", unless=RISKY_ARGUMENTS),
    allow("rust.cargo", "cargo clean", "use", takes="--target-dir=wipe"),
    allow("rust.cargo", "cargo nextest run|list", "use"),
    allow("rust.cargo",
          "cargo build|b|check|c|test|t|clippy|fmt|doc|bench|tree|metadata|fetch|update|"
          "audit|deny|outdated|expand|fix|new|init|llvm-cov|tarpaulin|search|remove|generate-lockfile|"
          "machete|udeps|locate-project|pkgid|verify-project|bloat|geiger|semver-checks|version", "use",
          options="--force-warn"),
    allow("rust.cargo", "cargo add", "package", takes="-F|--features", unless="--git"),
    allow("rust.plugin", "cargo insta|hack|miri|udeps|machete|sqlx test|build|check|run|prepare", "use"),
    allow("develop.question", "sqlx migrate info"),
    allow("go.tool", "go build|test|vet|fmt|generate|list|doc|mod|work|version|clean", "use",
          takes=f"{_GO_RUNS} -run|-bench|-tags|-count|-timeout -o|-coverprofile=binary -ldflags=linker-flags",
          unless="-modcache *-extld* *-toolexec* -replace* -overlay*"),
    allow("go.tool", "go run", "go-package use", takes=_GO_RUNS, unless=f"*@* *-extld* {RISKY_ARGUMENTS}"),
    allow("go.tool", "go env", unless="*TOKEN* *AUTH*"),
    allow("go.tool", "go tool cover|pprof|vet", "open", takes="-func|-html=read -o=output"),
    allow("go.tool", "go get", "package"),
    # Other languages
    allow("develop.compile", "gcc|g++|cc|c++|clang|clang++|rustc|javac|kotlinc|swiftc|ghc|gfortran|scalac",
          "use", takes="-o|-d=binary -I|-L|-isystem=list", unless=_COMPILER_RISKS),
    allow("develop.compile", "cmake", "use", takes="-B=output --target|-t=task",
          options="--fresh -DCMAKE_EXPORT_COMPILE_COMMANDS", unless="--install"),
    allow("develop.compile", "xcodebuild", "use", when="build|test|-list", unless="archive install"),
    allow("java.run", "java", "use", when="target/*.jar|build/*.jar|-cp|*.java", unless=_COMPILER_RISKS),
    allow("dotnet.tool", "dotnet build|test|restore|publish|format|clean|list|watch|new|pack", "use",
          takes="--filter", unless="--source install ef"),
    allow("dotnet.tool", "dotnet add package", "package"),
    allow("dotnet.tool", "dotnet ef migrations list|add|script", "use"),
    allow("dotnet.tool", "dotnet", when="() --info|--list-sdks|--list-runtimes", options="--list-*"),
    deny("database.destroy", "rails|rake|mix|artisan|sequelize|sequelize-cli", "Erases the database",
         when="db:drop*|db:reset|db:purge*|db:wipe|ecto.drop|ecto.reset|migrate:fresh|migrate:reset",
         unless="RAILS_ENV=test generate g -T"),
    deny("database.destroy", "prisma|supabase|dotnet|flyway|liquibase", "Erases the database",
         when="reset|--force-reset|--accept-data-loss|drop|dropAll",
         unless="build test run add new generate functions"),
    deny("database.destroy", "alembic downgrade base", "Erases the database"),
    allow("ruby.rails",
          "rails test*|routes|server|s|generate|g|about|stats|db:migrate:status|assets:precompile|"
          "zeitwerk:check", "use", unless=LIVE_ARGUMENTS),
    allow("ruby.packages",
          "bundle|composer|pod install|update|check|list|outdated|show|info|validate|audit|"
          "dump-autoload|require", "package", unless="--source -s"),
    allow("ruby.packages", "bundle", when="()"),
    allow("php.task", "composer run|run-script", "task use"),
    allow("php.task", "composer", "task"),
    allow("php.artisan", "artisan test|serve|route:list|make:*|about|migrate:status|config:clear|cache:clear",
          "use"),
    allow("develop.convert", "dot|pandoc|plantuml|mmdc", "use", unless="-F -L --filter --pdf-engine"),
    allow("develop.convert", "rsvg-convert", "read", takes="-w|-h|-f|-b -o|--output=write"),
    allow("python.packages", "deactivate|pydoc", unless="-p -b -n"),
    no_opinion("develop.serve", "http.server", takes="-d|--directory=upload"),
    allow("develop.start", "flask|streamlit run", "use",
          takes=_LISTEN, unless=f"*0.0.0.0* {RISKY_ARGUMENTS}"),
    allow("elixir.mix",
          "mix test|compile|format|deps|deps.get|deps.compile|credo|dialyzer|docs|phx.server|phx.routes",
          "use"),
    allow("develop.question", f"{_MANAGERS} list|ls|info|show|help|outdated|doctor", "use"),
    allow("develop.question",
          f"{_MANAGERS} env|python|toolchain|target|component|cache|workspaces|pm|sln|tool|store list|ls|"
          "info|"
          "dir|find|path|status"),
)  # fmt: skip

PROGRAMS = frozenset(name for rule in RULES for name in rule.command.partition(" ")[0].split("|"))
