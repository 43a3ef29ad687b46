"""llmtui-hook, the built-in permission hook."""
