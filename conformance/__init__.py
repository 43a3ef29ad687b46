"""Observes what the real agents do, offline and with harmless calls, so that llmtui can be held to it."""
