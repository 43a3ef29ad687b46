"""Where the gateway may relay to, and the variables that send a program's calls to it."""

from collections.abc import Iterable, Mapping

from llmtui.core.errors import InputError
from llmtui.core.text import suggestion
from llmtui.gate.vendors import GATEWAY_PREFIX, REDIRECTED, VENDORS, Endpoint

PLACEHOLDER = "llmtui-placeholder"
# Replaced only where they are set: adding one could make a program pick a provider that is not redirected.
_OTHER_KEYS = """
    ANTHROPIC_AUTH_TOKEN AWS_BEARER_TOKEN_BEDROCK AZURE_OPENAI_API_KEY CEREBRAS_API_KEY
    COHERE_API_KEY CO_API_KEY DEEPSEEK_API_KEY FIREWORKS_API_KEY GEMINI_API_KEY GOOGLE_API_KEY GROQ_API_KEY
    MISTRAL_API_KEY OLLAMA_API_KEY OPENROUTER_API_KEY PERPLEXITY_API_KEY TOGETHER_API_KEY XAI_API_KEY
    CLAUDE_CODE_OAUTH_TOKEN
"""


def named_upstreams(
    flags: Iterable[str], inherited: Mapping[str, str], configured: Mapping[str, str]
) -> dict[str, Endpoint]:
    """The upstream of each provider that the user named. A flag beats a variable, which beats gate.toml."""
    found = {name: (url, f"The upstream {name} in gate.toml") for name, url in configured.items()}
    for name in REDIRECTED:
        if url := inherited.get(variable := VENDORS[name].url_variable):
            found[name] = (url, variable)
    for flag in flags:
        name, has_url, url = flag.partition("=")
        if name not in REDIRECTED:
            shown = name.partition(":")[0]  # a bare URL may hold a password
            raise InputError(
                f"--upstream takes PROVIDER or PROVIDER=URL, and {shown!r} is not a provider. "
                f"{suggestion(name, list(REDIRECTED))}"
            )
        if has_url or name not in found:
            found[name] = (url if has_url else VENDORS[name].default_url, f"The URL in --upstream {name}")
    return {name: Endpoint.parse(name, *found[name]) for name in REDIRECTED if name in found}


def mount_point(provider: str) -> str:
    """OpenAI's base URL includes /v1, and some programs look for it."""
    return "/openai/v1" if provider == "openai" else f"/{provider}"


def base_urls(port: int, token: str, providers: Iterable[str]) -> dict[str, str]:
    root = f"http://127.0.0.1:{port}{GATEWAY_PREFIX}{token}"
    return {VENDORS[name].url_variable: root + mount_point(name) for name in providers}


def placeholder_keys(inherited: Mapping[str, str]) -> dict[str, str]:
    """With no key at all an SDK fails before it calls, and the call would go unseen."""
    present = (name for name in _OTHER_KEYS.split() if inherited.get(name))
    return dict.fromkeys(("OPENAI_API_KEY", "ANTHROPIC_API_KEY", *present), PLACEHOLDER)


def proxy_exemption(inherited: Mapping[str, str]) -> dict[str, str]:
    """Keeps a program from sending its calls for the gateway to the user's proxy."""
    if not any(name.lower() in ("http_proxy", "https_proxy", "all_proxy") for name in inherited):
        return {}
    exempt = inherited.get("no_proxy") or inherited.get("NO_PROXY")
    hosts = exempt if exempt == "*" else ",".join(filter(None, (exempt, "127.0.0.1")))
    return {"no_proxy": hosts, "NO_PROXY": hosts}
