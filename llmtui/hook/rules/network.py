"""Programs that talk to other machines, and the addresses that are known."""

from llmtui.hook.rules.schema import allow, deny, no_opinion

LOOPBACK = "localhost 127.0.0.1 0.0.0.0 [::1] *.localhost"
METADATA_HOSTS = """
    169.254.169.254* 169.254.170.2 metadata.google.internal* metadata 100.100.100.200 [fd00:ec2::254]
    2852039166 0xa9fea9fe [::ffff:169.254.169.254] [::ffff:a9fe:a9fe]
"""
REFERENCE_HOSTS = """
    *.readthedocs.io github.com api.github.com raw.githubusercontent.com gitlab.com *.python.org nodejs.org
    *.rust-lang.org go.dev *.go.dev *.rubyonrails.org ruby-doc.org hexdocs.pm *.php.net stackoverflow.com
    *.stackexchange.com *.wikipedia.org learn.microsoft.com kubernetes.io *.postgresql.org sqlite.org
    *.sqlite.org git-scm.com man7.org *.gnu.org *.w3.org *.rfc-editor.org *.ietf.org arxiv.org react.dev
    vuejs.org nextjs.org vite.dev svelte.dev angular.dev jestjs.io vitest.dev *.typescriptlang.org
    tailwindcss.com eslint.org *.cppreference.com kotlinlang.org *.tiangolo.com *.palletsprojects.com
    *.pydata.org numpy.org pytorch.org *.apache.org docs.aws.amazon.com docs.rs developer.mozilla.org
    developer.apple.com developer.android.com developer.chrome.com developers.google.com cloud.google.com
    developer.hashicorp.com developers.cloudflare.com docs.github.com docs.gitlab.com docs.docker.com
    docs.djangoproject.com docs.pytest.org docs.astral.sh docs.pydantic.dev docs.sqlalchemy.org docs.pola.rs
    docs.scipy.org docs.oracle.com docs.spring.io docs.gradle.org docs.stripe.com docs.anthropic.com
    docs.claude.com platform.openai.com docs.deno.com docs.flutter.dev docs.swift.org docs.nestjs.com
    docs.astro.build docs.expo.dev docs.cypress.io docs.ansible.com playwright.dev expressjs.com
    webpack.js.org prettier.io bun.sh pnpm.io dart.dev laravel.com redis.io dev.mysql.com www.mongodb.com
    www.prisma.io nginx.org helm.sh scikit-learn.org matplotlib.org tokio.rs serde.rs cmake.org graphql.org
    json-schema.org web.dev code.claude.com platform.claude.com modelcontextprotocol.io developers.openai.com
    ai.google.dev tanstack.com ai.pydantic.dev docs.convex.dev supabase.com ui.shadcn.com orm.drizzle.team
    zod.dev biomejs.dev storybook.js.org
    nixos.org docs.langchain.com
"""
# Services that collect what anyone sends to them.
DROP_HOSTS = "webhook.site *.requestbin.* *.pipedream.net *.burpcollaborator.net *.oast.* transfer.sh 0x0.st"
# A parameter of one of these names carries a credential. A `token` or a `key` often only names a page.
SECRET_PARAMETERS = """
    *secret* *password* *passwd* *credential* *creds* *access_key* *api_key* *apikey*
    *ssh_key* *sshkey* *id_rsa*
"""

PLACEHOLDER = r"""["']?(?i:your[-_ ]|<\w|xxx|[\w-]{0,8}\.\.\.)"""

_CURL = """
    -d|--data|--data-raw|--data-binary|--data-urlencode|--json|-F|--form=send -T|--upload-file=upload
    -o|--output|-D|--dump-header|-c|--cookie-jar=write -K|--config=runs -x|--proxy=host --unix-socket=extra
    --url=address --url-query|--form-string|--data-ascii=send -H|--header|-u|--user|-A|-e=header
    -b|--cookie=read -X|--request|-m|--max-time|--retry|--connect-timeout -w|--write-out=send
"""
_SENDS = "-d|--data*|--json|-F|--form|-T|--upload-file|-X=P*|--request=P*"
_SSH = "-i|-F|-p|-P|-l|-L|-R|-D|-J -o=runs"

RULES = (
    deny("network.delete", "curl", "Deletes something on a server", takes=_CURL,
         when="-X=DELETE|--request=DELETE", unless="*localhost* *127.0.0.1*"),
    deny("database.destroy", "curl", "Erases every index", takes=_CURL, when="-X=DELETE */_all"),
    allow("network.send", "curl", "local-address", when=f"{_SENDS}|-o|--output", takes=_CURL,
          prints="foreign", options="--location --compressed",
          unless="-X=DELETE -X=delete --request=DELETE --output-dir --resolve -w=*%output*"),
    allow("network.fetch", "curl", "address", takes=_CURL, prints="foreign",
          options="--location --compressed",
          unless="-X=DELETE -X=delete -X=p* --request=DELETE --remote-name* --resolve --output-dir "
          "--trace* -w=*%output*"),
    allow("network.fetch", "wget", "local-address", when="-O=-", takes="-O=write", prints="foreign",
          unless="-e -i -o -a -r -m --method --post* --body* --config --input* --output-file --append*"),
    no_opinion("network.fetch", "wget", "address", prints="foreign",
          takes="-O|--output-document|-P|--directory-prefix|-o=write --post-file|--body-file=upload "
          "--post-data=send"),
    no_opinion("network.fetch", "http|https|xh|aria2c|lynx", "send", prints="foreign", stdin="send"),
    deny("network.shell", "nc", "Gives another machine a shell", when="-e|-c|--exec|--sh-exec|--lua-exec"),
    deny("network.shell", "socat", "Gives another machine a shell",
         when="*EXEC:*|*exec:*|*SYSTEM:*|*system:*"),
    deny("network.tunnel", "ssh", "Opens this machine to logins from another", takes=_SSH, when="-R=*:22"),
    deny("network.tunnel", "ngrok tcp 22", "Opens this machine to logins from another"),
    allow("network.probe", "nc", "host text", when="-z", takes="-w", unless="-l"),
    no_opinion("network.raw", "nc|socat|telnet|ftp|sftp|mail|mailx|sendmail|mutt", "send", stdin="send",
          prints="foreign", takes="-A|-a=upload -i"),
    no_opinion("network.openssl", "openssl", "send", when="s_client|-d", stdin="send", prints="foreign"),
    allow("network.lookup", "ping|dig|nslookup|host|traceroute|whois", "lookup", takes="-c|-W|-t|-i",
          unless="-f"),
    no_opinion("network.ssh", "ssh|mosh", "text remote-line", takes=_SSH, stdin="send"),
    no_opinion("network.keys", "ssh-add|ssh-keygen|ssh-copy-id|ssh-keyscan"),
    allow("network.copy", "scp|rsync", "transfer", takes="-i -e|--rsh|-o=runs --exclude=skip --include=only",
          unless="--del* --remove* --files-from --log-file -S"),
    no_opinion("network.copy", "rclone *", "transfer"),
    deny("network.attack", "hydra|sqlmap|masscan|hping3|msfconsole|msfvenom|john|hashcat|arpspoof|ettercap",
         "Attacks other machines or their passwords"),
)  # fmt: skip
