"""Model files: an uncompressed ZIP of one JSON tree and the raw arrays that it refers to."""

import json
import os
import warnings
import zipfile
from typing import Any

import numpy as np

from svm.interface import problem_count
from wfst import FormatError
from wfst.formats.interface import open_source
from wfst.interface import atomic_path

from ..engine.features.space import FeatureTable
from ..engine.windows.counts import WindowCounts
from ..kernels.base import Kernel
from ..learning.estimators import (
    ESTIMATORS,
    SequenceClassifier,
    SequenceEstimator,
    SequenceRegressor,
)
from ..learning.predictors import FeatureWeights, SupportExpansion
from ..runtime.checks import check_choice, refusal
from ..runtime.errors import InputError
from .codec import Codec
from .lsgkm_files import read_lsgkm
from .model_kinds import is_lsgkm

FORMAT = "rational-kernels model"
# What each version adds. A model is written in the earliest that can hold it.
VERSIONS = {1: (), 1.1: ("sparse",), 1.2: ("window_counts", "position_weights", "lsgkm")}
_PREDICTORS: dict[str, Any] = {kind.form: kind for kind in (FeatureWeights, SupportExpansion)}
# For each field: its type, or [the type of its items], or the NumPy kinds of an array.
_TYPES: dict[str, Any] = {
    "kernel": Kernel | None, "kernel_": Kernel, "C": int | float, "epsilon": int | float,
    "normalize": bool, "probability": bool, "solver": str, "solver_": str, "loss": str,
    "multi_class": str, "tol": int | float | None, "max_iter": int | None, "n_iter_": int,
    "class_weight": str | dict | None, "calibration_": list | None, "metadata_": dict,
    "columns": [str], "kinds": [[str]], "tables": [FeatureTable | WindowCounts],
    "support_": "iu", "intercept_": "f", "dual_coef_": "f", "coefficients": "f",
    "classes_": "biufUO",
}  # fmt: skip


