"""Machine and lattice file formats, one to a file."""
