"""Which arcs of a transducer earn credit for the position that they read."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from wfst import ANY, EPSILON, SAME, Fst


def credited_arcs(fst: Fst, letters: Sequence[str]) -> np.ndarray:
    """For each arc, whether it copies what it reads, or else recognises it.

    To recognise a symbol is to read it by name where it could not have been copied, as a motif or
    a reduced alphabet does. So a mismatch earns nothing. Nor does a skip that has been spelt out:
    parallel arcs for all of `letters`, or a silent loop before or after the rest of the machine.
    An arc ANY:a copies only when it meets an a, which is left to the caller.
    """
    arcs = list(fst.arcs())
    copying = {(a.source, a.output) for a in arcs if a.input in (a.output, ANY)}
    left = {a.source for a in arcs if a.target != a.source or a.output is not EPSILON}
    parallel = defaultdict(set)
    for source, target, read, written, weight in arcs:
        parallel[source, target, written, weight].add(read)
    credited = np.zeros(len(arcs), bool)
    for index, (source, target, read, written, weight) in enumerate(arcs):
        if read is EPSILON or read is ANY:
            continue
        silent_loop = source == target and written is EPSILON
        credited[index] = read == written or not (
            (source, read) in copying
            or (source, SAME) in copying
            or (silent_loop and (source == fst.start or source not in left))
            or (len(letters) > 1 and parallel[source, target, written, weight].issuperset(letters))
        )
    return credited
