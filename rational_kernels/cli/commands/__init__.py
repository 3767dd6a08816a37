"""One command to a file."""
