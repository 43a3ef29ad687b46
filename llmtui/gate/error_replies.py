"""Recognises a failure that a provider reports under status 200."""


def states_an_error(message: object) -> bool:
    """True if a decoded reply, or one event of a stream, says that the call failed."""
    if not isinstance(message, dict):
        return False
    choices = message.get("choices")
    return (
        bool(message.get("error"))
        or message.get("type") in ("error", "response.failed")
        or message.get("object") == "error"
        or (message.get("object"), message.get("status")) == ("response", "failed")
        or any(
            isinstance(choice, dict) and choice.get("finish_reason") == "error"
            for choice in (choices if isinstance(choices, list) else ())
        )
    )
