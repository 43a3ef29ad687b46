"""Proposes narrow allow rules that spare prompts. `suggest.suggest` is the way in."""
