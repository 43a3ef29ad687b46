"""A scored run as text, Markdown, CSV, JSON or JUnit."""
