"""Judges one command, or one part of it, by the rules."""
