"""The kernel interface, its algebra and the catalogue."""
