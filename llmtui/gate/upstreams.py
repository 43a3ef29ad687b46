"""Where the gateway may relay to, and the base URLs that send a program's calls to it."""

from collections.abc import Iterable, Mapping

from llmtui.core.errors import InputError
from llmtui.core.text import suggestion
from llmtui.gate.vendors import FRAMEWORK_VARIABLES, GATEWAY_PREFIX, REDIRECTED, VENDORS, Endpoint


def named_upstreams(
    flags: Iterable[str], inherited: Mapping[str, str], configured: Mapping[str, str]
) -> dict[str, Endpoint]:
    """Returns the upstream of each provider that the user named.

    A flag with a URL overrides a variable, which overrides gate.toml.
    """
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
            found[name] = (url if has_url else _usual_url(name, inherited), f"The URL in --upstream {name}")
    return {name: Endpoint.parse(name, *found[name]) for name in REDIRECTED if name in found}


def _usual_url(provider: str, inherited: Mapping[str, str]) -> str:
    """Returns the vendor's default URL. Raises if a framework's variable suggests the key is for another."""
    url = VENDORS[provider].default_url
    usual = Endpoint.parse(provider, url, provider)
    for variable in filter(inherited.get, FRAMEWORK_VARIABLES):
        if FRAMEWORK_VARIABLES[variable] == provider and not usual.is_spelt(provider, inherited[variable]):
            raise InputError(
                f"{variable} names another address than {url}. "
                f"Say which one you mean with --upstream {provider}=URL."
            )
    return url


def mount_point(provider: str) -> str:
    """Returns a provider's path on the gateway. OpenAI's includes /v1, since some programs look for that."""
    return "/openai/v1" if provider == "openai" else f"/{provider}"


def url_variables(providers: Iterable[str]) -> dict[str, str]:
    """Returns the providers, keyed by the variable from which each one's SDK reads its base URL."""
    return {VENDORS[name].url_variable: name for name in providers}


def base_urls(port: int, token: str, variables: Mapping[str, str]) -> dict[str, str]:
    root = f"http://127.0.0.1:{port}{GATEWAY_PREFIX}{token}"
    return {variable: root + mount_point(name) for variable, name in variables.items()}
