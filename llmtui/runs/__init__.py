"""Plan a run, start its hooks, score it and compare it."""
