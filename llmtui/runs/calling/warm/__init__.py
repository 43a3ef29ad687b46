"""Warm hooks: a Python hook's interpreter starts once, and is forked for each call."""
