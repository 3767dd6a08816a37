"""Learn XOR with a quadratic kernel, then test some functions for definiteness.

python examples/xor_and_definiteness.py
"""

import itertools
import math

import numpy as np
from sklearn.pipeline import make_pipeline

import rational_kernels as rk
import svm


def xor():
    corners = np.array([[1, 1], [-1, -1], [1, -1], [-1, 1]])
    labels = corners.prod(axis=1)
    kernel = rk.Polynomial(2)
    model = svm.SVC(kernel, tol=1e-9).fit(corners, labels)
    weights = model.dual_coef_[0] @ kernel.features(corners[model.support_])
    print("XOR with (x·y + 1)²")
    print("  multipliers:", abs(model.dual_coef_[0]).round(3))
    print("  weights on 1, x₁, x₂, x₁², x₁x₂, x₂²:", weights.round(3) + 0)
    print(f"  decision value at (2, 3): {model.decision_function([[2, 3]])[0]:.3f}")
    print(f"  margin: {model.margin_[0]:.3f}")
    bound = rk.rademacher_bound(kernel, corners, norm=1 / model.margin_[0])
    print(f"  Rademacher bound at that margin: {bound:.3f}")


def edit_distance(x, y):
    if not x or not y:
        return len(x + y)
    swap = edit_distance(x[1:], y[1:]) + (x[0] != y[0])
    return min(swap, edit_distance(x[1:], y) + 1, edit_distance(x, y[1:]) + 1)


def definiteness():
    strings = ["".join(letters) for letters in itertools.product("ab", repeat=3)]
    distance = rk.Distance(rk.NGram(2), power=2)
    questions = [
        ("cos(x − y)", rk.check_pds, rk.FunctionKernel(math.cos, stationary=True), [0, 1, 2]),
        ("Σ(xᵢ + yᵢ)", rk.check_pds, lambda x, y: sum(x) + sum(y), [(1, 0), (0, 2)]),
        ("exp(−|x − y|³)", rk.check_pds, rk.Exp(rk.Distance(power=3), scale=-1), [0, 0.5, 1]),
        ("tanh(xy)", rk.check_pds, rk.Sigmoid(), [1, 2]),
        ("edit distance", rk.check_nds, edit_distance, strings),
        ("D, squared bigram distance", rk.check_nds, distance, strings),
        ("exp(−D)", rk.check_pds, rk.Exp(distance, scale=-1), strings),
        ("D centred at aaa", rk.check_pds, rk.Schoenberg(distance, "aaa"), strings),
    ]
    print("\nA sample can refute definiteness, but never prove it")
    for name, check, kernel, sample in questions:
        verdict = check(kernel, sample)
        claim = "PDS" if check is rk.check_pds else "NDS"
        evidence = f"not {claim}: cᵀKc = {verdict.eigenvalue:.6f} at c = {verdict.witness.round(2)}"
        print(f"  {name:27}", f"{claim} on this sample" if verdict else evidence)


def repair():
    points = np.random.default_rng(0).normal(size=(200, 2))
    labels = points.sum(axis=1) > 0
    model = make_pipeline(rk.GramTransformer(rk.Sigmoid()), rk.GramRepair("clip"), svm.SVC())
    accuracy = model.fit(points[:100], labels[:100]).score(points[100:], labels[100:])
    print(f"\nA sigmoid matrix has the eigenvalue {model[1].least_eigenvalue_:.2f};", end=" ")
    print(f"clipped, it gives a test accuracy of {accuracy:.2f}")


if __name__ == "__main__":
    xor()
    definiteness()
    repair()
