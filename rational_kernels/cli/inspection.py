"""What `rk info` says about a file, and which machine `rk draw` draws."""

import math
import os
import re
from typing import Any

import rational_kernels as rk
import wfst
from wfst.formats.interface import LatticeSettings, describe
from wfst.interface import EPSILON_ID, Arrays

from ..runtime.errors import InputError
from ..storage.machine_files import read_machine, read_machines
from ..storage.model_kinds import is_model
from .model_options import load_model


def is_file_name(source: str) -> bool:
    """Whether `source` is meant as a file, even a missing one, and not as a SPEC."""
    return os.path.isfile(source) or not re.match(r"[@(]|[\w-]+(:|$)", source)


def model_facts(path: str) -> dict[str, Any]:
    from ..evaluation.outcome import class_names, positive_code
    from ..evaluation.protocols import settings_of

    model = load_model(path, {})
    classes, notes = class_names(model), model.metadata_
    task = "regression" if classes is None else "classification"
    facts: dict[str, Any] = {"format": "model", "task": task}
    facts |= settings_of(model) | {"normalize": model.normalize, "loss": model.loss}
    if classes is not None:
        facts["classes"] = classes.tolist()
        if (positive := positive_code(classes, notes.get("positive_label"))) is not None:
            facts["positive_label"] = str(classes[positive])
        facts["probabilities"] = model.calibration_ is not None
    facts |= {"n_train": notes.get("n_train"), "support_vectors": len(model.support_)}
    if "input_column" in notes:
        facts["input_column"] = notes["input_column"]
    if lattice := notes.get("lattice"):
        LatticeSettings.from_json(lattice)  # refuses what it cannot describe
        sizes = {name: len(lattice[name]) for name in ("words", "fillers") if lattice.get(name)}
        facts["lattice"] = {k: v for k, v in (lattice | sizes).items() if v is not None}
    return facts


def file_facts(path: str, key: str | None = None, **options: Any) -> dict[str, Any]:
    """One machine in full, or a line for each machine of an archive."""
    facts: dict[str, Any] = {"format": str(describe(path, acceptor=options.get("acceptor")).format)}
    if key is not None:
        return facts | _machine_facts(read_machine(path, key, **options))
    entries, fst = list[dict[str, Any]](), None
    for name, fst in read_machines(path, **options):
        entries.append({"key": name, "states": fst.num_states, "arcs": fst.num_arcs})
    if fst is not None and len(entries) == 1:
        return facts | _machine_facts(fst)
    totals = {name: sum(entry[name] for entry in entries) for name in ("states", "arcs")}
    return facts | {"machines": len(entries), **totals, "entries": entries}


def _machine_facts(fst: wfst.Fst) -> dict[str, Any]:
    arcs = Arrays.of(fst)
    silent = (arcs.ilabels == EPSILON_ID) & (arcs.olabels == EPSILON_ID)
    facts = {
        "semiring": fst.semiring.name,
        "states": fst.num_states,
        "arcs": fst.num_arcs,
        "start": fst.start,
        "final_states": len(fst.finals),
        "epsilon_arcs": int(silent.sum()),
        "symbols": len(fst.symbols),
        "acceptor": fst.is_acceptor,
        "acyclic": fst.is_acyclic,
        "wildcards": fst.has_wildcards,
    }
    if fst.is_acyclic and not fst.has_wildcards:  # then the sum exists and is quick to compute
        total = float(wfst.total_weight(fst))
        facts["total_weight"] = total if math.isfinite(total) else None
    return facts


def kernel_machine(source: str, *, composed: bool) -> tuple[wfst.Fst, str]:
    """The T of a SPEC or of a model file, and the kernel's SPEC."""
    from ..storage.spec import format_spec

    kernel = rk.load(source).kernel_ if is_model(source) else rk.parse_kernel(source)
    while isinstance(kernel, rk.Normalized):
        kernel = kernel.kernel
    spec = format_spec(kernel)
    if composed and not all(getattr(part, "_writes_features", True) for part in kernel._walk()):
        raise InputError(f"{spec} is not of the form T∘T⁻¹; leave out --composed to draw all of it")
    try:
        return kernel.transducer, spec
    except AttributeError as error:
        reason = "" if error.name else f": {error}"
        raise InputError(f"{spec} is not one transducer, so draw its parts{reason}") from None
