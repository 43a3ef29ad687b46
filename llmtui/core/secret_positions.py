"""The positions in a command or in code that mark a value as secret.

Repeats are bounded, so a search stays linear.
"""

from llmtui.core.secret_words import PRIVATE_KEY

MARKER = r"<masked:([\w-]+)>"

_SAME_COMMAND = r"(?:[^\n|;&]|(?<=\\)\n){0,500}?\s"
_WORD = r"""['"]?(?P<secret>(?![$`])(?:(?<=')[^'\n]+|(?<=")[^"\n]+|(?![-<>](?!masked:))[^\s'"`;&|)\\]+))"""
_AFTER_COLON = r"""(?P<secret>(?![$`/])[^\s'"`\\]*[^\s'"`\\;)])"""
_OPTIONS = r"(?: +-[\w=-]{1,40}){0,8}"
_ECHO = r"\b(?:echo|printf)(?: +-[ne]{1,2})?(?: +['\"]?%s(?:\\n)?['\"]?)? +"
_PIPED_TO = r"""['"]? {0,9}\|[^\n|;&]{0,200}?"""
_READS_A_PASSWORD = r"(?:--password-stdin|--with-token|sudo -S|secret (?:set|put)|passwd --stdin)\b"
_USER = r"""(?:-u|--user|--proxy-user|--auth)[ =]?['"]?"""
# These programs take `-u user:group`, or `host:path` after a -u that means something else.
_NO_LOGIN = r"\b(?:docker|podman|nerdctl|rsync|git|diff|cp|python[\d.]{0,5})\b"


def _after(program: str, option: str) -> str:
    return rf"\b(?:{program})\b{_SAME_COMMAND}(?:{option}){_WORD}"


