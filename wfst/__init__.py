"""Weighted finite-state transducers over any semiring.

A machine is an `Fst`. Each of its arcs reads a label and writes one. A label is a symbol (a str,
an int or a `Mark`), or one of these:

- `EPSILON`: nothing is read, or nothing is written.
- `ANY`: every symbol, named elsewhere or not, and never ε. ANY:ANY is every pair of symbols.
- `SAME`: pairs only with itself. SAME:SAME copies any one symbol.

A `Semiring` says how weights combine: by ⊗ along a path, and by ⊕ across paths. Five are built in:

- `REAL`: finite numbers of either sign, such as probabilities or counts, with + and ×.
- `LOG`: costs −ln p, with −ln(exp(−a) + exp(−b)) and +. It is REAL, safe from underflow.
- `TROPICAL`: costs, with min and +. The cheapest path decides.
- `MAX_TIMES`: finite numbers from 0, with max and ×. The likeliest path decides.
- `BOOLEAN`: 0.0 and 1.0, with "or" and "and".

Example:
    >>> import wfst
    >>> words = wfst.regex("cat|dog", semiring=wfst.TROPICAL)
    >>> (wfst.edit_transducer() @ words).apply("cart")
    [('cat', 1.0), ('dog', 4.0)]
"""

import lazy_loader

# The public names are listed in __init__.pyi, and each is imported on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
