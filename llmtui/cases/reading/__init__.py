"""From CSV files to cases."""
