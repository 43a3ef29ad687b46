"""The built-in providers: OpenAI-compatible, Anthropic and Ollama."""

import json
import os
from typing import Any

from llmtui.core.errors import InputError
from llmtui.core.text import suggestion
from llmtui.gate import reasons
from llmtui.gate.ports import Provider, ProviderError, Reply, Request
from llmtui.gate.usage import Usage
from llmtui.gate.vendors import VENDORS, Endpoint

ANTHROPIC_VERSION = "2026-10-21"


def provider(model: str, *, endpoint: str | None = None, api_key_env: str | None = None) -> Provider:
    """Returns the provider for "PROVIDER/NAME", or raises an InputError. It reads no key and calls nothing.

    PROVIDER is openai, anthropic, ollama or openrouter; for vLLM or llama.cpp, use openai with an `endpoint`.
    The base URL is `endpoint`, or else the official SDK's variable, or else the vendor's own.
    The key is read from the variable `api_key_env`. Without that, the vendor's usual variable is used, but is
    never sent to another company's `endpoint`.
    """
    name, _, model_name = model.strip().partition("/")
    if not model_name:
        raise InputError(f"A model is written PROVIDER/NAME, such as ollama/llama3.2:3b, not {model!r}.")
    if name not in VENDORS:
        raise InputError(f"Unknown provider {name!r} in {model!r}. {suggestion(name, list(VENDORS))}")
    kind = {"anthropic": Anthropic, "ollama": Ollama}.get(name, OpenAICompatible)
    named = Endpoint.parse(name, endpoint, "The endpoint") if endpoint else None
    return kind(name, model_name, named, api_key_env)


class HttpProvider(Provider):
    path: str

    def __init__(self, name: str, model: str, endpoint: Endpoint | None, api_key_env: str | None) -> None:
        self.name = name
        self.model = model
        self._vendor = VENDORS[name]
        self._named_endpoint = endpoint
        self._api_key_env = api_key_env

    def missing(self) -> str | None:
        try:
            endpoint = self._endpoint()
        except InputError as error:
            return str(error)
        hosted = self._is_the_vendors(endpoint) and not endpoint.is_loopback
        if (hosted or self._api_key_env) and not self._key(endpoint):
            return f"{self._api_key_env or self._vendor.key_variable} is not set"
        return None

    def address(self) -> str:
        return self._endpoint().origin

    def complete(self, request: Request) -> Reply:
        from llmtui.gate.library.transport import post

        endpoint = self._endpoint()
        body = {key: value for key, value in self.body(request).items() if value is not None}
        data = post(endpoint, self.path, self.headers(self._key(endpoint)), body, request)
        usage = Usage()
        try:
            message = json.loads(data)
            usage.read(message)
            text, cut_short = self.answer(message)
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise ProviderError(f"not a reply of the {self.name} API", reasons.INVALID_REPLY, 200) from None
        return Reply(text, usage.input_tokens, usage.output_tokens, 200, cut_short)

    def headers(self, key: str) -> dict[str, str]:
        return {"Authorization": f"Bearer {key}"} if key else {}

    def body(self, request: Request) -> dict[str, Any]:
        raise NotImplementedError

    def answer(self, message: Any) -> tuple[str, bool]:
        """Returns the reply's text, and whether the reply was cut short."""
        raise NotImplementedError

    def _endpoint(self) -> Endpoint:
        variable = self._vendor.url_variable
        return self._named_endpoint or Endpoint.parse(
            self.name, os.environ.get(variable) or self._vendor.default_url, variable
        )

    def _is_the_vendors(self, endpoint: Endpoint) -> bool:
        return f"{self._vendor.default_url}/".startswith(f"{endpoint.origin}/")

    def _key(self, endpoint: Endpoint) -> str:
        usual = not self._named_endpoint or endpoint.is_loopback or self._is_the_vendors(endpoint)
        variable = self._api_key_env or (self._vendor.key_variable if usual else None)
        return os.environ.get(variable, "").strip() if variable else ""


def _chat(request: Request) -> list[dict[str, str]]:
    turns = (("system", request.port.system), ("user", request.prompt))
    return [{"role": role, "content": content} for role, content in turns if content is not None]


class OpenAICompatible(HttpProvider):
    path = "/chat/completions"

    def body(self, request: Request) -> dict[str, Any]:
        port = request.port
        shape = {"name": "reply", "strict": True, "schema": port.schema}
        return {
            "model": self.model,
            "messages": _chat(request),
            "max_completion_tokens": port.max_tokens,
            "temperature": port.temperature,
            "response_format": {"type": "json_schema", "json_schema": shape} if port.schema else None,
        }

    def answer(self, message: Any) -> tuple[str, bool]:
        choice = message["choices"][0]
        return choice["message"]["content"], choice.get("finish_reason") in ("length", "content_filter")


class Anthropic(HttpProvider):
    path = "/v1/messages"

    def headers(self, key: str) -> dict[str, str]:
        return {"anthropic-version": ANTHROPIC_VERSION, **({"x-api-key": key} if key else {})}

    def body(self, request: Request) -> dict[str, Any]:
        port = request.port
        return {
            "model": self.model,
            "system": port.system,
            "messages": [{"role": "user", "content": request.prompt}],
            "max_tokens": port.max_tokens,
            "output_config": {"format": {"type": "json_schema", "schema": port.schema}}
            if port.schema
            else None,
        }

    def answer(self, message: Any) -> tuple[str, bool]:
        text = "".join(block["text"] for block in message["content"] if block["type"] == "text")
        return text, message.get("stop_reason") not in (None, "end_turn", "stop_sequence")


class Ollama(HttpProvider):
    path = "/api/chat"

    def body(self, request: Request) -> dict[str, Any]:
        port = request.port
        sampling = {} if port.temperature is None else {"temperature": port.temperature}
        return {
            "model": self.model,
            "messages": _chat(request),
            "stream": False,
            "format": port.schema,
            "options": {"num_predict": port.max_tokens, **sampling},
        }

    def answer(self, message: Any) -> tuple[str, bool]:
        return message["message"]["content"], message.get("done_reason") == "length"
