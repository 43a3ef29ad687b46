"""Walks Java."""
