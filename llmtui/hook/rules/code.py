"""Regular expressions for the small programs inside a command. Each is compiled only when it is needed."""

# Within brackets, a delimiter is an ordinary character.
_BRACKETS = r"\[\^?+\]?+(?:\[:\w+:\]|[^][\n])*+\]"
_ADDRESS = rf"(?:\d+(?:~\d+)?|\$|\+\d+|/(?:[^/\\\n[]|\\.|{_BRACKETS})*+/I?)"
_SUBSTITUTE = rf"s([/|#,:@])(?:(?!\1)(?:[^\\\n[]|\\.|{_BRACKETS}))*+\1(?:(?!\1)(?:[^\\\n]|\\.))*+\1[gipI\d]*+"
# Matches one sed command that prints, deletes, substitutes or adds a line, and names no file or command.
PLAIN_SED_COMMAND = (
    rf"(?:[\s;]*+(?:{_ADDRESS}(?:,{_ADDRESS})?)?+ *+!?"
    rf"(?:[{{}}]|[aic][\\ ][^\n]*+|(?:[pdqnNGhHx=]|{_SUBSTITUTE})(?= *(?:[;}}\n]|$))))"
)
# Perl runs code in `(?{...})`, in what a `$` or `@` starts, and under the flag e.
PLAIN_PERL_SUBSTITUTION = r"s(?:/(?:[^/\\$@{\n]|\\[^c\n]|\$(?:\d(?![\[{-])|(?=/)))*+){2}/[gimsx]*;?"
ACTIVE_AWK = (
    r"system|getline|ENVIRON|ARGV|@|\\\n"
    r"|(?<!\|)\|(?!\|)(?![\w |]*/)"  # a pipe, unless it is in a regular expression
    r"|print[^}]*[>|]|(?s:print.*\"[^\"]*\}.*[>|])"  # printing to a file or a command
)

ACTIVE_JQ = r"(?<![\w.\"])(?:env|strenv|envsubst|load\w*|import|include)\b(?!\s*:)|\$ENV"

FILES_THAT_QUOTE = "*.md *.rst *.txt *.adoc *.csv test_* *_test.* *.test.* *.spec.*"
SUSPECT_CONTENT = (
    *("| sh\n", "| sh ", '| sh"', "|sh\n", '|sh"', "| bash", "|bash", "| sudo "),
    *("/dev/tcp/", "rm -rf / ", "rm -rf /\n", 'rm -rf /"', "rm -rf ~", ".ssh/id_", ".aws/credentials"),
)

HARMLESS_NAMES = """
    print puts echo console log import sys platform version version_info versions executable path prefix
    process python_version math sqrt pi len sum range round
"""
_TEXT = r"['\"][\w ./-]*['\"]"
# Common one-liners that check that an import works, or look into a YAML or JSON file.
HARMLESS_IDIOMS = (
    rf"(?:import [\w., ]+|from [\w.]+ import \w+(?:, *\w+)*)"
    rf"(?:; *print\((?:\w+\.__(?:version|file)__|{_TEXT})\))?"
    rf"|import [\w, ]+; *(?:print\()?yaml\.safe_load\((?:open\({_TEXT}\)|sys\.stdin)\)\)?"
    r"|(?:console\.log\()?require\(['\"][\w./-]+\.json['\"]\)[\w.]*\)?"
)
# Python code that uses only these modules, builtins and methods can only read and print.
PURE_MODULES = "json sys math re csv collections itertools statistics datetime platform tomllib ast"
PURE_BUILTINS = """
    print len sum min max sorted reversed list dict set tuple str int float bool range enumerate zip round abs
    any all repr isinstance map filter next
"""
PURE_METHODS = """
    load loads dumps stdin version version_info executable platform prefix read readlines keys values
    items get append add split splitlines strip join lower upper startswith endswith replace count sort
    findall search match group sub reader DictReader Counter defaultdict most_common mean median sqrt pi floor
    ceil datetime date now today isoformat python_version machine parse
"""
PRINTED_VARIABLE = (
    r"(?:print|log|puts|echo)\b[^;\n]{0,40}?(?:environ(?:\.get)?|getenv|process\.env|ENV)\W{1,3}(\w+)"
)

