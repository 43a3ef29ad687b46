"""Puts llmtui-hook into a settings file, or takes it out."""
