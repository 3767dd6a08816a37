"""Machines built from other descriptions."""
