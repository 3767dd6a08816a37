"""Every kernel class by the name that it has in SPECs and in JSON."""

import functools
import importlib
import pkgutil

from .base import Kernel


@functools.cache
def kernel_classes() -> dict[str, type[Kernel]]:
    """The public subclasses of Kernel. Private bases and users' classes have no name in a file."""
    public = importlib.import_module(__name__.partition(".")[0]).__all__  # names only, unloaded
    found = pkgutil.iter_modules(importlib.import_module(__package__).__path__, f"{__package__}.")
    modules = [importlib.import_module(module.name) for module in found]
    kinds = [getattr(module, name) for module in modules for name in public if name in vars(module)]
    return {kind._name: kind for kind in kinds if Kernel in getattr(kind, "__mro__", ())[1:]}
