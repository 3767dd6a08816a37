"""Kernels K = U for any transducer U, which need be neither symmetric nor positive definite."""

from dataclasses import dataclass, replace

from wfst import Fst

from ..engine.job import Formula
from ..runtime.checks import check_flag
from .sequence import SequenceKernel


@dataclass(eq=False, repr=False, kw_only=True)
class DirectKernel(SequenceKernel):
    """K(x, y) is the weight with which one transducer turns x into y.

    Args:
        (inherited Args)
        log: Give ln K instead, which stays exact where K is out of the range of float64.
    """

    log: bool = False

    _writes_features = False

    def _validate(self) -> None:
        check_flag("log", self.log)
        super()._validate()

    def _formula(self) -> Formula:
        return replace(super()._formula(), log=self.log)

    def _terms(self) -> list[tuple[str, SequenceKernel]] | None:
        return None if self.log else super()._terms()


@dataclass(eq=False, repr=False)
class TransducerKernel(DirectKernel):
    """The kernel K(x, y) = U(x, y) of any transducer U. It is not known to be positive definite.

    Args:
        transducer: U, which reads x and writes y. Weights that are costs are read as −ln of a real
            weight.
        (inherited Args)

    Example:
        >>> import rational_kernels as rk
        >>> from wfst import SAME, Fst
        >>> u = Fst.from_arcs([(0, 0, SAME, SAME), (0, 0, "a", "o", 0.5)], finals=[0])
        >>> rk.TransducerKernel(u).gram(["cat", "cot"]).tolist()
        [[1.0, 0.5], [0.0, 1.0]]
    """

    transducer: Fst

    _name = "transducer"
