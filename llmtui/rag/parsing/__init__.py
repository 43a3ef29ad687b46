"""Turns source text into facts with tree-sitter."""
