"""Pickles name the modules of their classes. Those of release 0.1 still find them here."""

import importlib
import sys
import types
from typing import Any

_LEARNING = ("definiteness", "estimators", "predictors", "transformers", "vectorizer")
_MOVED = {"feature_space": "engine.features.space"} | {m: f"learning.{m}" for m in _LEARNING}


class _Moved(types.ModuleType):
    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):  # tools ask every module for these, which must import nothing
            raise AttributeError(name)
        package, _, old = self.__name__.partition(".")
        return getattr(importlib.import_module(f"{package}.{_MOVED[old]}"), name)


sys.modules.update({(name := f"rational_kernels.{old}"): _Moved(name) for old in _MOVED})
