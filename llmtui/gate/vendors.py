"""The providers that llmtui knows by name, and their base URLs."""

import re
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from llmtui.core.errors import InputError

GATEWAY_PREFIX = "/llmtui/"
RECEIPT_HEADER = "x-llmtui-receipt"
REASON_HEADER = "x-llmtui-reason"
# With this the gateway tells the door that counts a call which server answered it.
SERVER_HEADER = "x-llmtui-server"
OLLAMA_PORT = 11434


class Vendor(NamedTuple):
    url_variable: str
    default_url: str
    key_variable: str


VENDORS = {
    "openai": Vendor("OPENAI_BASE_URL", "https://api.openai.com/v1", "OPENAI_API_KEY"),
    "anthropic": Vendor("ANTHROPIC_BASE_URL", "https://api.anthropic.com", "ANTHROPIC_API_KEY"),
    "ollama": Vendor("OLLAMA_HOST", f"http://127.0.0.1:{OLLAMA_PORT}", "OLLAMA_API_KEY"),
    "openrouter": Vendor("OPENROUTER_BASE_URL", "https://openrouter.ai/api/v1", "OPENROUTER_API_KEY"),
}
# The providers whose official SDK reads its base URL from the environment, so the gateway can stand in.
REDIRECTED = ("openai", "anthropic", "ollama")
# Frameworks read these in place of the SDKs' variables.
FRAMEWORK_VARIABLES = {
    "OPENAI_API_BASE": "openai",
    "ANTHROPIC_API_BASE": "anthropic",
    "ANTHROPIC_API_URL": "anthropic",
    "OLLAMA_API_BASE": "ollama",
}
# Other vendors' base URL variables, each with the host that it stands for. The gateway cannot relay these.
OTHER_URL_VARIABLES = {
    "GOOGLE_GEMINI_BASE_URL": "generativelanguage.googleapis.com",
    "GEMINI_API_BASE": "generativelanguage.googleapis.com",
    "GOOGLE_VERTEX_BASE_URL": "aiplatform.googleapis.com",
    "AWS_ENDPOINT_URL_BEDROCK_RUNTIME": "bedrock-runtime.amazonaws.com",
    "AZURE_OPENAI_ENDPOINT": "openai.azure.com",
    "CEREBRAS_BASE_URL": "api.cerebras.ai",
    "CO_API_URL": "api.cohere.com",
    "GROQ_BASE_URL": "api.groq.com",
    "TOGETHER_BASE_URL": "api.together.xyz",
}
_MODEL_DOMAINS = """
    ai-gateway.vercel.sh anthropic.com api.cerebras.ai api.cohere.ai api.cohere.com api.deepinfra.com
    api.deepseek.com api.fireworks.ai api.groq.com api.moonshot.ai api.perplexity.ai api.replicate.com
    api.together.ai api.together.xyz api.x.ai api-inference.huggingface.co chatgpt.com claude.ai
    cloudcode-pa.googleapis.com cognitiveservices.azure.com gateway.ai.cloudflare.com
    generativelanguage.googleapis.com githubcopilot.com inference.ai.azure.com integrate.api.nvidia.com
    mistral.ai models.ai.azure.com models.github.ai ollama.com openai.azure.com openai.com openrouter.ai
    router.huggingface.co services.ai.azure.com
"""
# A pattern for the whole name of a host that serves models. A seal never lets a program reach one.
MODEL_HOSTS = (
    rf"(.+\.)?({'|'.join(_MODEL_DOMAINS.split()).replace('.', '[.]')})"
    r"|(.+[.-])?aiplatform\.(.+\.)?googleapis\.com"
    r"|(.+\.)?bedrock[\w-]*\.(.+\.)?(amazonaws\.com|api\.aws)"
)


class Endpoint(NamedTuple):
    """A base URL in parts. Only `origin` is safe to show: each of the others can hold a secret."""

    origin: str
    path: str
    query: str
    login: str | None

    @classmethod
    def parse(cls, vendor: str, text: str, source: str) -> "Endpoint":
        """Parse a base URL. An error names `source`, where the text came from, and never repeats the text."""
        text = text.strip()
        bare_ollama_host = vendor == "ollama" and "://" not in text
        if bare_ollama_host:
            text = f"http://{'127.0.0.1' if text.startswith(':') else ''}{text}"
        try:
            url = urlsplit(text)
            port = url.port or (OLLAMA_PORT if bare_ollama_host else None)
            if url.scheme not in ("http", "https") or not url.hostname or not re.fullmatch("[!-~]+", text):
                raise ValueError
        except ValueError:
            raise InputError(f"{source} must be a URL such as {VENDORS[vendor].default_url}") from None
        host = f"[{url.hostname}]" if ":" in url.hostname else url.hostname
        login = None if url.username is None else unquote(f"{url.username}:{url.password or ''}")
        origin = f"{url.scheme}://{host}:{port}" if port else f"{url.scheme}://{host}"
        return cls(origin, url.path.rstrip("/"), url.query, login)

    def is_spelt(self, vendor: str, text: str) -> bool:
        try:
            return self == self.parse(vendor, text, "")
        except InputError:
            return False

    def url(self, path: str, query: str = "") -> str:
        query = "&".join(filter(None, (self.query, query)))
        return f"{self.origin}{self.path}{path}{'?' if query else ''}{query}"

    def headers(self, receipt: str) -> dict[str, str]:
        """Returns the headers that this endpoint needs: its login, and the receipt if it is a gateway."""
        headers = {}
        if self.login:
            from base64 import b64encode

            headers["Authorization"] = f"Basic {b64encode(self.login.encode()).decode()}"
        if self.is_gateway:
            headers[RECEIPT_HEADER] = receipt
        return headers

    def server(self, named_in_reply: str | None) -> str | None:
        """Returns the host and port that answered. For a gateway, that is the upstream which it names."""
        return named_in_reply if self.is_gateway else self.origin.partition("://")[2]

    @property
    def is_gateway(self) -> bool:
        return self.path.startswith(GATEWAY_PREFIX) and self.is_loopback

    @property
    def is_loopback(self) -> bool:
        return bool(
            re.fullmatch(r"https?://(localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1?\])(:\d+)?", self.origin)
        )
