"""Judges the indexes of other tools. Their files are only ever read."""
