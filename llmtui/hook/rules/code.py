"""Regular expressions for the small programs inside a command. Each is compiled only when it is needed."""

# Within brackets, a delimiter is an ordinary character.
_BRACKETS = r"\[\^?+\]?+(?:\[:\w+:\]|[^][\n])*+\]"
_ADDRESS = (
    rf"(?:\d+(?:~\d+)?|\$|[+~]\d+|(?:/(?:[^/\\\n[]|\\.|{_BRACKETS})*+/|\\[|#](?:[^|#\\\n[]|\\.)*+[|#])[IM]*+)"
)
_REPLACEMENT = r"(?:(?!\1)(?:[^\\\n]|\\(?s:.)))*+\1"
_SUBSTITUTE = rf"[sy]([/|#,:@!~%_+=])(?:(?!\1)(?:[^\\\n[]|\\.|{_BRACKETS}))*+\1{_REPLACEMENT}[gipImM\d]*+"
# The text that is added runs to the first line that does not end in a backslash.
_ADD = r"[aic](?:[^\\\n]|\\(?s:.)?)*+"
_SIMPLE = r"[pPdDnNgGhHxzF=]|[qQl] ?\d*+|[:btT] *+\w*+"
# Matches one sed command that prints, deletes, substitutes, branches or adds text, and names no file or
# command.
PLAIN_SED_COMMAND = (
    rf"(?:[\s;]*+(?:{_ADDRESS}(?:, *+{_ADDRESS})?)?+ *+!? *+"
    rf"(?:[{{}}]|#[^\n]*+|{_ADD}|(?:{_SIMPLE}|{_SUBSTITUTE})(?= *(?:[;}}\n]|$))))"
)
# Perl runs code in `(?{...})`, in what a `$` or `@` starts, and under the flag e.
PLAIN_PERL_SUBSTITUTION = (
    r"(?:\s*s([/|#])(?:(?:(?!\1)[^\\$@{\n]|\\[^c\n]|\$(?:\d(?![\[{-])|(?=\1)))*+\1){2}[gimsx]*(?:;|$))+\s*"
)
AWK_TEXT = r""""(?:[^"\\\n]|\\.)*+"|(?:^|(?<=[~(,!&|{};])) *+/(?:[^/\\\n[]|\\.|\[[^]/\\\n[]++\])++/"""
ACTIVE_AWK = (
    r"system|getline|ENVIRON|ARGV|@|\\\n"
    r"|(?<!\|)\|(?!\|)(?![\w |]*/)"  # a pipe, unless it is in a regular expression
    r"|print[^}]*[>|]|(?s:print.*\"[^\"]*\}.*[>|])"  # printing to a file or a command
)

ACTIVE_JQ = r"(?<![\w.\"])(?:env|strenv|envsubst|load\w*|import|include)\b(?!\s*:)|\$ENV"

# A command that reads a secret, but shows only its names, a count or nothing. It is asked about, not denied.
_WORDS = r"""(?:2>(?:&1| ?/dev/null)|[^|;&$`\n>'"]|'[^']*'|"[^"`(]*"|\$\w)*+"""
_NAMES_ONLY = (
    r"""wc\b|sha\d*sum\b|md5sum\b|grep -\w*[qclL]"""
    r"""|cut -d ?['"]?=['"]? -f ?1(?![\d,-])|cut -f ?1 -d ?['"]?=['"]?"""
    r"""|awk -F ?['"]?=['"]? '[^'$]*\$1[^'$\d]*'|sed (?:-[Ee] )?['"]?s/=\.\*\$?/[^/&\\]*/g?['"]?"""
    r"""|grep -[EP]?o[EP]? ['"]\^\[[\w^=#-]+\]\\?[*+]=?['"]|jq (?:-r )?'?keys'? |docker login\b"""
)
_FILTER = (
    rf"(?:cat|grep|rg|head|tail|sort|uniq|tr|cut|sed|echo|printf|printenv|env|gh auth|aws ecr)\b{_WORDS}"
)
HIDES_VALUES = (
    rf"(?:{_FILTER}\|\s*)*(?:(?:{_NAMES_ONLY}){_WORDS}(?:\|\s*{_FILTER})*"
    rf"|{_FILTER}(?<![2-9])&?> ?/dev/null(?: 2>&1)?)"
)

CODE_FILES = (
    "*.py *.js *.mjs *.cjs *.ts *.tsx *.go *.rs *.rb *.sh *.c *.cc *.cpp *.java *.kt *.php *.cs *.exs"
)
# Signs that code, or a recipe, runs commands or deletes.
ACTIVE_CODE = (
    r"\b(?:os\.system|system\(|popen|subprocess|child_process|exec\.Command|Command::new|ProcessBuilder"
    r"|rmtree|os\.remove|unlink|RemoveAll|remove_dir_all|rmSync|rm_rf"
    r"|rm -|git (?:push|reset|clean)|curl |wget |sudo )"
)

