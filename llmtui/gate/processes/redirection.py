"""Chooses which of a child's variables point at the gateway, and warns of calls that will bypass it."""

from collections.abc import Mapping
from typing import NamedTuple

from llmtui.gate.upstreams import url_variables
from llmtui.gate.vendors import FRAMEWORK_VARIABLES, REDIRECTED, Endpoint

PLACEHOLDER = "llmtui-placeholder"
# These keys are replaced only if they are set: adding one could make a program pick a provider that is not
# redirected.
_OTHER_KEYS = """
    ANTHROPIC_AUTH_TOKEN ANTHROPIC_AWS_API_KEY ANTHROPIC_FOUNDRY_API_KEY AWS_BEARER_TOKEN_BEDROCK
    AZURE_OPENAI_AD_TOKEN AZURE_OPENAI_API_KEY CEREBRAS_API_KEY CLAUDE_CODE_OAUTH_TOKEN COHERE_API_KEY
    CO_API_KEY DEEPSEEK_API_KEY FIREWORKS_API_KEY GEMINI_API_KEY GOOGLE_API_KEY GROQ_API_KEY MISTRAL_API_KEY
    OLLAMA_API_KEY OPENAI_ADMIN_KEY OPENROUTER_API_KEY PERPLEXITY_API_KEY TOGETHER_API_KEY XAI_API_KEY
"""


class Redirection(NamedTuple):
    upstreams: Mapping[str, Endpoint]
    providers: Mapping[str, str]  # the provider of each variable that gets the gateway's address
    variables: Mapping[str, str]  # what else the child's environment needs
    blind_spot: str | None = None

    @classmethod
    def relay_nothing(cls, inherited: Mapping[str, str]) -> "Redirection":
        """Redirect every provider and relay nothing.

        Every variable can then be set safely, even one that a `.env` file would fill in later.
        """
        # With no key at all an SDK fails before it calls, and the call would go unseen. An empty key
        # stays empty, since that may be how the product is switched off.
        main_keys = [name for name in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY") if inherited.get(name) != ""]
        keys = (*main_keys, *filter(inherited.get, _OTHER_KEYS.split()))
        variables = {**_proxy_exemption(inherited), **dict.fromkeys(keys, PLACEHOLDER)}
        return cls({}, {**url_variables(REDIRECTED), **FRAMEWORK_VARIABLES}, variables)

    @classmethod
    def to(cls, upstreams: Mapping[str, Endpoint], inherited: Mapping[str, str]) -> "Redirection":
        """Redirect the providers in `upstreams`.

        A framework's own variable is redirected only if it already names that provider's upstream.
        """
        providers = url_variables(upstreams)
        unseen = [name for name in REDIRECTED if name not in upstreams]
        for variable in filter(inherited.get, FRAMEWORK_VARIABLES):
            name = FRAMEWORK_VARIABLES[variable]
            if name in upstreams and upstreams[name].is_spelt(name, inherited[variable]):
                providers[variable] = name
            else:
                unseen.append(f"the address in {variable}")
        return cls(upstreams, providers, _proxy_exemption(inherited) if providers else {}, _warning(unseen))


def _warning(unseen: list[str]) -> str | None:
    if not unseen:
        return None
    names = " or ".join(filter(None, (", ".join(unseen[:-1]), unseen[-1])))
    return (
        f"Calls made straight to {names} are not seen or stopped. "
        "Name the provider with --upstream PROVIDER[=URL] to gate them."
    )


def _proxy_exemption(inherited: Mapping[str, str]) -> dict[str, str]:
    """Returns the variables that keep a program from sending its gateway calls to the user's proxy."""
    if not any(name.lower() in ("http_proxy", "https_proxy", "all_proxy") for name in inherited):
        return {}
    exempt = inherited.get("no_proxy") or inherited.get("NO_PROXY")
    hosts = exempt if exempt == "*" else ",".join(filter(None, (exempt, "127.0.0.1")))
    return {"no_proxy": hosts, "NO_PROXY": hosts}
