"""What can be worked out from scored runs: breakdowns, comparisons and thresholds."""
