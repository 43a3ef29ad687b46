"""The built-in rules, as data. `schema.py` says how to read them."""
