"""Small trained models, and contributions worked out by listing every path."""

import math
import random
import warnings
from collections import defaultdict

import numpy as np

import rational_kernels as rk
from wfst import ANY, EPSILON, LOG, SAME, Fst

RESCALINGS = {
    None: lambda c: c,
    "sqrt": lambda c: math.copysign(math.sqrt(abs(c)), c),
    "log": lambda c: math.copysign(math.log(1 + abs(c)), c),
    "presence": lambda c: math.copysign(1, c),
}


def strings(seed, count=12, letters="abc", longest=6):
    rng = random.Random(seed)
    return ["".join(rng.choices(letters, k=rng.randint(0, longest))) for _ in range(count)]


def trained(kernel, X, classes=2, **options):
    """Fitted to arbitrary labels, or with no classes to arbitrary targets."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*have no features")
        if not classes:
            return rk.SequenceRegressor(kernel, **options).fit(X, np.sin(np.arange(len(X))))
        labels = [f"c{i % classes}" for i in range(len(X))]
        return rk.SequenceClassifier(kernel, **options).fit(X, labels)


def random_transducer(seed):
    """Loops, wildcards, signed weights and arcs that read nothing, but finitely many outputs."""
    rng, states = random.Random(seed), 4
    number = rng.sample(range(states), states)
    arcs = [(0, 0, ANY, EPSILON), (0, 1, SAME, SAME), (1, 3, "a", "b"), (3, 3, ANY, EPSILON)]
    for _ in range(6):
        source, target = sorted(rng.choices(range(states - rng.randint(0, 1)), k=2))
        read = rng.choice(["a", "b", ANY, SAME] + [EPSILON] * 2 * (source < target))
        written = rng.choice(["a", "b"] + [EPSILON] * (read is not EPSILON))
        arcs.append((source, target, read, SAME if read is SAME else written))
    weighted = [
        (number[p], number[q], *labels, rng.uniform(0.3, 1) * rng.choice([1, 1, -1]))
        for p, q, *labels in arcs
    ]
    finals = {number[q]: rng.uniform(0.3, 1) for q in range(states) if q == 3 or rng.random() < 0.3}
    return Fst.from_arcs(weighted, start=number[0], finals=finals)


def input_paths(item):
    """(weight, [(position, symbol)]) for each path of a sequence or a lattice."""
    if not isinstance(item, Fst):
        return [(1.0, list(enumerate(item)))]
    mass = (lambda cost: math.exp(-cost)) if item.semiring == LOG else float
    arcs, finals = list(item.arcs()), item.finals

    def walk(state, weight, steps):
        if state in finals:
            yield weight * mass(finals[state]), steps
        for index, arc in enumerate(arcs):
            if arc.source == state:
                step = [] if arc.input is EPSILON else [(index, arc.input)]
                yield from walk(arc.target, weight * mass(arc.weight), steps + step)

    return list(walk(item.start, 1.0, []))


def transducer_paths(t, steps):
    """(weight, output, credited positions) for each path of T, which has no ε:ε arc."""
    leaving, finals = defaultdict(list), t.finals
    for arc in t.arcs():
        leaving[arc.source].append(arc)

    def is_idle_loop(arc):
        return arc.source == arc.target and arc.output is EPSILON

    def earns(arc, symbol):
        if arc.output in (SAME, symbol):
            return True
        siblings = leaving[arc.source]
        could_copy = any(
            other.input is SAME or (other.output == symbol and other.input in (symbol, ANY))
            for other in siblings
        )
        outer = is_idle_loop(arc) and (arc.source == t.start or all(map(is_idle_loop, siblings)))
        return arc.input == symbol and not could_copy and not outer

    def walk(state, done, weight, output, credited):
        if done == len(steps) and state in finals:
            yield weight * finals[state], output, credited
        for arc in leaving[state]:
            if arc.input is EPSILON:
                yield from walk(
                    arc.target, done, weight * arc.weight, (*output, arc.output), credited
                )
            elif done < len(steps) and arc.input in (ANY, SAME, steps[done][1]):
                position, symbol = steps[done]
                written = {EPSILON: (), SAME: (symbol,)}.get(arc.output, (arc.output,))
                more = credited + [position] * earns(arc, symbol)
                yield from walk(arc.target, done + 1, weight * arc.weight, output + written, more)

    return walk(t.start, 0, 1.0, (), [])


def listed_contributions(model, kernel, X, item):
    """(contributions, remainder) of a two-class model of `kernel` that was trained on X."""
    t = kernel.transducer.trim()

    def paths(x):
        readings = input_paths(x)
        if kernel.both_strands:
            other = dict(zip("ACGT", "TGCA", strict=True))
            readings += [(w, [(i, other[s]) for i, s in steps[::-1]]) for w, steps in readings]
            readings = [(w / math.sqrt(2), steps) for w, steps in readings]
        return [(w * v, *rest) for w, steps in readings for v, *rest in transducer_paths(t, steps)]

    def counts(x):
        totals = defaultdict(float)
        for weight, output, _ in paths(x):
            totals[output] += weight
        return totals

    seen = [counts(x) for x in X]

    def vector(totals):
        values = {z: RESCALINGS[kernel.rescale](c) for z, c in totals.items()}
        for z in values if kernel.idf else ():
            values[z] *= 1 + math.log((1 + len(X)) / (1 + sum(z in other for other in seen)))
        norm = math.hypot(*values.values()) if model.normalize else 1.0
        return {z: value / norm for z, value in values.items()}

    weights = defaultdict(float)
    for row, coefficient in zip(model.support_, model.dual_coef_[0], strict=True):
        for z, value in vector(seen[row]).items():
            weights[z] += coefficient * value
    totals = counts(item)
    values = vector(totals)
    shares, remainder = np.zeros(item.num_arcs if isinstance(item, Fst) else len(item)), 0.0
    for weight, z, credited in paths(item):
        share = weights[z] * values[z] * weight / totals[z]
        remainder += 0 if credited else share
        for position in credited:
            shares[position] += share / len(credited)
    return shares, remainder
