"""The headless commands, one module per group, loaded on demand."""
