"""The options that are known to be safe. Any other leaves a command open."""

# Options with one dash, by program or by program and subcommand: letters, or patterns for whole options.
# Digits, `q` and `v` are safe everywhere. One that writes or runs its value belongs in its rule's `takes`.
SHORT_OPTIONS = {
    # Files
    "du": "aAbchHkLlmPSsx",
    "tree": "aAcCdDFfghiJlnNpQrsStuUxX",
    "fd": "aFgHIiLlpsu",
    "less|more|bat": "AFlnNpRrSX",
    "file|objdump|cloc|pdfinfo|identify|ffprobe|"
    "xmllint": "bdDhiILprsStTx -show_* -print_format -of -hide_banner",
    "base64|base32|rev|xxd|uniq|iconv|split": "bcdDegipru",
    "sort|shuf": "bcdfghiMnrRsuVz",
    "rg|ag|ack": "aAbBcCdEFHhIijLlmMNnoPprSsTUuwx.",
    "jq|yq": "aCcejMnPRrSsi -s -o -o=*",
    "sed": "EnrsuzIi -i.* -i~",
    "cp|mv|ln": "afinpPRrsuT",
    "mktemp": "du",
    "patch": "flNsu",
    "dos2unix|unix2dos|gzip|gunzip|bzip2|bunzip2|xz|unxz|zstd": "cdfklnt",
    "tar": "acjJkptxz",
    "zip|unzip|zipinfo": "jlnortuX",
    "rimraf|trash|trash-put": "fgr",
    "scp|rsync": "achlnpPrtuz",
    # The shell and the machine
    "sh": "celnux",
    "set": "eEoux",
    "read": "rs",
    "unset": "f",
    "jobs": "l",
    "hash": "r",
    "command|time": "lp",
    "env": "i",
    "xvfb-run": "a",
    "caffeinate": "dims",
    "watch": "dt",
    "hyperfine": "iN",
    "xargs": "rtx",
    "nix|nix-shell": "L",
    "ip|arp|xcode-select": "anps -br",
    "date": "Ru -I*",
    "ss": "alnpstux",
    "hostname|ifconfig|mount|nvidia-smi|ulimit": "afiILlns",
    "openssl": "-hex -base64 -a",
    "man": "kf",
    "systemctl|crontab|journalctl": "abeflnru",
    "apt|dnf|yum|apk|brew|snap|apt-cache": "a",
    # Networks and databases
    "curl": "fgGiIkLNrsS#",
    "wget": "S",
    "nc|ping|dig|nslookup|host|traceroute|whois": "nuxz",
    "psql": "AaeElPtwxX",
    "mysql": "BDNst",
    "sqlite3|duckdb": "-box -markdown",
    # git
    "git": "P",
    "git status": "bsuz -uno -uall",
    "git diff|show|log|shortlog|blame|annotate|whatchanged|diff-tree|range-diff|rev-list|reflog": (
        "abBcCDeEfFgiIlmMNpPRrsStuUwWz"
    ),
    "git cat-file|ls-tree|ls-files|ls-remote|show-ref|show-branch|check-ignore|check-attr": "acdehilmoprstuz",
    "git grep": "cEFhHiIlLnoPpwW",
    "git config": "lz",
    "git check-ignore|describe|name-rev|merge-tree|for-each-ref|count-objects": "Hnz",
    "git add|rm|mv|restore|reset": "AnNprSu",
    "git commit": "acCsS",
    "git branch|tag": "adlmnrsu",
    "git checkout|switch": "bcdt",
    "git stash": "kmpu",
    "git merge|revert|rebase": "mnX",
    "git cherry-pick": "mnxX",
    "git fetch|pull|push": "anprtuX",
    "git init|worktree|prune|remote": "bdn",
    "git clean": "dfnxX",
    "gh|glab": "aAbBcdeHijlsStuw",
    # Development
    "pytest": "aAEflmnrsWx",
    "unittest|nose2": "bcfpst",
    "python": "bBEIOsSu",
    "mypy|pyright|basedpyright|ty": "mp",
    "ruff|black|isort|flake8|pylint|autopep8|yapf|bandit|codespell|compileall": "acdEfijlnrSw",
    "sphinx-build": "abEjnTW",
    "coverage": "aim",
    "tox|nox": "lpr",
    "pip": "U",
    "pip show": "f",
    "uv|poetry|pdm|pipenv|rye|pixi|conda|hatch": "dDnU",
    "npm|pnpm|yarn|bun": "dDEPrsStuwW",
    "npx|bunx|pnpx": "y",
    "jest|vitest|mocha|ava|playwright|cypress": "bcgijtuwx",
    "eslint|prettier|stylelint|biome|oxlint|markdownlint": "cflw",
    "vite|next|nuxt|astro|storybook": "p",
    "webpack|rollup|esbuild|tailwindcss|postcss|sass|vite|next|nuxt|astro|ng|storybook": "cimw",
    "cargo": "aADeFijprW",
    "rustc": "gO",
    "go": "-ldflags -gcflags -trimpath -cover* -bench* -func -mod -m -u -x -e -p -f -fuzz* -vet -cpuprofile "
    "-memprofile -testcache",
    "gofmt|goimports|gofumpt|shfmt": "dilsw -ci",
    "golangci-lint|staticcheck|ginkgo": "cEpr",
    "gcc|g++|cc|c++|clang|clang++|gfortran|ghc": (
        "-W* -O* -D* -U* -g* -l* -m* -E -S -w -std=* -pedantic* -pthread -shared -fPIC -fpic -fsanitize=* "
        "-fno-* -fsyntax-only -fopenmp -fstack-*"
    ),
    "clang-format|clang-tidy|cppcheck": "ijnp -style=*",
    "make": "Bjklnsw",
    "cmake": "-S -G* -j* -L*",
    "ctest": "CEjLNRV",
    "mvn": "-DskipITs -Dspring.profiles.active=test -B -U -am -amd -o -ntp -X -P* -fae",
    "gradle": "-i -s -S",
    "java|javac": "-cp -jar -ea -g -Xm* -Xlint*",
    "xcodebuild": "-destination -derivedDataPath -showBuildSettings",
    "dotnet|swift|bazel|flutter|dart": "cfjnr -warnaserror -nologo",
    "meson|zig|protoc": "CIj -Doptimize=*",
    "pre-commit": "a",
    "nx|turbo": "pt",
    "rspec|rubocop|standardrb|rails|phpunit|pest|phpstan": "aAbcdefglnpt",
    "rake|bundle|composer": "jnoT",
    "ruby|perl": "lw",
    "shellcheck|yamllint|hadolint|bats": "acdefsSx",
    "uvicorn|gunicorn|flask|hugo|mkdocs|jekyll": "Dkpw",
    "ctags": "R",
    "dot|pandoc|plantuml|mmdc": "fist -T*",
    "pdflatex|latexmk": "-pdf -interaction=* -halt-on-error",
    # Containers and clouds
    "docker|docker-compose": "adfinsTt",
    "kubectl|helm": "aAfpw",
    "terraform": "-var -var-file -backend=false",
    "gcloud|az|doctl|gsutil|s3cmd|mc|bq": "hlor",
}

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
    clippy cmake code codes collect collection color colors colour column columns combine comment comments
    commit commits committer compact compare compile compiler complexity component components compress
    concurrency condition config configuration configure conflict console container containers contains
    content context continue copies copy count cov cover coverage coverprofile cpu cpus create critical cross
    csv current cwd cxx daemon dangling data date days dead debug decimal declaration decorate default
    definition defs delay dependencies deprecated deprecation deps depth deref describe description deselect
    detach details detect dev development device diagnostic diagnostics diff dir directive directory dirs
    dirty disable disallow display dist doc docs doctest document documentation dot download draft dry dump
    duplicate duration durations early edit editable edition element emit empty enable encoding end engine
    engines entry environment eol equal error errors esm event exact example examples exclude exist existing
    exit exitfirst expand experimental explain export expression ext extend extended extension extensions
    extra extract extras fail failed failfast failure failures fast fatal feature features fetch ff field
    fields file filename files filter find first fix fixable fixes fixtures fixup flag flags flaky folder
    follow foreground fork format formatted formatter framework freeze from frozen full function fund gc
    generate generator git gitignore glob graph grep group groups gzip handles hash hashes head headed header
    headers heading headless help hidden hint history host hot html human hypothesis icase id if ignore
    ignored ignores image implicit import imports in include incremental indent index info init inline input
    inspect install interaction interactive internal interval invert isolated isolation item iterations
    javascript job jobs json junit junitxml keep keepdb key keys keyword kind label lang language large last
    latest layout lcov leaks left legacy length level lf lib libs limit line lines link lint linter list
    listen local locale locals lock locked lockfile log logger logging loglevel logo logs long low main
    manifest map mapping mark markers match matches maven max maxfail maximum md measure memory merge merged
    merges message messages meta method metrics milestone min minify minimal minor missing mock mode model
    modified module modules moved ms multi multiline name names namespace namespaces native nested network new
    newline no nocapture node noinput non none normal not notes null num number numbers numeric numstat object
    off offline old omit on once one oneline only open optimization optimize optional or order original others
    out outdated outdir outfile output outside overwrite package packages page parallel parent parents parser
    partial pass patch path paths pattern patterns peer perf performance pick pkg plain plan platform points
    pool porcelain port position precision prefer prefix prerelease present preserve preset pretty preview
    previous print priority private process processes prod production profile progress project projects
    properties public pull pure py python query quick quiet quote race random range ratio raw read rcfile
    readable showlocals readonly reason rebase record recurse recursive redundant ref reference reflog refresh
    refs regex regexp region regression related relative release reload remote remotes renames render repeat
    repo report reporter reporters reports require requirement requirements rerun reruns resolve resolved
    restore result results retries retry return reuse rev reverse revision right root rule rules run runs
    runtime rust safe sample save scale scan schema scheme scope screenshot sdk search seed select selector
    sensitive separator sequence serial server service services session set settings setup severity shard
    short shortstat show shuffle side signature signoff silent simple since single site size skip slow small
    smart snapshot snapshots sort sorted source sourcemap sources space spec speed split squash src ssr stable
    stack stacktrace stage staged standard start stat state static statistics stats status std stderr stdin
    stdout step stop stream strict string strings strip style styles stylish submodule submodules success
    suffix suite summary support suppress symbol symbolic symlinks sync syntax tab table tag tags tail target
    targets task tasks tb teardown template term test testing tests text thread threads threshold time timeout
    timeouts timestamps timing timings title to toml toolchain top toplevel topo total trace traceback track
    trailing transpile tree trim trunc ts tsconfig tty type typecheck types typescript ui under unified unique
    unit unknown unmatched unreachable unsorted unstable until untracked untyped unused update upgrade
    upstream usage use util v validate value variable variant venv verbose verbosity verify version versions
    view visual wait walk warn warning warnings watch where whitespace wide width with without word words work
    workers workflow workspace workspaces worktree write xml yaml yes zero zone bun turbo turbopack du
    filelimit noreport charset pcre ancestor abbrev dirstat shortlog tb compose wrap raw rawfile lint fixme
    todo cap nocolor jobs workers threadpool covermode coverpkg gate mine owner visibility comments body web
    mergeable reviews paginate slurp hostname connect dedupe uses keepalive ms seconds skipped only lib doc
    dts esmodule interop resolution jsx synthetic implicit emit decorators downlevel iteration consistent
    casing open handle leak isolate decoration simplify bail segments unicode human
"""


# The options of these programs are words after one dash, not clusters of letters.
WORD_OPTION_PROGRAMS = (
    "cmake mvn gradle go gcc g++ cc c++ clang clang++ java javac terraform xcodebuild kill sqlite3 duckdb"
)

# These options are made of harmless words, but run a command or widen what a program may do.
RISKY_OPTIONS = """
    --on-* --onSuccess *.on* --allow-write* --allow-env* --allow-all --init-file --rcfile --files0-from
    --inspect* --from-module -from-module --to-* --empty*Dir --server-option --upload* --no-*-package
"""
# The value of an option with such a name is a file or folder that gets written.
OUTPUT_OPTIONS = """
    -out --out --out-* --outDir --outdir --outFile --outfile --output --output-* --outputFile --*-output --log
    --log-file --logfile --junit* --*-report --report-file --report-dir --report-log --target-dir --build-dir
    --site-dir --cache-dir --export-* --coverageDirectory --results-directory
"""
# The value of an option with such a name only picks out names or text, and is not opened.
NAME_OPTIONS = "--exclude --exclude-dir --ignore --ignore-pattern --hide --label --format --pretty"
