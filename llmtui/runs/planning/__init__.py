"""From options to runs that are ready to start."""
