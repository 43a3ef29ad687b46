"""Edits case files, with undo, and saves them without losing a change."""
