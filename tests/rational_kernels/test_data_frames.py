import numpy as np
import pytest
import sklearn
from sklearn.pipeline import make_pipeline

import rational_kernels as rk
import svm

pd = pytest.importorskip("pandas")
FRAME, LABELS = pd.DataFrame({"a": ["xx", "yy"] * 3, "b": ["yy", "xx"] * 3}), [0, 1] * 3
PAIR = rk.TensorProduct([("a", rk.NGram(1)), ("b", rk.NGram(1))])


@pytest.mark.parametrize(
    "model",
    [
        rk.SequenceClassifier(PAIR),
        rk.SequenceRegressor(PAIR),
        svm.SVC(PAIR),
        rk.GramTransformer(PAIR),
        rk.MercerFeatures(PAIR),
    ],
    ids=lambda model: type(model).__name__,
)
def test_columns_in_another_order_are_refused(model):
    use = getattr(model.fit(FRAME, LABELS), "predict", None) or model.transform
    with pytest.raises(ValueError, match="same order"):
        use(FRAME[["b", "a"]])
    assert np.array_equal(use(FRAME), use(FRAME.values.tolist()))
    model.fit(FRAME.values.tolist(), LABELS)
    assert len(use(FRAME[["b", "a"]])) == len(FRAME)


def test_a_saved_model_and_a_gram_matrix_check_them_too(tmp_path):
    rk.SequenceClassifier(PAIR).fit(FRAME, LABELS).save(tmp_path / "m.rk")
    model, swapped = rk.load(tmp_path / "m.rk"), FRAME[["b", "a"]]
    assert model.predict(FRAME).tolist() == LABELS
    for use in (
        model.predict,
        lambda X: rk.score_variants(model, FRAME, X),
        lambda X: PAIR.gram(FRAME, X),
    ):
        with pytest.raises(ValueError, match="order"):
            use(swapped)


@pytest.mark.parametrize("method", ["clip", "shift"])
def test_pandas_output_through_a_repair(method):
    texts, steps = ["ab", "bc", "ca"], (rk.GramTransformer(rk.NGram(1)), rk.GramRepair(method))
    expected = make_pipeline(*steps).fit_transform(texts)
    pipeline = make_pipeline(*steps).set_output(transform="pandas")
    for found in (pipeline.fit_transform(texts), pipeline.transform(texts)):
        assert list(found.columns) == list(pipeline.get_feature_names_out())
        np.testing.assert_allclose(found, expected)


def test_polynomial_features_stay_an_array_under_a_global_setting():
    X, kernel = np.arange(6.0).reshape(3, 2), rk.Polynomial(2)
    with sklearn.config_context(transform_output="pandas"):
        features = kernel.features(X)
    assert isinstance(features, np.ndarray)
    np.testing.assert_allclose(features @ features.T, kernel.gram(X))
