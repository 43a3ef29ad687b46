"""Errors, folders, settings, safe text and atomic writes."""
