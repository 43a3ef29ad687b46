"""Programs that read, search, write and delete files."""

from llmtui.hook.rules.paths import MADE_BY_MKTEMP
from llmtui.hook.rules.schema import allow, deny, no_opinion

_PATTERNS = "-e|--regexp=pattern -f|--file=pattern-file"
_GREP = f"{_PATTERNS} --include=only --exclude=never --exclude-dir=never-folder --exclude-from=measure"
_RG = f"{_PATTERNS} -g|--glob|--iglob=glob -t|--type=type --pre|--hostname-bin=runs"
_DIFF = "-x|--exclude=skip -X|--exclude-from=measure"
# These name a file of names, and an error message shows each line of it that is none.
_NAMES_FROM = "--files0-from|--files-from=read"
_SED = "-e|--expression=sed -f|--file=runs"
_TAR = "-C|--directory=open --exclude=skip -I|-F|--to-command|--use-compress-program|--checkpoint-action=runs"
_TAR += " --info-script|--new-volume-script|--rsh-command|--rmt-command=runs"
_TAR_RISKS = "-P --absolute-names -T --files-from -h -f=*:* --file=*:*"
_ANY = "*"

# The long options of grep and ripgrep that are understood, beside those in their rules.
SEARCH_FLAGS = """
    --*-regexp --fixed-strings --pcre2 --ignore-case --smart-case --case-sensitive --invert-match --recursive
    --dereference-recursive --follow --hidden --no-ignore --no-ignore-* --unrestricted --files --count
    --count-matches --files-with-matches --files-without-match --quiet --silent --only-matching --line-number
    --no-line-number --with-filename --no-filename --no-messages --heading --no-heading --color --colour
    --column --context --after-context --before-context --max-count --max-depth --max-columns --multiline
    --text --null --multiline-dotall --line-buffered --binary-files --byte-offset --sort --stats --trim
    --vimgrep --json --type-not --cached --untracked --full-name --break --no-color
"""
FIND_TESTS = """
    ( ) ! -a -and -o -or -not -print -print0 -prune -ls -empty -depth -xdev -mount -quit -true -false
    -readable -writable -executable -nouser -nogroup -daystart -follow -noleaf
"""
FIND_TESTS_WITH_VALUE = """
    -name -iname -*path -*wholename -*regex -regextype -type -xtype -maxdepth -mindepth -size -*time -*min
    -newer* -perm -user -group -links -inum -lname -ilname -printf -uid -gid -fstype -samefile
"""

