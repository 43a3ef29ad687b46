"""Turns options into runs that are ready to start."""