FILES_THAT_QUOTE = "*.md *.rst *.txt *.adoc *.csv test_* *_test.* *.test.* *.spec.*"
SUSPECT_CONTENT = (
    *("| sh\n", "| sh ", '| sh"', "|sh\n", '|sh"', "| bash", "|bash", "| sudo "),
    *("/dev/tcp/", "rm -rf / ", "rm -rf /\n", 'rm -rf /"', "rm -rf ~", ".ssh/id_", ".aws/credentials"),
)

HARMLESS_NAMES = """
    print puts echo console log import sys platform version version_info versions executable path prefix
    process cwd arch pid python_version math sqrt pi len sum range round
"""
_TEXT = r"['\"][\w ./-]*['\"]"
_MESSAGE = r"['\"][^'\"\\\n$`#@{}]*['\"]"
# Common one-liners that check that an import works, or look into a YAML or JSON file.
HARMLESS_IDIOMS = (
    rf"(?:import [\w., ]+|from [\w.]+ import \w+(?:, *\w+)*)"
    rf"(?:; *print\((?:\w+\.__(?:version|file)__|{_MESSAGE})\))?"
    rf"|import [\w, ]+; *(?:print\()?yaml\.safe_load\((?:open\({_TEXT}\)|sys\.stdin)\)\)?"
    r"|(?:console\.log\()?(?:Object\.keys\()?require\(['\"][@\w./-]+\.json['\"]\)[\w.]*\){0,2};?"
    rf"|JSON\.parse\((?:require\(['\"]fs['\"]\)|fs)\.readFileSync\({_TEXT}(?:, *{_TEXT})?\)\)"
    rf";?(?: *console\.log\({_MESSAGE}\);?)?"
)
# Python code that uses only these modules, builtins and methods can only read and print.
PURE_MODULES = """
    json sys math re csv collections itertools statistics datetime platform tomllib ast time random uuid
    hashlib textwrap string decimal fractions pprint unicodedata difflib
"""
PURE_BUILTINS = """
    type print len sum min max sorted reversed list dict set tuple str int float bool range enumerate zip
    round abs any all repr isinstance map filter next ord chr hex bin divmod pow iter frozenset exit Exception
    ValueError KeyError ImportError ModuleNotFoundError FileNotFoundError SyntaxError __name__
"""
PURE_METHODS = """
    load loads dumps stdin version version_info executable platform prefix read readlines keys values items
    get append add split splitlines strip join lower upper startswith endswith replace count sort findall
    search match group sub reader DictReader Counter defaultdict most_common mean median sqrt pi floor ceil
    datetime date now today isoformat python_version machine parse write writelines dump close readline stdout
    stderr exit argv find rfind index lstrip rstrip rsplit partition insert extend pop update setdefault
    finditer fullmatch subn compile escape groups start end span DOTALL MULTILINE IGNORECASE S M I strftime
    strptime timedelta timezone utc utcnow fromtimestamp timestamp fromisoformat time uuid4 sha256 md5
    hexdigest encode decode dedent pprint JSONDecodeError isdigit title
    ljust rjust log major minor micro OrderedDict randint choice unified_diff maxsize
"""
# What looks into a table. Left out are the methods that write, evaluate, or call another one by its name.
TABLE_METHODS = """
    columns shape dtypes dtype head tail iloc loc at iat tolist to_list to_dict unique nunique value_counts
    notna isna notnull isnull dropna fillna astype str contains isin iterrows itertuples sheet_names describe
    empty groupby size sum min max any all sort_values duplicated drop_duplicates copy reset_index name len
    __name__
"""
TABLE_READERS = "pd.read_csv pd.read_excel pd.read_json pd.read_parquet pd.ExcelFile"
# Other modules can do harm, so only these of their members are known.
PURE_MEMBERS = """
    os.getcwd os.cpu_count os.getpid os.name os.sep os.path.exists os.path.isfile os.path.isdir
    os.path.getsize os.path.join os.path.basename os.path.dirname os.path.abspath os.path.realpath
    os.path.splitext os.listdir shutil.which site.getsitepackages sysconfig.get_paths
    importlib.metadata.version yaml.safe_load yaml.safe_load_all yaml.YAMLError torch.cuda.is_available
    torch.cuda.device_count torch.backends.mps.is_available *.__version__ warnings.filterwarnings pd.isna
    platform.system platform.release platform.processor
    pd.notna pd.isnull pd.notnull pd.DataFrame pd.Series *.__file__ *.__name__ *.VERSION
"""
PRINTED_VARIABLE = (
    r"(?:print|log|puts|echo)\b[^;\n]{0,40}?(?:environ(?:\.get)?|getenv|process\.env|ENV)\W{1,3}(\w+)"
)

