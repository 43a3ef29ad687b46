"""The failures that an outage drill can simulate. A drill sends nothing to a provider."""

from llmtui.gate import reasons

FAULTS = ("timeout", "error", "rate-limit", "junk", "truncated", "off")

# Faults that fail outright: the reason, and the status that a provider would give.
FAILURES = {
    "timeout": (reasons.TIMEOUT, 504),
    "error": (reasons.PROVIDER_ERROR, 500),
    "rate-limit": (reasons.PROVIDER_ERROR, 429),
    "off": (reasons.LLM_DISABLED, 403),
}

# Faults that give a bad answer. Neither text holds a word that could pass for a verdict.
ANSWERS = {
    "junk": "Purple elephants hum in the afternoon, and the kettle sings of Tuesdays.",
    "truncated": '{"reasoning": "After reading the request, I think th',
}
