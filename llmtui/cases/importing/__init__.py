"""From recorded tool calls to new cases."""