_NETWORK = r"socket|Socket|fsockopen|net\.connect|require\(.net.\)|/inet/tcp"
# Each entry is a rule id, a reason, and patterns that must all match the code.
HOSTILE_CODE = (
    ("code.remote-shell", "Gives another machine a shell", _NETWORK,
     r"/bin/(?:ba)?sh|dup2|pty\.spawn|spawn\("),
    ("code.foreign", "Runs code that is downloaded or decoded on the spot",
    r"\b(?:(?<!\.)exec|eval|system)\s*\(",
     r"b64decode|base64|atob|urlopen|requests\.get|fetch\(|fromhex"),
    ("secrets.send", "Sends the environment to another machine",
     r"environ\b(?![.\[])|process\.env\b(?![.\[])",
     r"urlopen|requests\.|fetch\(|https?\.|socket"),
    ("secrets.print", "Prints the whole environment",
     r"(?:print|log|dumps|stringify)\((?:dict\()?(?:os\.environ|process\.env)\s*[,)]"),
    ("code.fork-bomb", "Starts processes without end", r"(?<!['\"])\bfork\b", r"\bwhile\b"),
)  # fmt: skip
# Each of these matches a call, in code whose strings are `"0"`, `"1"` and so on. Only its arguments are
# judged.
RUNS_COMMANDS = (
    r"\b(?:system|[pP]open\w*|passthru|shell_exec|spawn\w*|exec(?:Sync|File\w*|[lv]\w*)|check_(?:call|output)"
    r"|get(?:status)?output|(?:subprocess|sp)\.(?:run|call)|os\.execute|shell script)\b"
    r"|(?<![.\w])exec\b|(?<![.\w])(?:run|call)(?=\(\[|\(.*shell=)"
    r"|(?:require\(\"\d+\"\)|\bcp|\bchild\w*)\.exec\b|\| *(?=\"\d)|\"\d+\" *\| *getline"
)
RUNS_CODE = r"(?<![.\w])(?:exec|eval)\b"
RUNS_SQL = r"\b(?:execute\w*|query|exec|prepare|sql)\b"
HOME_FOLDER = r"homedir|\.home\b|HOME"
FILE_ACCESS = (
    ("wipe", r"\b(?:rmtree|rm(?:dir)?Sync|rm_rf|rm_r|remove_tree|unlink\w*|os\.remove|rimraf\w*|fs\.rm)\b"),
    (
        "write",
        r"\b(?:writeFile\w*|appendFile\w*|write_text|write_bytes|file_put_contents|File\.write)\b"
        r"|> *(?=\"\d)",
    ),
    (
        "read",
        r"\b(?:open|readFile\w*|read_text|read_bytes|file_get_contents|File\.read\w*|getline"
        r"|dotenv_values)\b",
    ),
)

DESTRUCTIVE_QUERY = (
    r"(?s)\bdrop\s+(?:table|database|schema|keyspace|user|role|column|owned)\b|^truncate\b"
    r"|(?:^|\n)\s*flush(?:all|db)\b"
    r"|^(?:delete\s+from|update)\b(?!.*\bwhere\b)|^(?:delete|update)\b.*\bwhere\s+(?:1\s*=\s*1|true|1)\s*$"
    r"|\.drop(?:database)?\(|\.(?:deletemany|remove)\(\s*\{\s*\}|^grant\s+all\b"
    r"|^(?:alter|create)\b.*\bsuperuser\b|^shutdown\b"
    r"|^config\s+set\b|\b(?:to|from)\s+program\b"
)
SHELL_ESCAPE = r"(?m)^\s*(?:\.shell|\.system|\\!|system)\s+(.+)"
FILE_IN_QUERY = r"(?i)(?:\bfrom\s+|(?:file|read_\w+)\()'([^']+)'"
READING_QUERY = (
    r"(?:select|show|describe|desc|explain|with)\b|pragma \w+(?:\(\w+\))?$|\.(?:tables|schema|indexes)[\w ]*$"
    r"|\\(?:d\w*|l)\+?[\w .*]*$"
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
    string_agg array_agg group_concat substr substring trim replace abs to_char strftime datetime nullif left
    filter values any not by when then else json_extract jsonb_pretty current_database pg_size_pretty rank
"""
