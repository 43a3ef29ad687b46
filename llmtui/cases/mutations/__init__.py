"""Derives other spellings of a case."""
