"""Claude Code's settings files and plugins, and the hooks that they list."""
