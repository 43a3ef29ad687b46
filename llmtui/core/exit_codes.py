"""The exit codes. Where several apply, the process exits with the highest."""

THRESHOLD_FAILED = 1
BAD_INPUT = 2
TOO_MANY_ERRORS = 3
INTERRUPTED = 130
