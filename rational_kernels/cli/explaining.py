"""What `rk explain`, `rk variants` and `rk export` need besides the library."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import rational_kernels as rk

from ..explanation.linear_model import classes_of
from ..inputs.collection import Inputs
from ..runtime.errors import InputError

_INPUTS_AT_ONCE = 1000


def chosen_label(model: Any, typed: str | None) -> Any:
    """The class that was typed, or else the positive one that `rk train` was given, if any."""
    classes = classes_of(model)
    if typed is None and len(classes) == 2:
        typed = model.metadata_.get("positive_label")
    return next((label for label in classes if str(label) == typed), typed)


def explained(
    model: Any, pieces: Iterable[rk.Dataset], label: Any, ids: Sequence[str], limit: int | None
) -> Iterator[tuple[str, rk.Explanation]]:
    """The explanations of the records with these ids, or of all, up to the first `limit`."""
    wanted, missing = set(ids), dict.fromkeys(ids)
    for piece in pieces:
        rows = [i for i, name in enumerate(piece.ids) if not wanted or name in wanted][:limit]
        for low in range(0, len(rows), _INPUTS_AT_ONCE):
            part = piece.subset(rows[low : low + _INPUTS_AT_ONCE])
            explanations = rk.explain(model, Inputs(part.inputs, part.ids), label=label)
            yield from zip(part.ids, explanations, strict=True)
        for row in rows:
            missing.pop(piece.ids[row], None)
        if limit is not None and not (limit := limit - len(rows)):
            return
    if missing:
        raise InputError(f"no record has the id {next(iter(missing))!r}")
