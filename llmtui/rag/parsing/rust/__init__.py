"""Walks Rust."""
