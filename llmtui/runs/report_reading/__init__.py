"""Reads a JSON report back as the runs that it was written from. A report is outside data."""
