"""What is known of wildcards. A rule has one only if it is listed here as safe."""

import re

# A package's routine script is the project's own code. Its name is whole words, so no other one is reached.
_SCRIPT = r"(test|lint|build|check|typecheck|type-check|format|fmt)(:[a-z][a-z0-9-]*)?"
PACKAGE_SCRIPT = re.compile(rf"((npm|pnpm|yarn|bun) run {_SCRIPT}|(pnpm|yarn) {_SCRIPT}|npm test)(?= |$)")
# These only make what is empty, and Claude Code checks their paths whatever a rule allows.
ANY_ARGUMENTS = re.compile(r"(mkdir|touch)(?= |$)")

# These only pass on what is piped into them. Any other program may run it, or write it into code.
FILTERS = re.compile(r"python3? -m json\.tool|tee( -a)? \S+\.log")
# With one of these, a program takes its orders from its input.
READS_ORDERS = re.compile(r"(^|[ =])(-|-i|--interactive|--pdb|--trace|i?pdb|/dev/(stdin|fd/\d+))( |$)")

# These hold only what anyone can download.
PUBLIC_FOLDERS = """
    ~/.cargo/registry ~/.rustup/toolchains ~/go/pkg/mod ~/.m2/repository /usr/include /usr/local/include
    /usr/local/go /usr/share/doc
""".split()
# Nothing runs these files of a project. The group is a folder, of which a rule covers one kind of file.
PROSE = re.compile(r"(?:(docs?)/.+|README|CHANGELOG|CONTRIBUTING|TODO)\.(md|rst|adoc)")

# Why some much-wished-for wildcards are not listed. This only words a refusal, and decides nothing.
ALSO_ADMITS = {
    r"(\S*/)?(python[\d.]*|node|bash|sh|zsh|ruby|perl|php|deno|npx|bunx|uvx|xargs|env|sudo|awk)": "any code",
    r"(uv|poetry|pdm|pipenv|docker) run|(docker|kubectl|bundle|pnpm) exec": "any program",
    r"(npm|pnpm|yarn|pip3?|uv|cargo|go) (install|add|get|i)": "any package, with its install script",
    r"pytest": "--basetemp, which empties any folder",
    r"cargo \w+": "--config, which can name a program to run",
    r"go (test|build|run|vet)": "-toolexec, which runs any program",
    r"make|just": "any target, and any file of targets",
    r"git (add|commit)": "--pathspec-from-file, which prints lines of any file",
    r"git (fetch|pull|push|clone)": "options that run any program, such as --upload-pack",
    r"git (checkout|switch|restore|reset|stash|clean|branch)": "options that discard work",
    r"git (log|diff|show)": "--output, which writes any file",
    r"git": "-c, which can name a program to run",
    r"gh \w+": "--repo on any host, and --jq, which prints secret variables",
    r"curl|wget": "sending any file to any host",
    r"sed|find|rg|fd|sort|tar": "options that run any program",
    r"rm|mv|cp|tee": "losing any file of the project",
}
