"""All that code built on `wfst` may use of its file formats, beyond the public names.

Like `wfst.interface`, it is for the packages of this distribution, and promises nothing to others.
"""

import lazy_loader

# The names are listed in interface.pyi. Each is imported on first use, so `is_lattice_file` and
# `is_lattice_name` can be called without loading NumPy or Numba.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__package__, __file__)
