"""Walks JavaScript and TypeScript."""
