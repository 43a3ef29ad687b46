"""The hosts of WebFetch calls."""

from urllib.parse import urlsplit

from llmtui.agents.claude_permissions.rules import wildcard_fits

# Documentation that Claude Code was seen to fetch without asking. It may know more such sites.
_PREAPPROVED = frozenset(
    """
    agentskills.io angular.io asp.net blazor.net bun.sh claude.com/docs cloud.google.com code.claude.com
    cypress.io d3js.org dev.mysql.com devcenter.heroku.com developer.android.com developer.apple.com
    developer.mozilla.org doc.rust-lang.org docs.aws.amazon.com docs.djangoproject.com docs.flutter.dev
    docs.getdbt.com docs.netlify.com docs.oracle.com docs.python.org docs.spring.io docs.stripe.com
    docs.swift.org docs.unity.com docs.unrealengine.com dotnet.microsoft.com en.cppreference.com
    expressjs.com fastapi.tiangolo.com flask.palletsprojects.com getbootstrap.com git-scm.com
    github.com/anthropics gradle.org graphql.org hibernate.org httpd.apache.org jestjs.io jquery.com
    jupyter.org keras.io kotlinlang.org kubernetes.io laravel.com learn.microsoft.com matplotlib.org
    modelcontextprotocol.io nextjs.org nginx.org nodejs.org numpy.org pandas.pydata.org platform.claude.com
    prisma.io pytorch.org react.dev reactnative.dev reactrouter.com redis.io redux.js.org
    requests.readthedocs.io ruby-doc.org scikit-learn.org selenium.dev spark.apache.org symfony.com
    tailwindcss.com threejs.org tomcat.apache.org vercel.com/docs vuejs.org webpack.js.org www.ansible.com
    www.docker.com www.mongodb.com www.php.net www.postgresql.org www.sqlite.org www.tensorflow.org
    www.terraform.io www.typescriptlang.org maven.apache.org
    """.split()
)


def _parts(url: str) -> tuple[str, str]:
    try:
        parts = urlsplit(url)
        return (parts.hostname or "").rstrip("."), parts.path
    except ValueError:
        return "", ""


def host_of(url: str) -> str:
    return _parts(url)[0]


def is_preapproved(url: str) -> bool:
    host, path = _parts(url)
    return host in _PREAPPROVED or f"{host}/{path.lstrip('/').partition('/')[0]}" in _PREAPPROVED


def domain_fits(specifier: str, url: str) -> bool:
    """True if a URL's host fits `domain:PATTERN`."""
    if not specifier.startswith("domain:"):
        return False
    labels = host_of(url).split(".")
    wanted = specifier.removeprefix("domain:").strip().lower().rstrip(".").split(".")
    if wanted[0] == "*":  # only here does the wildcard cross dots
        wanted = ["*"] * (len(labels) - len(wanted)) + wanted
    return len(labels) == len(wanted) and all(map(wildcard_fits, labels, wanted))
