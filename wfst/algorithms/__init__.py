"""Algorithms on machines, one to a file."""
