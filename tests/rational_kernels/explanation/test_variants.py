import pytest

import rational_kernels as rk
from tests.support.explanations import strings, trained


def test_the_sign_is_alt_less_ref_and_indels_count():
    model = trained(rk.NGram(3), ["CCCCC", "GATTA"], normalize=False, solver="gram")
    whole = "CGATTAG"
    ref, alt = [whole, whole, "CGATAG", whole], ["CGACTAG", "CGATAG", whole, whole]
    unit = dict(rk.top_features(model)["c1"])["GAT"]  # as for ATT and TTA
    assert rk.score_variants(model, ref, alt) == pytest.approx([-3 * unit, -2 * unit, 2 * unit, 0])


def test_many_classes_regression_and_kernels_without_features():
    X, alt = strings(0), strings(1)
    many = trained(rk.Gaussian(kernel=rk.NGram(2)), X, classes=3)
    expected = many.decision_function(alt) - many.decision_function(X)
    assert rk.score_variants(many, X, alt) == pytest.approx(expected)
    regressor = trained(rk.NGram(2), X, classes=0)
    expected = regressor.predict(alt) - regressor.predict(X)
    assert rk.score_variants(regressor, X, alt) == pytest.approx(expected)


def test_unpaired_sequences_are_refused():
    model = trained(rk.NGram(1), ["a", "b"])
    with pytest.raises(ValueError, match="ref has 1 sequences and alt has 2"):
        rk.score_variants(model, ["a"], ["a", "b"])
    with pytest.raises(TypeError, match="ref must be a collection"):
        rk.score_variants(model, "ab", "bb")
