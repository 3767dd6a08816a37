"""Every kernel class by the name that it has in SPECs and in JSON."""

import functools
import importlib
import pkgutil

from .base import Kernel


@functools.cache
def kernel_classes() -> dict[str, type[Kernel]]:
    package = importlib.import_module(__package__)
    classes = {}
    for module in pkgutil.iter_modules(package.__path__, f"{__package__}."):
        for value in vars(importlib.import_module(module.name)).values():
            if (
                isinstance(value, type)
                and issubclass(value, Kernel)
                and value is not Kernel
                and "_name" in vars(value)
            ):
                classes[value._name] = value
    return classes
