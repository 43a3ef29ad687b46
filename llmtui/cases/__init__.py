"""The case model, and the files that hold cases."""
