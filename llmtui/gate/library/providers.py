"""The built-in providers: OpenAI-compatible, Anthropic and Ollama."""

import json
import os
from typing import Any

from llmtui.core.errors import InputError
from llmtui.core.text import suggestion
from llmtui.gate import reasons
from llmtui.gate.library.schemas import BOUNDS, tightened
from llmtui.gate.ports import Port, Provider, ProviderError, Reply, Request, Reworded
from llmtui.gate.usage import Usage
from llmtui.gate.vendors import VENDORS, Endpoint

ANTHROPIC_VERSION = "2026-10-21"

_FORMAT_FIELDS = ("response_format", "output_config")
_PROBLEMS: dict[str | None, str] = {
    "refusal": "the model refused to answer",
    "content_filter": "the provider's content filter stopped it",
    **dict.fromkeys(("model_context_window_exceeded", "model_length"), "the model's context is full"),
    "schema_enforcement_failed": "the provider could not make it fit the schema",
    "unfinished": "the model stopped before the end of its turn",
}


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
        self._refused: set[str] = set()  # each field and value that the server would not take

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
        from llmtui.gate.library.failures import Rejection
        from llmtui.gate.library.transport import post

        endpoint = self._endpoint()
        body = self.body(request)
        sent = {key: value for key, value in body.items() if value is not None}
        try:
            message, server = post(endpoint, self.path, self.headers(self._key(endpoint)), sent, request)
        except Rejection as rejection:
            field = rejection.field
            if (
                field
                and rejection.status in (400, 422)
                and (rejection.unsupported or field in _FORMAT_FIELDS)
            ):
                self._refused.add(_choice(field, sent[field]))
                if self.body(request) != body:
                    raise Reworded(str(rejection), reasons.REWORDED, rejection.status) from None
            raise
        usage = Usage()
        try:
            usage.read(message)
            text, stop = self.answer(message)
            problem = _PROBLEMS.get(stop)
        except (LookupError, TypeError, AttributeError):
            raise ProviderError(f"not a reply of the {self.name} API", reasons.INVALID_REPLY, 200) from None
        details = {**usage.details(), "server": server}
        named = {name: details.pop(name) for name in details.keys() & Reply._fields}
        reply = Reply(text, usage.input_tokens, usage.output_tokens, 200, stop == "length", problem, **named)
        return reply._replace(for_pricing=details)

    def headers(self, key: str) -> dict[str, str]:
        return {"Authorization": f"Bearer {key}"} if key else {}

    def body(self, request: Request) -> dict[str, Any]:
        raise NotImplementedError

    def answer(self, message: Any) -> tuple[str, str | None]:
        """Returns the reply's text, and why it stopped. All is well unless that is `length` or a problem."""
        raise NotImplementedError

    def _unless_refused(self, field: str, value: object) -> object:
        return None if _choice(field, value) in self._refused else value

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


def _choice(field: str, value: object) -> str:
    return json.dumps([field, value])


def _instructions(port: Port[Any], *, schema_is_sent: bool) -> str | None:
    """Returns the system prompt, which carries the schema if the request has no other place for it."""
    if schema_is_sent or not port.schema:
        return port.system
    wish = f"Answer with JSON alone, with no code fence. It must fit this schema: {json.dumps(port.schema)}"
    return "\n\n".join(filter(None, (port.system, wish)))


def _chat(system: str | None, prompt: str) -> list[dict[str, str]]:
    turns = (("system", system), ("user", prompt))
    return [{"role": role, "content": content} for role, content in turns if content is not None]


class OpenAICompatible(HttpProvider):
    path = "/chat/completions"

    def body(self, request: Request) -> dict[str, Any]:
        port = request.port
        shape = None
        if port.schema:
            schema, strict = tightened(port.schema, BOUNDS) or (port.schema, False)
            named = {"name": "reply", "strict": strict, "schema": schema}
            shape = self._unless_refused("response_format", {"type": "json_schema", "json_schema": named})
        return {
            "model": self.model,
            "messages": _chat(_instructions(port, schema_is_sent=bool(shape)), request.prompt),
            self._name_of_cap(port.max_tokens): port.max_tokens,
            "temperature": self._unless_refused("temperature", port.temperature),
            "response_format": shape,
        }

    def answer(self, message: Any) -> tuple[str, str | None]:
        choice = message["choices"][0]
        if choice["message"].get("refusal"):
            return "", "refusal"
        return choice["message"].get("content"), choice.get("finish_reason")

    def _name_of_cap(self, cap: int) -> str:
        # Other servers may ignore OpenAI's new name in silence, while one that needs it says so.
        first, second = "max_tokens", "max_completion_tokens"
        if self.name == "openai" and self._is_the_vendors(self._endpoint()):
            first, second = second, first
        return second if _choice(first, cap) in self._refused else first


class Anthropic(HttpProvider):
    path = "/v1/messages"

    def headers(self, key: str) -> dict[str, str]:
        return {"anthropic-version": ANTHROPIC_VERSION, **({"x-api-key": key} if key else {})}

    def body(self, request: Request) -> dict[str, Any]:
        port = request.port
        shape = None
        if port.schema and (tight := tightened(port.schema)):
            wanted = {"format": {"type": "json_schema", "schema": tight.schema}}
            shape = self._unless_refused("output_config", wanted)
        return {
            "model": self.model,
            "system": _instructions(port, schema_is_sent=bool(shape)),
            "messages": [{"role": "user", "content": request.prompt}],
            "max_tokens": port.max_tokens,
            "output_config": shape,
        }

    def answer(self, message: Any) -> tuple[str, str | None]:
        text = "".join(block["text"] for block in message["content"] if block["type"] == "text")
        stop = message.get("stop_reason")
        if stop == "max_tokens":
            return text, "length"
        return text, stop if stop in (None, "end_turn", "stop_sequence", *_PROBLEMS) else "unfinished"


class Ollama(HttpProvider):
    path = "/api/chat"

    def body(self, request: Request) -> dict[str, Any]:
        port = request.port
        sampling = {} if port.temperature is None else {"temperature": port.temperature}
        return {
            "model": self.model,
            "messages": _chat(port.system, request.prompt),
            "stream": False,
            "format": port.schema,
            "options": {"num_predict": port.max_tokens, **sampling},
        }

    def answer(self, message: Any) -> tuple[str, str | None]:
        return message["message"]["content"], message.get("done_reason")