def save(model: SequenceEstimator, path: str | os.PathLike[str]) -> None:
    if not isinstance(model.metadata_, dict):
        raise refusal("metadata_", "be a dict", model.metadata_)
    blobs: list[bytes] = []
    codec = Codec(blobs)
    parameters = model.get_params(deep=False)
    del parameters["client"]
    sections = {
        "parameters": parameters,
        "fitted": {name: getattr(model, own or name) for name, own in model._saved.items()},
        "predictor": model._predictor.fields(),
    }
    parts = {name: {k: codec.encode(v) for k, v in part.items()} for name, part in sections.items()}
    version = max((v for v, tags in VERSIONS.items() if codec.tags.intersection(tags)), default=1)
    tree: dict[str, Any] = {"format": FORMAT, "version": version}
    tree |= {"estimator": model._name, "form": model._predictor.form, **parts}
    if hasattr(model, "feature_names_in_"):  # which earlier releases can do without
        tree["columns"] = model.feature_names_in_.tolist()
    members = {"model.json": json.dumps(tree, allow_nan=False).encode()}
    members |= {f"arrays/{number}": blob for number, blob in enumerate(blobs)}
    with atomic_path(path) as scratch, zipfile.ZipFile(scratch, "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content)  # undated, so the bytes are repeatable


def load(path: str | os.PathLike[str]) -> SequenceClassifier | SequenceRegressor:
    """Open a model that `save` or `rk train` wrote, or one of LS-GKM's. No code in it is executed.

    Args:
        path: The model file. LS-GKM's `.model.txt`, which may be gzipped, gives a classifier with
            the labels 0 and 1, or a regressor.

    Returns:
        A fitted `SequenceClassifier` or `SequenceRegressor`.

    Raises:
        wfst.FormatError: The file is damaged, is not a model, or has a newer format.
        OSError: The file cannot be opened.

    Example:
        >>> import rational_kernels as rk
        >>> words = rk.NGram(1, tokens="words")
        >>> model = rk.SequenceClassifier(words).fit(["good film", "bad film"], ["pos", "neg"])
        >>> model.save("reviews.rk")
        >>> rk.load("reviews.rk").predict(["a good book"]).tolist()
        ['pos']
    """
    with open_source(path) as source:
        if is_lsgkm(source):
            return read_lsgkm(source)
    with open(path, "rb") as file:
        try:
            tree, blobs = _read(file)
            version = tree["version"]
            if version in list(VERSIONS):
                return _restore(tree, Codec(blobs))
        except MemoryError:
            raise
        except Exception as error:  # damage can make zipfile, json or NumPy raise almost anything
            raise FormatError(f"{os.fspath(path)} is damaged or is not a model: {error}") from None
    raise FormatError(
        f"{os.fspath(path)} has model format {version!r:.20}, and this release reads formats up "
        f"to {max(VERSIONS)}; upgrade rational-kernels to a newer release"
    )


def _read(file: Any) -> tuple[dict[str, Any], list[bytes]]:
    with zipfile.ZipFile(file) as archive:
        members = archive.infolist()
        # Nothing is compressed, so loading cannot take much more memory than the file's size.
        if any(member.compress_type != zipfile.ZIP_STORED for member in members):
            raise InputError("it has compressed parts")
        if sum(member.file_size for member in members) > os.fstat(file.fileno()).st_size:
            raise InputError("its parts are larger than the file")
        tree = json.loads(archive.read("model.json"))
        if tree["format"] != FORMAT:
            raise InputError(f"its format is {tree['format']!r:.40}")
        arrays = sum(member.filename.startswith("arrays/") for member in members)
        return tree, [archive.read(f"arrays/{number}") for number in range(arrays)]


def _restore(tree: dict[str, Any], codec: Codec) -> Any:
    def section(name: str) -> dict[str, Any]:
        return {key: codec.decode(value) for key, value in tree[name].items()}

    model = ESTIMATORS[tree["estimator"]](**section("parameters"), client=None)
    fitted = section("fitted")
    vars(model).update({own or name: fitted[name] for name, own in model._saved.items()})
    model._predictor = _PREDICTORS[tree["form"]](**section("predictor"))
    if "columns" in tree:
        _check_types({"columns": tree["columns"]})
        model.feature_names_in_ = np.array(tree["columns"], object)
    _check_types(model.get_params(deep=False) | fitted | model._predictor.fields())
    if isinstance(model._predictor, SupportExpansion):
        with warnings.catch_warnings(action="ignore"):  # they were given in training
            model.kernel_._encoded(model._predictor.support)  # checks each input
    model._run()  # checks the route, n_jobs and memory
    problems = 1
    if isinstance(model, SequenceClassifier):
        (classes,) = model.classes_.shape
        check_choice("multi_class", model.multi_class_, ("ovr", "ovo"))
        problems = problem_count(classes, model.multi_class_)
        calibration = model.calibration_
        if calibration is not None and not (
            _is_of(calibration, [int | float]) and len(calibration) == classes + 1
        ):
            raise InputError("its calibration does not match its classes")
    if not (
        model.support_.shape == model._dual.shape[1:]
        and len(model._dual.shape) == 2
        and problems > 0
        and (model.intercept_.dtype, model.intercept_.shape) == (np.float64, (problems,))
        and model._predictor.fits(model.kernel_, problems)
    ):
        raise InputError("its weights do not match its kernel and classes")
    return model


def _check_types(fields: dict[str, Any]) -> None:
    for name, value in fields.items():
        if name in _TYPES and not _is_of(value, _TYPES[name]):
            raise InputError(f"its {name} is {value!r:.40}, which is of the wrong type")


def _is_of(value: Any, kind: Any) -> bool:
    if isinstance(kind, list):
        return isinstance(value, list) and all(_is_of(item, kind[0]) for item in value)
    if isinstance(kind, str):
        return hasattr(value, "dtype") and value.dtype.kind in kind
    return isinstance(value, kind)
