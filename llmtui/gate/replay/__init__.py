"""Keeps models' replies in a file, and answers from it."""
