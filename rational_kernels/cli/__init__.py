"""The `rk` command. Anything slow to import is imported inside the function that needs it."""
