"""Full-text search: files are cut into passages, which SQLite's FTS5 stems and ranks."""
