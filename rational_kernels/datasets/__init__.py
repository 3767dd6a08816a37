"""Reading data sets and writing result rows."""
