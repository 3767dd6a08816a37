"""Features and kernels worked out the slow way, to test the routes against."""

import random
from collections import Counter, defaultdict

import numpy as np

import rational_kernels as rk
from wfst import ANY, EPSILON, REAL, SAME


def random_strings(seed, count, longest, letters="abc"):
    rng = random.Random(seed)
    return ["".join(rng.choices(letters, k=rng.randint(0, longest))) for _ in range(count)]


def weighted_strings(acceptor):
    """Every path of an acyclic acceptor, as (symbols, real weight)."""
    acceptor = acceptor.to_semiring(REAL)
    arcs, finals = list(acceptor.arcs()), acceptor.finals

    def paths(state):
        if state in finals:
            yield (), finals[state]
        for arc in arcs:
            if arc.source == state:
                head = () if arc.input is EPSILON else (arc.input,)
                yield from ((head + rest, arc.weight * w) for rest, w in paths(arc.target))

    return list(paths(acceptor.start))


def outputs(transducer, string):
    """T(x, z) for every z, by following each path. T may have no cycle that reads nothing."""
    arcs, finals, found = list(transducer.arcs()), transducer.finals, defaultdict(float)

    def follow(state, position, written, weight):
        if position == len(string) and state in finals:
            found[written] += weight * finals[state]
        for arc in arcs:
            reads = arc.input is not EPSILON
            if arc.source != state or (
                reads
                and (position == len(string) or arc.input not in (ANY, SAME, string[position]))
            ):
                continue
            symbol = string[position] if arc.output is SAME else arc.output
            longer = written if symbol is EPSILON else (*written, symbol)
            follow(arc.target, position + reads, longer, weight * arc.weight)

    follow(transducer.start, 0, (), 1.0)
    return found


def features(transducer, item):
    total = defaultdict(float)
    paths = [(item, 1.0)] if isinstance(item, str | list) else weighted_strings(item)
    for string, weight in paths:
        for output, value in outputs(transducer, string).items():
            total[output] += weight * value
    return total


def ngrams(tokens, shortest, longest=None):
    lengths = range(shortest, (longest or shortest) + 1)
    return Counter(tuple(tokens[i : i + n]) for n in lengths for i in range(len(tokens) - n + 1))


def dot_products(rows, columns=None):
    return np.array(
        [[sum(v * b.get(k, 0) for k, v in a.items()) for b in columns or rows] for a in rows]
    )


def expansion(model, train, test):
    """A model's raw scores as a sum over its support vectors."""
    support = [train[i] for i in model.support_]
    return model.kernel_.gram(test, support) @ model.dual_coef_.T + model.intercept_


def named_features(kernel, item):
    vectorizer = rk.SequenceVectorizer(kernel)
    values = vectorizer.fit_transform([item]).toarray()[0]
    return dict(zip(vectorizer.get_feature_names_out(), values, strict=True))
