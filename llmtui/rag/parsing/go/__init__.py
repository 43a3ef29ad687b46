"""Walks Go."""
