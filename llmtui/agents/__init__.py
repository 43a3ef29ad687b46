"""What each coding agent sends a hook, and how it reads the answer."""
