"""Kernels and what they learn, to and from JSON trees. Decoding builds only known types."""

import difflib
import inspect
import math
from collections.abc import Callable
from typing import Any

import numpy as np
import scipy.sparse

from wfst import Fst, Mark
from wfst.formats.interface import dumps, loads
from wfst.interface import SymbolTable

from ..engine.features.space import FeatureSpace, FeatureTable
from ..engine.windows.counts import WindowCounts
from ..kernels.base import Kernel
from ..kernels.registry import kernel_classes
from ..runtime.errors import InputError, InputTypeError

_INTEGERS = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
_DTYPES = ("bool", *_INTEGERS, "float32", "float64")
_TRIE = ("depths", "labels", "is_feature")
_MALFORMED = (ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError)


def _validated(value: Any) -> Any:
    value.validate()
    return value


def _sparse(values: Any, columns: Any, offsets: Any, shape: Any) -> scipy.sparse.csr_array:
    height, width = shape
    matrix = scipy.sparse.csr_array((values, columns, offsets), (height, width))
    matrix.check_format(full_check=True)
    return matrix


# For each tag: the type, its fields, and how to build it from them.
_FORMS: dict[str, tuple[type, Callable[[Any], dict[str, Any]], Callable[..., Any]]] = {
    "tuple": (tuple, lambda v: {"items": list(v)}, lambda items: tuple(items)),
    "dict": (dict, lambda v: {"items": [*map(list, v.items())]}, lambda items: dict(items)),
    "mark": (Mark, lambda v: {"name": v.name}, Mark),
    "fst": (Fst, lambda v: {"text": dumps(v)}, lambda text: loads(text)),
    "feature_space": (
        FeatureSpace,
        lambda v: {"symbols": list(v.table.symbols)} | {name: getattr(v, name) for name in _TRIE},
        lambda symbols, **arrays: _validated(FeatureSpace(SymbolTable(symbols), **arrays)),
    ),
    "feature_table": (
        FeatureTable,
        lambda v: {"space": v.space, "values": v.values, "default": v.default},
        lambda **fields: _validated(FeatureTable(**fields)),
    ),
    "window_counts": (
        WindowCounts,
        lambda v: {name: getattr(v, name) for name in ("letters", "length", "windows", "values")},
        lambda **fields: _validated(WindowCounts(**fields)),
    ),
    "sparse": (
        scipy.sparse.csr_array,
        lambda v: {"values": v.data, "columns": v.indices, "offsets": v.indptr, "shape": v.shape},
        _sparse,
    ),
}


class Codec:
    """With `blobs`, arrays are kept there as little-endian bytes and the tree refers to them."""

    def __init__(self, blobs: list[bytes] | None = None) -> None:
        self.blobs = blobs
        self.tags = set[str]()  # names of the types and fields written, which decide the version

    def encode(self, value: Any) -> Any:
        if isinstance(value, np.generic):
            value = value.item()
        if value is None or isinstance(value, bool | int | float | str):
            return value
        if isinstance(value, list):
            return [self.encode(item) for item in value]
        if isinstance(value, np.ndarray):
            return self._encode_array(value)
        if isinstance(value, Kernel):
            if type(value) not in kernel_classes().values():
                raise InputTypeError(
                    f"{type(value).__name__} cannot be saved: it is your own subclass of Kernel, "
                    "and a saved file holds no code; pickle the kernel or the model instead"
                )
            learned = {name: vars(value)[name] for name in value._learned if name in vars(value)}
            fields = value.get_params(deep=False) | learned
            if fields.get("position_weights", ()) is None:  # so that format 1 stays what it was
                del fields["position_weights"]
            return self._tagged(value._name, fields)
        for tag, (kind, fields_of, _) in _FORMS.items():
            if isinstance(value, kind):
                return self._tagged(tag, fields_of(value))
        raise InputTypeError(f"{value!r:.60} cannot be saved, because a saved file holds no code")

    def decode(self, tree: Any) -> Any:
        """A malformed tree raises ValueError."""
        try:
            return self._decode(tree)
        except InputError:
            raise
        except _MALFORMED as error:
            raise InputError(f"not a valid kernel or model: {error}") from None

    def _decode(self, tree: Any) -> Any:
        if isinstance(tree, list):
            return [self._decode(item) for item in tree]
        if isinstance(tree, float) and not math.isfinite(tree):
            raise InputError(f"expected a finite number, got {tree}")
        if not isinstance(tree, dict):
            return tree
        fields = {key: self._decode(value) for key, value in tree.items()}
        tag = fields.pop("type", None)
        if tag == "array":
            return self._decode_array(**fields)
        if tag in _FORMS:
            return _FORMS[tag][2](**fields)
        names = kernel_class(tag)._learned
        learned = {name: fields.pop(name) for name in names if name in fields}
        kernel = make_kernel(tag, fields)
        for name, value in learned.items():
            setattr(kernel, name, value)
        kernel._validate()
        return kernel

    def _tagged(self, tag: str, fields: dict[str, Any]) -> dict[str, Any]:
        self.tags.update([tag, *fields])
        return {"type": tag} | {key: self.encode(value) for key, value in fields.items()}

    def _encode_array(self, array: np.ndarray) -> dict[str, Any]:
        tree = {"type": "array", "dtype": array.dtype.name, "shape": list(array.shape)}
        if array.dtype.kind in "UO":
            kind = "str" if array.dtype.kind == "U" else "object"
            return tree | {"dtype": kind, "items": self.encode(array.ravel().tolist())}
        if array.dtype.name not in _DTYPES:
            raise InputTypeError(f"an array of {array.dtype} cannot be saved")
        if self.blobs is None:
            return tree | {"items": array.ravel().tolist()}
        self.blobs.append(array.astype(array.dtype.newbyteorder("<"), copy=False).tobytes())
        return tree | {"blob": len(self.blobs) - 1}

    def _decode_array(
        self, dtype: str, shape: list[int], items: Any = None, blob: Any = None
    ) -> np.ndarray:
        if dtype not in (*_DTYPES, "str", "object"):
            raise InputError(f"an array cannot have the type {dtype!r:.40}")
        if blob is None or self.blobs is None:
            array = np.array(items, dtype)
        else:
            array = np.frombuffer(self.blobs[blob], np.dtype(dtype).newbyteorder("<")).astype(dtype)
        if array.dtype.kind == "f" and not np.isfinite(array).all():
            raise InputError("an array holds NaN or infinity")
        return array.reshape(shape)


def kernel_class(name: Any) -> type[Kernel]:
    classes = kernel_classes()
    if name not in classes:
        raise InputError(f"there is no kernel named {name!r:.40}{_suggest(name, sorted(classes))}")
    return classes[name]


def make_kernel(name: str, parameters: dict[str, Any]) -> Kernel:
    """A kernel by name, with errors that suit text typed by a person."""
    kind = kernel_class(name)
    known = inspect.signature(kind).parameters
    for key in parameters:
        if key not in known:
            raise InputError(f"{name} has no parameter {key!r:.40}{_suggest(key, list(known))}")
    for key, parameter in known.items():
        if parameter.default is parameter.empty and key not in parameters:
            raise InputError(f"{name} needs the parameter {key!r}")
    return kind(**parameters)


def _suggest(word: Any, options: list[str]) -> str:
    close = difflib.get_close_matches(str(word)[:100], options, 1)
    return f"; did you mean {close[0]!r}?" if close else f"; expected one of {', '.join(options)}"
