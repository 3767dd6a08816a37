"""The options of `read`, as the readers of each format receive them."""

from typing import NamedTuple

from ..semiring import Semiring
from .labels import Numbering


class Reading(NamedTuple):
    """The options of `read`, with its symbol tables loaded."""

    semiring: Semiring | None
    acceptor: bool | None
    inputs: Numbering | None
    outputs: Numbering | None
    keeps_numbers: bool = False  # whether to pass over embedded symbol tables
