"""What a Gram matrix says about its kernel: definiteness, and the capacity of its functions."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import scipy.linalg
import scipy.sparse

from svm.interface import check_finite_gram

from ..inputs.collection import as_inputs
from ..kernels.base import Kernel
from ..runtime.checks import check_number
from ..runtime.errors import InputError, InputTypeError


@dataclass(frozen=True, eq=False)
class Verdict:
    """True if the matrix is symmetric and `eigenvalue` has the right sign, to within `tolerance`.

    `check_pds` and `check_nds` return one.

    Args:
        holds: The answer, which is also the verdict's truth value.
        symmetric: Whether the matrix is symmetric (or Hermitian), to within `tolerance`.
        eigenvalue: The least for `check_pds`. For `check_nds`, the greatest over vectors that add
            up to 0.
        tolerance: The error allowed, in the units of the matrix.
        witness: A unit vector c with c*Kc = `eigenvalue`: the counterexample, if that has the wrong
            sign.

    Example:
        >>> import rational_kernels as rk
        >>> verdict = rk.check_pds([[1, 2], [2, 1]])
        >>> bool(verdict), verdict.symmetric, round(verdict.eigenvalue, 6)
        (False, True, -1.0)
    """

    holds: bool
    symmetric: bool
    eigenvalue: float
    tolerance: float
    witness: np.ndarray = field(repr=False)

    def __bool__(self) -> bool:
        return self.holds


def check_pds(kernel: Any, X: Any = None, *, tol: float | None = None) -> Verdict:
    """Whether a Gram matrix is symmetric (or Hermitian) with no negative eigenvalue.

    The verdict has the least eigenvalue. A sample can refute a kernel but never prove it. Time is
    cubic in the number of inputs.

    Args:
        kernel: A kernel or a function f(x, y), or else the square matrix itself.
        X: The sample of inputs, for a kernel or function. None for a matrix.
        tol: The error to allow, at least 0, as a share of the matrix's Frobenius norm. None allows
            for rounding in the matrix's type.

    Example:
        >>> import rational_kernels as rk
        >>> bool(rk.check_pds(rk.NGram(2), ["abab", "baba", "aabb"]))
        True
        >>> bool(rk.check_pds(max, [1, 2]))
        False
    """
    matrix, symmetric, tolerance = hermitian_part(_gram_of(kernel, X), tol)
    (least,), witness = scipy.linalg.eigh(matrix, subset_by_index=(0, 0))
    holds = symmetric and bool(least >= -tolerance)
    return Verdict(holds, symmetric, float(least), tolerance, witness[:, 0])


def check_nds(kernel: Any, X: Any = None, *, tol: float | None = None) -> Verdict:
    """Whether a Gram matrix is symmetric with c*Kc ≤ 0 whenever Σc = 0; see `check_pds`.

    The verdict has the greatest eigenvalue over those c.

    Args:
        kernel: A kernel or a function f(x, y), or else the square matrix itself.
        X: The sample of inputs, for a kernel or function. None for a matrix.
        tol: The error to allow, at least 0, as a share of the matrix's Frobenius norm. None allows
            for rounding in the matrix's type.

    Example:
        >>> import rational_kernels as rk
        >>> bool(rk.check_nds(lambda x, y: abs(x - y), [0, 1, 3]))
        True
    """
    matrix, symmetric, tolerance = hermitian_part(_gram_of(kernel, X), tol)
    if len(matrix) == 1:
        return Verdict(symmetric, symmetric, 0.0, tolerance, np.zeros(1))
    basis = scipy.linalg.helmert(len(matrix))  # orthonormal rows that each add up to 0
    within = check_pds(-basis @ matrix @ basis.T)
    holds = symmetric and -within.eigenvalue <= tolerance
    return Verdict(holds, symmetric, -within.eigenvalue, tolerance, within.witness @ basis)


def rademacher_bound(kernel: Any, X: Any = None, *, norm: float = 1.0) -> float:
    """norm × √(trace K) / m, for a PDS kernel on a sample X of m inputs, or for their matrix.

    It bounds the empirical Rademacher complexity of the functions w·Φ(x) with ‖w‖ ≤ norm.

    Args:
        kernel: A kernel or a function f(x, y), or else the square matrix itself.
        X: The sample of inputs, for a kernel or function. None for a matrix.
        norm: The bound on ‖w‖, at least 0.

    Example:
        >>> import rational_kernels as rk
        >>> rk.rademacher_bound(rk.NGram(1).normalized(), ["a", "ab", "bc", "c"])  # √4 / 4
        0.5
    """
    norm = check_number("norm", norm, least=0)
    if isinstance(kernel, Kernel) and X is not None and len(X := as_inputs(X)):
        diagonal = np.asarray(kernel.diagonal(X))
    else:
        diagonal = _gram_of(kernel, X).diagonal().real
    if diagonal.min() < -1e-12 * diagonal.max():
        raise InputError(
            f"K(x, x) is {diagonal.min():.6g} for input {diagonal.argmin()}; the bound needs a "
            "positive definite kernel"
        )
    return norm * float(np.sqrt(diagonal.sum())) / len(diagonal)


def square_matrix(gram: Any, *, real: bool = False) -> np.ndarray:
    """A non-empty, finite, square array of floats (or complex numbers, unless `real`)."""
    matrix = gram.toarray() if scipy.sparse.issparse(gram) else np.asarray(gram)
    if matrix.dtype.kind not in ("biuf" if real else "biufc"):
        kind = "real numbers" if real else "numbers"
        raise InputTypeError(
            f"expected a Gram matrix of {kind}, got {' '.join(repr(gram).split()):.60}"
        )
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1] or not matrix.size:
        raise InputError(f"the Gram matrix must be square and not empty, got shape {matrix.shape}")
    check_finite_gram(matrix)
    return matrix if matrix.dtype.kind in "fc" else matrix.astype(np.float64)


def hermitian_part(matrix: np.ndarray, tol: float | None = None) -> tuple[np.ndarray, bool, float]:
    """(K + K*) / 2 in double precision, whether that is K, and the size of a rounding error."""
    if tol is None:
        tol = max(1e-11, 8 * float(np.finfo(matrix.dtype).eps))
    matrix = matrix.astype(np.complex128 if matrix.dtype.kind == "c" else np.float64, copy=False)
    # BLAS scales the norm of a vector as it goes, so this one cannot overflow.
    tolerance = check_number("tol", tol, least=0) * float(scipy.linalg.norm(matrix.ravel()))
    part = matrix / 2 + matrix.conj().T / 2
    return part, bool(np.abs(matrix - part).max() <= tolerance), tolerance


def _gram_of(kernel: Any, X: Any) -> np.ndarray:
    if not (isinstance(kernel, Kernel) or callable(kernel)):
        if X is not None:
            raise InputTypeError(
                f"with a sample X, expected a kernel or function, got {kernel!r:.40}"
            )
        return square_matrix(kernel)
    if X is None or not len(X := as_inputs(X)):
        raise InputError("a kernel needs a sample to be evaluated on; give X, with some inputs")
    if isinstance(kernel, Kernel):
        return square_matrix(kernel.gram(X))
    return square_matrix([[kernel(x, y) for y in X] for x in X])
