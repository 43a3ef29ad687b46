"""A library request and its reply, as a recording has them."""

import json
from typing import Any

from llmtui.gate.ports import Port, Provider, Reply
from llmtui.gate.replay.tape import Entry

_PLAIN = (str, int, bool)


def question_of(provider: Provider, port: Port[Any], prompt: str) -> object:
    """Returns all that a reply may depend on. The address is left out, as it differs by machine."""
    schema = port.schema and dict(port.schema)
    return [provider.name, provider.model, port.system, schema, port.max_tokens, port.temperature, prompt]


def entry_of(reply: Reply) -> Entry:
    facts = {name: value for name, value in reply._asdict().items() if isinstance(value, _PLAIN)}
    return {"door": "library", "body": json.dumps(facts)}


def reply_in(entry: Entry) -> Reply:
    facts = json.loads(entry["body"])
    return Reply(**{name: facts.get(name) for name in Reply._fields if name != "for_pricing"})
