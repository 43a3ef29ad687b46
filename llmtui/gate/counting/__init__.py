"""Counters, and whether "off" held, worked out from the event log."""
