"""Reads cases from CSV files."""
