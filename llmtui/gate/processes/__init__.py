"""Puts child processes behind the gate."""
