"""One module for each kind of log. Each turns records into calls in Claude Code's vocabulary."""
