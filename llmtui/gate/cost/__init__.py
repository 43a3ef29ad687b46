"""What calls cost. Only reports import this package, never a hook or a call."""
