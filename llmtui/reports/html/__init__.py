"""Reports and comparisons as one HTML file that makes no request."""
