"""Walks Python."""