# Each position is a name for its secret, the hints, and a pattern whose group `secret` is the value.
# A pattern is tried only on text that holds one of its hints, which are separated by |, in any letter case.
POSITIONS = (
    ("PRIVATE_KEY", PRIVATE_KEY.lower(),
     rf"-----BEGIN [A-Z ]{{0,20}}{PRIVATE_KEY}(?: BLOCK)?-----(?:\s|\\n)++"
     r"(?P<secret>(?:[\w+/=\s\\:,]|-(?!-))*[\w+/=])"),
    ("Authorization", "authorization",
     r"""(?i)Authorization\\?["']?[:=] *\\?["']?[a-z]{3,10} +(?P<secret>[\w.~+/=-]{8,})"""),
    ("Authorization", "authorization",
     r"""(?i)Authorization\\?["']?[:=] *\\?["']?(?:bearer|basic|token) +(?P<secret>\w[\w.~+/=-]*)"""),
    ("Authorization", "bearer ", r"(?i)\bBearer +(?P<secret>[\w.~+/=-]{8,})"),
    ("Cookie", "cookie:", r"""(?im)(?:["']|^[<> ]{0,4})(?:Set-)?Cookie: *+(?P<secret>(?!\$)[^"'\n\\]+)"""),
    ("Cookie", "curl", _after("curl", r"(?:-b|--cookie) +(?=\S{1,200}=)")),
    ("URL_PASSWORD", "@",
     r"""://[^/\s:@"']{0,200}:(?!\$|\d+/|x-oauth-basic@)(?P<secret>[^\s@'"]{1,500}+(?:@[^\s@'"/]{1,500}){0,5})(?=@)"""),
    ("URL_TOKEN", "@",
     r"://(?P<secret>(?=[\w.-]{0,200}\d)[\w-]{16,200}|\w{20,200})(?=(?::|:x-oauth-basic)?@)"),
    ("key", "key=|auth=", r"""://[^\s'"]{1,2000}?[?&](?:key|auth)=(?P<secret>\w[\w.%~+/=-]*)"""),
    ("WEBHOOK", "hooks.slack|/webhooks/",
     r"(?:hooks\.slack\.com/services/|discord\.com/api/webhooks/)(?P<secret>[\w/-]+)"),
    ("PASSWORD", "curl",
     rf"""\bcurl\b{_SAME_COMMAND}(?:{_USER}|-[a-zA-Z]{{1,5}}u +['"]?)[^\s:'"]{{0,200}}:{_AFTER_COLON}"""),
    ("PASSWORD", " -u| --user| --proxy-user| --auth",
     rf"""{_NO_LOGIN}{_SAME_COMMAND}{_USER}|(?<!\S){_USER}[A-Za-z][\w.@-]{{0,200}}:{_AFTER_COLON}"""),
    ("PASSWORD", " -u| --user",
     rf"""(?<!\S){_USER}(?<=(['"]))[\w.@-]{{1,200}}:(?P<secret>(?!\$)[^'"\n]* [^'"\n]*)\1"""),
    ("API_KEY", "curl", rf"""\bcurl\b{_SAME_COMMAND}{_USER}(?P<secret>[\w-]{{8,200}})(?=:(?![^\s'"]))"""),
    ("API_KEY", " -k ",
     r""" -k +['"]?(?P<secret>(?=[\w-]{0,40}[A-Za-z0-9]{16})(?=[\w-]{0,99}\d[a-zA-Z])[\w-]+)"""),
    ("PASSWORD", "mysql|mariadb", _after(r"mysql\w{0,10}|mariadb", "-p")),
    ("PASSWORD", "sshpass", rf"\bsshpass +-p *{_WORD}"),
    ("PASSWORD", " login", _after("(?:docker|podman|az|oc|cf|registry|skopeo) login", "-p +")),
    ("PASSWORD", "mongo",
     _after("mongo(?:sh|dump|restore|export|import)|mongo(?= [^|;&]{0,200}-u(?:sername)? )", "-p +")),
    ("PASSWORD", "sqlcmd|bcp |ipmitool", _after("sqlcmd|bcp|ipmitool", "-P *")),
    ("PASSWORD", "redis-cli", _after("redis-cli", "-a +")),
    ("PASSWORD", "ldap", _after("ldap(?:search|add|modify|delete|whoami|passwd)", "-w +")),
    ("PASSWORD", "zip ", _after("zip|unzip", "-P +")),
    ("PASSWORD", "7z", _after("7z[az]?", "-p")),
    ("PASSWORD", "smbclient", _after("smbclient", r"-U *[\w\\/.-]{1,200}%")),
    ("PASSWORD", " pass:", rf"-pass(?:in|out|word)? +pass:{_WORD}"),
    ("PASSWORD", "ssh-keygen", _after("ssh-keygen", "-[NP] +")),
    ("PASSWORD", "htpasswd",
     rf"\bhtpasswd(?={_OPTIONS} +-\w*b)"
     rf"(?:(?={_OPTIONS} +-\w*n)(?: +-\w+| +\d+)++|(?: +-\w+| +\d+)++ +\S+) +\S+ +{_WORD}"),
    ("PASSWORD", "chpasswd",
     rf"""{_ECHO}['"]?[^\s:'"]{{1,200}}:(?P<secret>(?!\$)[^'"\n|]{{0,200}}?[^\s'"|])(?={_PIPED_TO}chpasswd)"""),
    ("PASSWORD", "chpasswd", r"""chpasswd *<<< *['"]?[^\s:'"]{1,200}:(?P<secret>(?!\$)[^\s'"]+)"""),
    ("PASSWORD", "-stdin|--with-token|sudo -s|secret ", rf"{_ECHO}{_WORD}(?={_PIPED_TO}{_READS_A_PASSWORD})"),
    ("PASSWORD", "rabbitmqctl", rf"\brabbitmqctl +(?:add_user|change_password) +\S+ +{_WORD}"),
    ("PASSWORD", "identified |password '",
     r"(?i)\b(?:IDENTIFIED(?: WITH \w+)? BY|(?:WITH|LOGIN|ENCRYPTED|(?:USER|ROLE) \w+) PASSWORD)"
     r" +'(?P<secret>[^'\n]+)"),
    ("SECRET", "gh secret", _after("gh secret set", "(?:-b|--body)[ =]")),
    ("SECRET", "</", r"(?i)<(?:password|passphrase|secret|token|apikey)>(?P<secret>(?!\$)[^<\s]+)(?=</)"),
    ("TOKEN", "vault ", rf"\bvault +(?:login|operator unseal){_OPTIONS} +(?!\w+=\w|\d>){_WORD}"),
    ("TOKEN", "authtoken ", rf"\bngrok +(?:config +add-)?authtoken +{_WORD}"),
)  # fmt: skip

# A name, and what links it to a value: `=`, `": `, `"] = `, `: str = ` or a space.
NAME = (
    r"(?<![\w-])(?P<name>[\w-]{1,64}+)"
    r"""(?P<link>(?:\\?["']\]?)?(?:: \w{1,20}(?= =))? {0,40}(?:=>|:=|:-|=(?!=)|:) {0,40}| {1,9}+)"""
)
# A quote before a space or an operator is closing a string, and what follows it is no value.
# A bare value also ends at an escaped line break before the next assignment.
VALUE = (
    r"""(?P<quote>\\?["'])(?![\s;&|)])(?P<quoted>(?:(?!(?P=quote))(?:\\.|[^\n\\])){1,4096}+)(?P=quote)"""
    r"""|(?P<bare>(?:[^\s"'`;&|,<>()\\]++|,(?=\w)|\\(?!["'\n]|n(?:\w+=|["']))"""
    rf"|{MARKER}){{1,64}}+)"
)
