"""How training grows from 100,000 simulated sequences to a million."""

import resource

import numpy as np

import rational_kernels as rk
import svm
from benchmarks.harness import measure


def simulate(count, length=100):
    """Random DNA; every other sequence holds a motif."""
    rng = np.random.default_rng(0)
    letters = np.frombuffer(b"ACGT", np.uint8)[rng.integers(0, 4, (count, length), np.uint8)]
    places = rng.integers(0, length - 8, count)[::2, None] + np.arange(8)
    letters[np.arange(0, count, 2)[:, None], places] = np.frombuffer(b"TGACTCAG", np.uint8)
    return [row.tobytes().decode() for row in letters], np.arange(count) % 2


def stages(count):
    X, y = simulate(count)
    vectorizer = rk.SequenceVectorizer(rk.NGram(8).normalized())
    extraction = measure(lambda: vectorizer.fit_transform(X)).seconds
    features, solver = vectorizer.fit_transform(X), svm.LinearSVC(loss="hinge")
    epoch = measure(lambda: solver.fit(features, y)).seconds / solver.n_iter_
    print(f"{count:9,}: features {extraction:.2f} s, {solver.n_iter_} epochs of {epoch:.3f} s")
    return np.array([extraction, epoch])


def repeats():
    X, y = ["AAAAC", "GGGGT"] * 100_000, [0, 1] * 100_000
    model = rk.SequenceClassifier(rk.NGram(3))
    assert model.fit(X, y).score(X, y) == 1
    print(f"200,000 copies of two strings: {measure(lambda: model.fit(X, y))}")


def million():
    X, y = simulate(1_010_000)
    model = rk.SequenceClassifier(rk.NGram(8))
    whole = measure(lambda: model.fit(X[:1_000_000], y[:1_000_000]), repeats=1)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    accuracy = model.score(X[1_000_000:], y[1_000_000:])
    assert accuracy > 0.99
    print(f"a million, end to end: {whole} (process {peak:.2f} GB), accuracy {accuracy:.4f}")


def main():
    repeats()
    million()
    small, large = stages(100_000), stages(1_000_000)
    print("growth: features {:.1f}x, one epoch {:.1f}x".format(*large / small))


if __name__ == "__main__":
    main()
