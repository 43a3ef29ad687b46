"""Seals a program: it reaches the gateway, its own listeners and what the user allows, and nothing else."""
