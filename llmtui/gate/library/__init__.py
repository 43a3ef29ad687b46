"""The library door: Python programs call models through `Gate`."""
