"""Calls hooks, and stores what they answer."""