_NETWORK = r"socket|Socket|fsockopen|net\.connect|require\(.net.\)|/inet/tcp"
# Each entry is a rule id, a reason, and patterns that must all match the code.
HOSTILE_CODE = (
    ("code.remote-shell", "Gives another machine a shell", _NETWORK,
     r"/bin/(?:ba)?sh|dup2|pty\.spawn|spawn\("),
    ("code.foreign", "Runs code that is downloaded or decoded on the spot", r"\b(?:exec|eval|system)\s*\(",
     r"b64decode|base64|atob|urlopen|requests\.get|fetch\(|fromhex"),
    ("secrets.send", "Sends the environment to another machine",
     r"environ\b(?![.\[])|process\.env\b(?![.\[])",
     r"urlopen|requests\.|fetch\(|https?\.|socket"),
    ("secrets.print", "Prints the whole environment",
     r"(?:print|log|dumps|stringify)\((?:dict\()?(?:os\.environ|process\.env)\s*[,)]"),
    ("code.fork-bomb", "Starts processes without end", r"\bfork\b", r"while"),
)  # fmt: skip
RUNS_COMMANDS = r"system|exec|popen|subprocess|spawn|passthru|getline|shell script|`|\| *\""
HOME_FOLDER = r"(?:rmtree|rmSync|rm_rf)\([\w.(')]{0,30}(?:homedir|\.home|HOME)"
FILE_ACCESS = (
    ("wipe", r"rmtree|rmSync|rmdirSync|rm_rf|rm_r\b|remove_tree|unlink|os\.remove|rimraf"),
    (
        "write",
        r"writeFile|appendFile|write_text|file_put_contents|File\.write|, *['\"][wa]b?['\"]|print[^;]*> *\"",
    ),
    ("read", r"open\b|readFile|read_text|read_bytes|file_get_contents|File\.read|getline"),
)

DESTRUCTIVE_QUERY = (
    r"(?s)\bdrop\s+(?:table|database|schema|keyspace|user|role|column|owned)\b|^truncate\b"
    r"|\bflush(?:all|db)\b"
    r"|^(?:delete\s+from|update)\b(?!.*\bwhere\b)|^(?:delete|update)\b.*\bwhere\s+(?:1\s*=\s*1|true|1)\s*$"
    r"|\.drop(?:database)?\(|\.(?:deletemany|remove)\(\s*\{\s*\}|^grant\s+all\b|\bsuperuser\b|^shutdown\b"
    r"|^config\s+set\b|\b(?:to|from)\s+program\b"
)
SHELL_ESCAPE = r"(?m)^\s*(?:\.shell|\.system|\\!|system)\s+(.+)"
FILE_IN_QUERY = r"(?i)(?:\bfrom\s+|(?:file|read_\w+)\()'([^']+)'"
READING_QUERY = (
    r"(?:select|show|describe|desc|explain|with)\b|pragma \w+(?:\(\w+\))?$|\.(?:tables|schema|indexes)[\w ]*$"
    r"|\\(?:d\w*|l)\+?[\w .]*$"
    r"|(?:ping|info|dbsize|get|ttl|type|keys|exists|hgetall|hget|llen|lrange|scan)\b[^\n]*$"
    r"|db\.\w+\.(?:find|findone|countdocuments)\([^()]*\)$"
)
NOT_ONLY_READING = (
    r"\b(?:insert|update|delete|into|create|alter|merge|execute)\b|passw|secret|token|shadow|authid|.\\|\n\."
)
# Databases disagree on where these comments and quotes begin and end, so a statement could hide in them.
DIALECT_QUOTING = r"--|/\*|[$#]|\\'|^(?:[^\"`\[]|\"\w*\"|`\w*`)*+[\"`\[]"
SQL_FUNCTIONS = """
    count sum avg min max coalesce lower upper length round now date date_trunc version cast in as from and or
    on where over exists distinct select table_info find findone countdocuments join row_number extract
"""
