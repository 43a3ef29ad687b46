"""What a secret looks like in a command or in source code. Repeats are bounded, so a search stays linear."""

import re

TOKEN = re.compile(
    r"(?:(?<![A-Za-z0-9])|(?<=\\n)|(?<=/bot))(?:"
    r"(?:sk-|[sr]k_(?:live|test)_|gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|xapp-|pypi-|AIza|ya29\.|whsec_)"
    r"(?=[\w-]{0,200}[0-9A-Z])[\w-]{16,}"
    r"|(?:hf|npm|gsk|dop_v1)_[A-Za-z0-9]{30,}"
    r"|(?:AKIA|ASIA)[A-Z0-9]{16}"
    r"|SG\.[\w-]{16,40}\.[\w-]{30,}"
    r"|\d{8,12}:AA[\w-]{30,}"
    r"|(?<![-_])eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*"
    r")"
)

_SAME_COMMAND = r"[^\n|;&]{0,500}?\s"
_WORD = r"""(?![$`])(?:(?<=')[^'\n]+|(?<=")[^"\n]+|[^\s'";&|)]+)"""
_PASSWORD_OPTIONS = "|".join(
    (
        rf"(?:mysql\w{{0,10}}|mariadb)\b{_SAME_COMMAND}-p",
        r"sshpass +-p *",
        rf"(?:docker|podman|az|oc) login\b{_SAME_COMMAND}-p +",
        rf"redis-cli\b{_SAME_COMMAND}-a +",
        rf"ssh-keygen\b{_SAME_COMMAND}-[NP] +",
        rf"gh secret set\b{_SAME_COMMAND}(?:-b|--body)[ =]",
        rf"curl\b{_SAME_COMMAND}(?:-b|--cookie) +(?=\S{{1,200}}=)",
    )
)
_READS_A_PASSWORD = r"(?:--password-stdin|--with-token|sudo -S|secret (?:set|put))\b"

# In each pattern, the first group is the text before the secret. It is kept, and the rest is masked.
AFTER_A_LEAD = [
    re.compile(pattern)
    for pattern in (
        r"(-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:\s|\\n)++)(?:[\w+/=\s\\:,]|-(?!-))*[\w+/=]",
        r"(?i)((?:\bBearer|Authorization[\"']?: *[\"']?[a-z]{3,10}) +)[\w.~+/=-]{8,}",
        r"(?i)([\"']Cookie: *)(?!\s*\$)[^\"'\n\\]+",
        r"""(://[^/\s:@]{0,200}:)(?!\$|\d+/)[^\s@'"]{1,500}+(?:@[^\s@'"/]{1,500}){0,5}(?=@)""",
        r"(https?://)\w{20,200}(?=:?@)",
        rf"""(\bcurl\b{_SAME_COMMAND}(?:-u|--user)[ =]?['"]?[^\s:'"]{{0,200}}:)(?!\$)[^\s'"]+""",
        rf"""(\bcurl\b{_SAME_COMMAND}(?:-u|--user)[ =]?['"]?)[\w-]{{8,200}}(?=:(?![^\s'"]))""",
        rf"""(\b(?:{_PASSWORD_OPTIONS})['"]?){_WORD}""",
        rf"""(\becho +(?:-n +)?['"]?){_WORD}(?=['"]? ?\|[^\n|;&]{{0,200}}?{_READS_A_PASSWORD})""",
        r"(?i)(\b(?:IDENTIFIED BY|(?:WITH|LOGIN|ENCRYPTED) PASSWORD) +')[^'\n]+",
        r"(?i)(<(?:password|passphrase|secret|token|apikey)>)(?!\$)[^<\s]+(?=</)",
        r"(hooks\.slack\.com/services/|discord\.com/api/webhooks/)[\w/-]+",
    )
]

# A name, and what links it to a value: `=`, `": `, `"] = `, `: str = ` or a space.
NAME = re.compile(
    r"(?<![\w-])(?P<name>[\w-]{1,64}+)"
    r"""(?P<link>(?:\\?["']\]?)?(?:: \w{1,20}(?= =))? {0,40}(?:=>|:=|:-|=(?!=)|:) {0,40}| {1,9}+)"""
)
# A quote before a space or an operator is closing a string, and what follows it is no value.
VALUE = re.compile(
    r"""(?P<quote>\\?["'])(?![\s;&|)])(?P<quoted>(?:(?!(?P=quote))(?:\\.|[^\n\\])){1,4096}+)(?P=quote)"""
    r"""|(?P<bare>(?:[^\s"'`;&|,<>()]{1,1024}+|,(?=\w)){1,8}+)"""
)
