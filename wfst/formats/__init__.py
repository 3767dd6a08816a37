"""Machine and lattice file formats. `table.py` lists them."""
