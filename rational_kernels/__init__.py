"""Kernels drawn as weighted transducers, and the estimators that use them."""

import lazy_loader

from .storage import old_pickles as _old_pickles  # noqa: F401

# The public names are listed in __init__.pyi, and each is imported on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
__version__ = "0.1.0"
