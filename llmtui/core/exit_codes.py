"""Where several apply, the highest is the process's."""

THRESHOLD_FAILED = 1
BAD_INPUT = 2
TOO_MANY_ERRORS = 3
INTERRUPTED = 130
