"""One module for each layout of records in a file."""
