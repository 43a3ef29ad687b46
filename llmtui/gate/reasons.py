"""Why a call got no answer from a model. These codes are stored, so they are never renamed."""

# Refused before anything was sent, in the order that the gate checks.
KILL_SWITCH_ACTIVE = "kill_switch_active"
LLM_DISABLED = "llm_disabled"
NO_PROVIDER_AVAILABLE = "no_provider_available"
BREAKER_OPEN = "breaker_open"
RATE_LIMITED = "rate_limited"
STORE_UNAVAILABLE = "store_unavailable"
REQUEST_TOO_LARGE = "request_too_large"
NOT_RECORDED = "not_recorded"

# Sent, and then failed.
TIMEOUT = "timeout"
PROVIDER_UNREACHABLE = "provider_unreachable"
PROVIDER_ERROR = "provider_error"
INVALID_REPLY = "invalid_reply"
CLIENT_LEFT = "client_left"
REDIRECTED_AWAY = "redirected_away"
REWORDED = "reworded"

SWITCHED_OFF = (KILL_SWITCH_ACTIVE, LLM_DISABLED)

EXPLANATIONS = {
    KILL_SWITCH_ACTIVE: "the kill switch is active",
    LLM_DISABLED: "LLM calls are switched off",
    NO_PROVIDER_AVAILABLE: "no provider is available",
    BREAKER_OPEN: "the provider kept failing, so its circuit breaker is open",
    RATE_LIMITED: "the limit of calls per minute is reached",
    STORE_UNAVAILABLE: "the attempt could not be recorded, so it was not sent",
    REQUEST_TOO_LARGE: "the request is larger than the gateway's limit",
    NOT_RECORDED: "the recording has no reply to this request",
    TIMEOUT: "the model did not answer in time",
    PROVIDER_UNREACHABLE: "the provider could not be reached",
    PROVIDER_ERROR: "the provider answered with an error",
    INVALID_REPLY: "the model's reply was cut short or not in the form asked for",
    CLIENT_LEFT: "the caller left before the answer",
    REDIRECTED_AWAY: "the provider sent the caller to another server, outside the gate",
    REWORDED: "the provider refused the form of the request, so it was sent again in another",
}
