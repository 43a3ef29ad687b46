"""What Claude Code does with permission rules, modes, settings files and hooks."""

SUITES = {}
