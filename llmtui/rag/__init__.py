"""A code index that says how fresh it is."""
