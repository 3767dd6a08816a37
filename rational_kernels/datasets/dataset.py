"""Inputs with their labels, ids, groups and splits."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from ..runtime.errors import InputError
from .records import flag

_SPLITS = {"training": "train", "testing": "test"}
_SPLITS |= dict.fromkeys(["development", "val", "valid", "validation"], "dev")


def split_kind(name: str) -> str:
    """One name for each of the usual splits: "train", "test" and "dev"."""
    return _SPLITS.get(name.casefold(), name.casefold())


@dataclass(frozen=True, repr=False)
class Dataset:
    """Inputs with their labels, ids, groups and splits, as `read_dataset` returns them.

    The lists are parallel and in the order of the file. A list that the file does not give is None.
    `len(dataset)` is the number of inputs.

    Args:
        inputs: Strings, lists of tokens, or acceptors.
        labels: Strings, or floats if read with `numeric=True`.
        ids: The file's own ids, or else each record's number counting from 1.
        groups: What must stay within one fold, such as the speaker.
        splits: The values of the split column, such as "train" and "test".
        input_column: The name of the column that the inputs came from.
        lattice: The settings that lattices were read with; pass them on as `lattice=` to read
            others in the same way.

    Each argument is kept as a read-only attribute of the same name.

    Example:
        >>> import rational_kernels as rk
        >>> data = rk.Dataset(["ACGT", "TTTT"], ["bound", "free"], ids=["a", "b"])
        >>> len(data), data.labels, data.groups
        (2, ['bound', 'free'], None)
    """

    inputs: list[Any]
    labels: list[Any] | None
    ids: list[str]
    groups: list[str] | None = None
    splits: list[str] | None = None
    input_column: str | None = None
    lattice: dict[str, Any] | None = None

    def __len__(self) -> int:
        return len(self.inputs)

    def __repr__(self) -> str:
        kind = "unlabelled" if self.labels is None else "labelled"
        return f"<Dataset of {len(self):,} {kind} inputs>"

    def subset(self, rows: str | Iterable[Any]) -> "Dataset":
        """Take some of the rows.

        Args:
            rows: The name of a split (in any letter case, and "train" finds "training" too),
                positions counting from 0, or a mask with a bool for each row.

        Returns:
            A new data set of those rows, with the same `input_column` and `lattice`.

        Raises:
            ValueError: No row is in that split, or the mask has the wrong length.

        Example:
            >>> import rational_kernels as rk
            >>> data = rk.Dataset(["AC", "GT"], None, ["a", "b"], splits=["train", "test"])
            >>> data.subset("test").inputs, data.subset([1, 0]).ids, data.subset([True, False]).ids
            (['GT'], ['b', 'a'], ['a'])
        """
        positions = self._split(rows) if isinstance(rows, str) else self._positions(list(rows))
        lists = {
            name: [values[position] for position in positions]
            for name in ("inputs", "labels", "ids", "groups", "splits")
            if (values := getattr(self, name)) is not None
        }
        return replace(self, **lists)  # type: ignore[arg-type]

    def _split(self, name: str) -> list[int]:
        if self.splits is None:
            raise InputError(
                f"there is no split {name!r}: the data was read without ", flag("split_column")
            )
        for key in (str.casefold, split_kind):
            if found := [i for i, split in enumerate(self.splits) if key(split) == key(name)]:
                return found
        present = ", ".join(map(repr, sorted(set(self.splits))[:12]))
        raise InputError(f"no row is in the split {name!r}; the splits are {present}")

    def _positions(self, rows: list[Any]) -> list[int]:
        # NumPy's bool is no subclass of Python's, but has the same name.
        if not rows or any(type(row).__name__ != "bool" for row in rows):
            return rows
        if len(rows) != len(self):
            raise InputError(f"the mask has {len(rows)} values; expected {len(self)}")
        return [position for position, chosen in enumerate(rows) if chosen]
