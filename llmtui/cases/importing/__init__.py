"""Turns recorded tool calls into new cases."""
