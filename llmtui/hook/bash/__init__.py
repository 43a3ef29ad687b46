"""Parses a command line, and works out which commands it would run."""
