"""Programs that read, search, write and delete files."""

from llmtui.hook.rules.schema import allow, deny, no_opinion

_GREP = "-e|--regexp=pattern -f|--file=read -A|-B|-C|-m|--max-count|--context|--exclude|--exclude-dir"
_RG = (
    f"{_GREP} -g|--glob|--iglob=stage -t|-T|--type|--type-not|-r|--replace|-j|-M|--max-depth|--sort "
    "--pre=runs"
)
_SED = "-e|--expression=sed -f|--file=runs"
_TAR = "-C|--directory=open --exclude -I|-F|--to-command|--use-compress-program|--checkpoint-action=runs"
_TAR += " --info-script|--new-volume-script|--rsh-command|--rmt-command=runs"
_TAR_RISKS = "-P --absolute-names -T --files-from -h -f=*:* --file=*:*"
_ANY = "*"

FIND_TESTS = """
    ( ) ! -a -and -o -or -not -print -print0 -prune -ls -empty -depth -xdev -mount -quit -true -false
    -readable -writable -executable -nouser -nogroup -daystart
"""
FIND_TESTS_WITH_VALUE = """
    -name -iname -*path -*wholename -*regex -regextype -type -xtype -maxdepth -mindepth -size -*time -*min
    -newer* -perm -user -group -links -inum -lname -printf
"""

RULES = (
    # Looking
    allow("files.list", "ls", "list", options=_ANY, prints="entries"),
    allow("files.list", "eza|exa|lsd|stat|df|realpath|readlink", "list", options=_ANY),
    allow("files.sizes", "du", "list", takes="-d|-t|-B|--exclude|--max-depth"),
    allow("files.tree", "tree", "search", takes="-L|-I|-P -o=write",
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
    allow("files.read",
          "join|bc|wc|nl|tac|fold|fmt|expand|comm|cmp|od|hexdump|strings|zcat|bzcat|xzcat|md5|md5sum|cksum|"
          "sha1sum|sha256sum|sha512sum|shasum|nm|size|readelf|otool|diff|colordiff|tokei|scc", "read",
          options=_ANY),
    allow("files.read", "less|more|bat|file|objdump|cloc|pdfinfo|identify|ffprobe|xmllint", "read",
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
          takes="-o|--output=write -k|-t -T=create --compress-program=runs",
          prints="lines"),
    allow("files.filter", "tr|seq|expr|dirname|cal", options=_ANY),
    allow("files.nothing", "true|false|:|sleep|wait", options=_ANY, prints="nothing"),
    allow("files.name", "basename", options=_ANY, prints="base"),
    allow("files.search", "grep", "pattern scan", when="-l", takes=f"{_GREP} --include=read", options=_ANY,
          prints="names"),
    allow("files.search", "grep", "pattern scan", takes=f"{_GREP} --include=read", options=_ANY,
          prints="lines"),
    allow("files.search", "rg", "search", when="--files", takes=_RG, prints="names"),
    allow("files.search", "rg", "pattern scan", when="-l", takes=_RG, prints="names"),
    allow("files.search", "rg|ag|ack", "pattern scan", takes=_RG,
          options="--pcre2 --fixed-strings --vimgrep"),
    allow("files.json", "jq|yq", "jq write", when="-i|--inplace"),
    allow("files.json", "yq eval|e", "jq read", unless="-s"),
    no_opinion("files.json", "yq", "jq read", when="-s"),
    allow("files.json", "jq|yq", "jq read", takes="-f|--from-file=program-file --arg|--argjson|--indent",
          options="--slurp --compact-output --join-output"),
    allow("files.awk", "awk", "awk read", takes="-F|-v -e|--source=awk -f|--file|-i|--include|-l|-E=runs",
          unless="-o -p -d -W --pretty-print --profile --dump-variables"),
    allow("files.sed", "sed", "sed write", when="-i*|-I*|--in*", takes=_SED, options="--in-place",
          unless="-n d"),
    allow("files.sed", "sed", "sed read", takes=_SED),
    allow("files.sed", "perl", "write", when="-i -p -e", takes="-e=substitution",
          options="-pi -p -i -i.bak -0pi"),
    no_opinion("files.edit", "perl", "write", when="-i -e", takes="-e=code"),
    # Writing
    allow("files.create", "mkdir", "create", takes="-m|--mode", options=_ANY, prints="nothing"),
    allow("files.create", "touch", "write", takes="-d|-t|-r", options=_ANY, prints="nothing"),
    allow("files.temporary", "mktemp", "create", takes="-p|--tmpdir=create -t|--suffix",
          prints="=/tmp/made-by-mktemp"),
    allow("files.write", "tee", "write", options=_ANY, prints="input"),
    allow("files.env-template", "cp .env.example|.env.sample|.env.template|.env.dist", "new"),
    allow("files.copy", "cp", "copy", when="-t|--target-directory", takes="-t|--target-directory=into",
          unless="-s -l --link --symbolic-link --parents"),
    allow("files.copy", "cp", "copy* into", unless="-s -l --link --symbolic-link --parents --t*"),
    no_opinion("files.move", "mv", "move", when="-t|--target-directory", takes="-t|--target-directory=into"),
    allow("files.move", "mv", "move* into", unless="--t*"),
    no_opinion("files.install", "install", "copy* into", takes="-m|-o|-g"),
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
    allow("files.archive", "zip", "write pack", takes="-x|-P -TT|--unzip-command=runs",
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
    deny("chmod.setuid", "chmod", "Lets a program run with its owner's rights",
         when="*+s|*+*s|4755|4777|4750|6755"),
    deny("chmod.open-tree", "chmod", "Opens or locks a whole tree for everyone",
         when="-R|--recursive 777|0777|666|000|a+rwx|a+w|o+w|ugo+rwx"),
    no_opinion("files.chmod", "chmod", "write", when="-x|-w"),
    no_opinion("files.chmod", "chmod", "text write", when="*7|*6|*3|*2|000|*o+*w*|a+*w*"),
    allow("files.chmod", "chmod", "text write", when="755|0755|644|0644|664|775", unless="-R --reference"),
    allow("files.chmod", "chmod", "text chmod", when="+x|u+x|a+x|ug+x|600|0600|700|0700|400|u+w|go-rwx",
          unless="-R"),
    no_opinion("files.chmod", "chmod", "text chmod"),
    no_opinion("files.chown", "chown|chgrp|chattr|setfacl|setcap", "text chmod"),
)  # fmt: skip
