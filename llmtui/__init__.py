"""A terminal workbench for people who build around coding agents."""

__version__ = "0.2.0"