RULES = (
    # Looking
    allow("files.list", "ls", "list", options=_ANY, prints="entries"),
    allow("files.list", "eza|exa|lsd|stat|df|realpath|readlink", "list", options=_ANY),
    allow("files.sizes", "du", "list", takes=f"-d|-t|-B|-I|--exclude|--max-depth {_NAMES_FROM}"),
    no_opinion("files.tree", "tree", "read", when="--from*"),
    allow("files.tree", "tree", "search",
          takes="-L|-I|-P|--filelimit -o=write --hintro|--houtro|--infofile=read",
          options="--dirsfirst --gitignore --prune", unless="-R"),
    allow("files.find", "find", "find", options=_ANY),
    allow("files.find", "fd", "text search",
          takes="-e|-t|-d|-E|--extension|--type|--exclude -x|-X|--exec=remote --exec-batch=remote",
          unless="-x -X --exec --exec-batch", prints="names"),
    no_opinion("files.endless", "cat", "read", when="/dev/zero|/dev/*random"),
    allow("files.read", "cat", "read", options=_ANY, prints="input"),
    allow("files.read", "head|tail", "read", takes="-n|-c|--lines|--bytes", options=_ANY, prints="lines"),
    allow("files.read", "cut", "read", takes="-d|-f|-c|-b", options=_ANY),
    allow("files.read", "paste", "read", takes="-d", options=_ANY),
    allow("files.read", "column", "read", takes="-s|-c|-o", options=_ANY),
    allow("files.measure", "wc", "measure", takes=_NAMES_FROM, options=_ANY, prints="number"),
    allow("files.read", "md5sum|cksum|sha1sum|sha256sum|sha512sum|shasum|b2sum", "read", when="-c|--c*",
          options=_ANY),
    allow("files.measure", "md5|md5sum|cksum|sha1sum|sha256sum|sha512sum|shasum|b2sum|tokei|scc", "measure",
          options=_ANY),
    allow("files.measure", "file|cloc", "measure", options="--mime*",
          takes=f"-f|-m|-M|--magic-file|--list-file=read {_NAMES_FROM} -F", unless="-C --out --report-file"),
    allow("files.measure", "diff", "measure", when="-q|--brief", takes=_DIFF, options=_ANY),
    allow("files.measure", "cmp", "measure", when="-s|--silent|--quiet", options=_ANY),
    allow("files.compare", "diff|colordiff", "compare", takes=f"{_DIFF} --from-file|--to-file=compare",
          options=_ANY),
    allow("files.read",
          "join|bc|nl|tac|fold|fmt|expand|unexpand|pr|tsort|comm|cmp|od|hexdump|strings|zcat|bzcat|xzcat|nm|"
          "size|"
          "readelf|otool", "read", options=_ANY),
    allow("files.read", "less|more|bat|objdump|pdfinfo|identify|ffprobe|xmllint", "read",
          options="--noout --xpath --paging --mime*", unless="+* -o -O -C --log-file --output --out"),
    allow("files.decode", "base64|base32", "read", when="-d|-D|--decode", options=_ANY, unless="-o --output",
          prints="foreign"),
    allow("files.decode", "rev|gunzip|xxd", "read write", when="()|-r", unless="-d", prints="foreign"),
    allow("files.read", "base64|base32|rev", "read", takes="-w -o|--output=write -i=read"),
    allow("files.read", "uniq", "read write", takes="-s|-f|-w"),
    allow("files.read", "xxd", "read write", takes="-l|-s|-c|-g"),
    allow("files.read", "iconv", "read", takes="-f|-t -o|--output=write"),
    allow("files.split", "split", "read write", takes="-l|-b|-n|-a --filter=runs"),
    allow("files.sort", "sort|shuf", "read",
          takes=f"-o|--output=write -k|-t -T=create --compress-program=runs {_NAMES_FROM}",
          prints="lines"),
    allow("files.filter", "tr|expr|dirname|cal|numfmt|tput|factor", options=_ANY),
    allow("files.numbers", "seq", options=_ANY, prints="number"),
    allow("files.nothing", "true|false|:|sleep|wait", options=_ANY, prints="nothing"),
    allow("files.name", "basename", options=_ANY, prints="base"),
    allow("files.search", "grep", "pattern scan", when="-l|-L|--files-with*", takes=_GREP, options=_ANY,
          prints="names"),
    allow("files.search", "grep", "pattern scan", takes=_GREP, options=_ANY, prints="lines"),
    allow("files.search", "rg", "search", when="--files", takes=_RG, prints="names"),
    allow("files.search", "rg", "pattern scan", when="-l|--files-with*", takes=_RG, prints="names"),
    allow("files.search", "rg|ag|ack", "pattern scan", takes=_RG, options=SEARCH_FLAGS),
    allow("files.json", "jq|yq", "jq write", when="-i|--inplace"),
    allow("files.json", "yq eval|e", "jq read", unless="-s"),
    no_opinion("files.json", "yq", "jq read", when="-s"),
    allow("files.json", "jq|yq", "jq read", takes="-f|--from-file=program-file --indent",
          options="--slurp --compact-output --join-output"),
    allow("files.awk", "awk", "awk read", takes="-F|-v -e|--source=awk -f|--file|-i|--include|-l|-E=runs",
          unless="-o -p -d -W --pretty-print --profile --dump-variables"),
    allow("files.sed", "sed", "sed write", when="-i*|-I*|--in*", takes=_SED, options="--in-place",
          unless="-n d D Q z 1,$d"),
    allow("files.sed", "sed", "sed read", takes=_SED),
    allow("files.sed", "perl", "write", when="-i -p -e", takes="-e=substitution",
          options="-pi -p -i -i.bak -0pi"),
    no_opinion("files.edit", "perl", "write", when="-i -e", takes="-e=code"),
    # Writing
    allow("files.create", "mkdir", "create", takes="-m|--mode=mode", options=_ANY, prints="nothing"),
    allow("files.create", "touch", "write", takes="-d|-t|-r", options=_ANY, prints="nothing"),
    allow("files.temporary", "mktemp", "create", takes="-p|--tmpdir=create -t|--suffix",
          prints=f"={MADE_BY_MKTEMP}"),
    allow("files.write", "tee", "write", options=_ANY, prints="input"),
    allow("files.env-template", "cp .env.example|.env.sample|.env.template|.env.dist", "new"),
    allow("files.copy", "cp", "copy", when="-t|--target-directory", takes="-t|--target-directory=into",
          unless="-s -l --link --symbolic-link --parents"),
    allow("files.copy", "cp", "copy* into", unless="-s -l --link --symbolic-link --parents --t*"),
    no_opinion("files.move", "mv", "move", when="-t|--target-directory", takes="-t|--target-directory=into"),
    allow("files.move", "mv", "move* into", unless="--t*"),
    no_opinion("files.install", "install", "copy* into", takes="-m|--mode=mode -o|-g"),
    allow("files.link", "ln", "open* into", unless="-t --t* *..*"),
    allow("files.patch", "patch", "write read",
          takes="-p -i|--input=read -o|--output=write -d|--directory=use", stdin="patch", here="open"),
    allow("files.convert", "dos2unix|unix2dos|gzip|gunzip|bzip2|bunzip2|xz|unxz|zstd", "move",
          options="--decompress"),
    no_opinion("files.edit", "vi|vim|nvim|nano|emacs|ed|ex|sponge", "write", takes="-c|--cmd=runs"),
    no_opinion("files.truncate", "truncate", "write", takes="-s|--size|-r"),
    no_opinion("files.dd", "dd", "dd"),
    # Archives
    no_opinion("files.archive", "tar", "wipe", when="--remove-files", takes=f"{_TAR} -f|--file=write"),
    allow("files.archive", "tar", when="-t|--list", takes=f"{_TAR} -f|--file=read"),
    allow("files.archive", "tar", "pack", when="-c|--create", takes=f"{_TAR} -f|--file=write",
          unless=_TAR_RISKS, prints="private"),
    allow("files.unpack", "tar", "write", when="-x|--extract -f|--file",
          takes=f"{_TAR} -f|--file=run -C|--directory=write", unless=f"{_TAR_RISKS} --file=- -f=-",
          options="--strip-components", here="open"),
    allow("files.archive", "zip", "write pack", takes="-x=skip -P -TT|--unzip-command=runs",
          unless="--move --test",
          prints="private"),
    allow("files.archive", "unzip|zipinfo", "read text", when="-l|-t|-v"),
    allow("files.unpack", "unzip", "run write", takes="-d=write", here="open"),
    # Deleting
    deny("delete.no-preserve-root", "rm|chmod|chown", "Switches off the protection of /",
         when="--no-preserve-root"),
    allow("files.delete", "rm", "wipe", when="-r|-R|--r*", options=_ANY, prints="nothing"),
    allow("files.delete", "rm|unlink", "delete", options=_ANY, prints="nothing"),
    allow("files.delete", "rimraf|trash|trash-put", "wipe"),
    allow("files.delete-empty", "rmdir", "create", options=_ANY),
    no_opinion("files.shred", "shred|srm|wipe", "shred", takes="-n|-s"),
    # Permissions
    no_opinion("files.chmod", "chmod", "write", when="-x|-w|-r|--ref*"),
    allow("files.chmod", "chmod", "mode mode-of", options="-R --recursive"),
    no_opinion("files.chown", "chown|chgrp|chattr|setfacl|setcap", "text chmod"),
)  # fmt: skip
