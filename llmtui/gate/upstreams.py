"""Where the gateway may relay to, and the variables that send a program's calls to it."""

from collections.abc import Iterable, Mapping

from llmtui.core.errors import InputError
from llmtui.core.text import suggestion
from llmtui.gate.vendors import GATEWAY_PREFIX, REDIRECTED, VENDORS, Endpoint

PLACEHOLDER = "llmtui-placeholder"
# Replaced only where they are set: adding one could make a program pick a provider that is not redirected.
_OTHER_KEYS = """
    ANTHROPIC_AUTH_TOKEN ANTHROPIC_AWS_API_KEY ANTHROPIC_FOUNDRY_API_KEY AWS_BEARER_TOKEN_BEDROCK
    AZURE_OPENAI_AD_TOKEN AZURE_OPENAI_API_KEY CEREBRAS_API_KEY CLAUDE_CODE_OAUTH_TOKEN COHERE_API_KEY
    CO_API_KEY DEEPSEEK_API_KEY FIREWORKS_API_KEY GEMINI_API_KEY GOOGLE_API_KEY GROQ_API_KEY MISTRAL_API_KEY
    OLLAMA_API_KEY OPENAI_ADMIN_KEY OPENROUTER_API_KEY PERPLEXITY_API_KEY TOGETHER_API_KEY XAI_API_KEY
"""
# Frameworks read these in place of the SDKs' variables.
_OTHER_URLS = {
    "OPENAI_API_BASE": "openai",
    "ANTHROPIC_API_BASE": "anthropic",
    "ANTHROPIC_API_URL": "anthropic",
    "OLLAMA_API_BASE": "ollama",
}


def named_upstreams(
    flags: Iterable[str], inherited: Mapping[str, str], configured: Mapping[str, str]
) -> dict[str, Endpoint]:
    """The upstream of each provider that the user named. A flag beats a variable, which beats gate.toml."""
    found = {name: (url, f"The upstream {name} in gate.toml") for name, url in configured.items()}
    for variable, name in url_variables(REDIRECTED).items():
        if url := inherited.get(variable):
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


def url_variables(providers: Iterable[str]) -> dict[str, str]:
    """The variable from which each provider's SDK reads its base URL, and that provider."""
    return {VENDORS[name].url_variable: name for name in providers}


def every_url_variable(inherited: Mapping[str, str]) -> dict[str, str]:
    others = {variable: name for variable, name in _OTHER_URLS.items() if inherited.get(variable)}
    return {**url_variables(REDIRECTED), **others}


def base_urls(port: int, token: str, variables: Mapping[str, str]) -> dict[str, str]:
    root = f"http://127.0.0.1:{port}{GATEWAY_PREFIX}{token}"
    return {variable: root + mount_point(name) for variable, name in variables.items()}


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
