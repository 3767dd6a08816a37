"""What holds for every kernel. A new kernel class needs a case here."""

import json
import math
import pickle

import numpy as np
import pytest
import scipy.sparse
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone

import rational_kernels as rk
import wfst
from rational_kernels.kernels.registry import kernel_classes
from wfst import ANY, EPSILON, SAME, Fst

COUNT, TRAIN = 14, 10
RANDOM = np.random.default_rng(0)
DNA = ["".join(RANDOM.choice(list("ACGT"), size)) for size in RANDOM.integers(5, 12, COUNT)]
VECTORS = RANDOM.normal(size=(COUNT, 3))
LABELS = np.arange(TRAIN) % 2


def lattice(text):
    arcs = [(i, i + 1, a, a, 0.7) for i, a in enumerate(text)] + [(1, 3, "G", "G", 0.3)]
    return Fst.from_arcs(arcs, finals=[len(text)])


INPUTS = {
    "dna": DNA,
    "blanks": ["", *DNA[2:], "A"],
    "mixed": [(text, list(text), lattice(text))[i % 3] for i, text in enumerate(DNA)],
    "vectors": VECTORS,
    "rows": VECTORS.tolist(),
    "sparse": scipy.sparse.csr_matrix(VECTORS * (abs(VECTORS) > 0.4)),
    "images": RANDOM.integers(0, 256, (COUNT, 4, 4), dtype=np.uint8),
    "pairs": list(zip(DNA, VECTORS, strict=True)),
}


def shared_letters(x, y):
    return len(set(x) & set(y))


def laplace(difference):
    return math.exp(-np.abs(difference).sum())


def unit(n):
    return rk.NGram(n).normalized()


SIGNED = Fst.from_arcs(
    [(0, 0, ANY, EPSILON, 0.9), (0, 1, SAME, SAME, 1.0), (1, 1, ANY, EPSILON, -0.5)], finals=[1]
)
EDITS = Fst.from_arcs(
    [(0, 0, SAME, SAME, 1.0), (0, 0, ANY, EPSILON, 0.3), (0, 0, EPSILON, ANY, 0.3)], finals=[0]
)
TEXT_AND_NUMBERS = [("text", rk.NGram(2, idf=True)), ("numbers", rk.Gaussian())]

# Each case: the kernel, its inputs, and whether it is positive definite by construction.
CASES = {
    "ngram": (rk.NGram((1, 3)), "mixed", True),
    "ngram with idf": (rk.NGram(2, rescale="log", idf=True), "blanks", True),
    "gappy": (rk.GappyNGram(2), "dna", True),
    "subsequence": (rk.Subsequence((1, 3)), "dna", True),
    "mismatch": (rk.Mismatch(3, 1), "dna", True),
    "gappy pair": (rk.GappyPair(1, 2), "dna", True),
    "gkm": (rk.GappedKmer(4, 2, both_strands=True), "dna", True),
    "lsgkm": (rk.LsGkm(2, 4, 3, 1), "dna", False),
    "lsgkm of type 5": (rk.LsGkm(5, 4, 3, 1, H=2), "dna", False),
    "position weights": (rk.NGram((1, 2), position_weights=2.0), "blanks", True),
    "weighted degree": (rk.WeightedDegree(2), "dna", True),
    "pattern": (rk.PatternCount(wfst.regex("[AC]G*")), "dna", True),
    "motifs": (rk.Motifs(["AN", "S", "GT"], alphabet="dna"), "dna", True),
    "rational": (rk.RationalKernel(SIGNED), "mixed", True),
    "transducer": (rk.TransducerKernel(EDITS), "dna", False),
    "alignment": (rk.LocalAlignment(), "dna", False),
    "linear": (rk.Linear(), "vectors", True),
    "linear on sparse": (rk.Linear(), "sparse", True),
    "polynomial": (rk.Polynomial(3, scale=0.5), "rows", True),
    "gaussian on images": (rk.Gaussian(), "images", True),
    "gaussian on sparse": (rk.Gaussian(2.0), "sparse", True),
    "gaussian on lattices": (rk.Gaussian(kernel=rk.NGram(2)), "mixed", True),
    "sigmoid": (rk.Sigmoid(), "vectors", False),
    "sigmoid on text": (rk.Sigmoid(offset=0.1, kernel=unit(2)), "dna", False),
    "function": (rk.FunctionKernel(shared_letters), "dna", False),
    "stationary": (rk.FunctionKernel(laplace, stationary=True, definite="positive"), "rows", True),
    "normalized": (unit(2), "blanks", True),
    "sum": (0.5 * rk.NGram(1) + unit(3), "mixed", True),
    "sum with sigmoid": (rk.Linear() + rk.Sigmoid(), "vectors", False),
    "aligned sum": (rk.AlignedSum([("a", unit(1)), ("b", rk.NGram(3, idf=True))]), "dna", True),
    "product": (rk.NGram(1) * unit(2), "blanks", True),
    "product with sigmoid": (rk.Gaussian() * rk.Sigmoid(), "vectors", False),
    "power": (rk.NGram(2) ** 2, "mixed", True),
    "tensor product": (rk.TensorProduct(TEXT_AND_NUMBERS), "pairs", True),
    "power series": (rk.PowerSeries(0.5 * unit(2), [1, 1, 1], radius=1), "dna", True),
    "exp": (rk.Exp(unit(2), scale=2), "dna", True),
    "distance": (rk.Distance(rk.NGram(2)), "dna", False),
    "exp of distances": (rk.Exp(rk.Distance() + rk.Distance(power=2), scale=-1), "vectors", True),
    "exp of a cube": (rk.Exp(rk.Distance(power=3), scale=-1), "vectors", False),
    "schoenberg": (rk.Schoenberg(rk.Distance(rk.NGram(2), power=2), "ACGT"), "dna", True),
    "nested": (((unit(1) + rk.Gaussian(kernel=unit(2))) ** 2 * unit(3)).normalized(), "dna", True),
}


class Case:
    def __init__(self, kernel, inputs, is_pds):
        self.template, self.inputs, self.is_pds = kernel, INPUTS[inputs], is_pds
        self.train, self.test = self.inputs[:TRAIN], self.inputs[TRAIN:]
        self.kernel = clone(kernel).fit(self.train, LABELS)
        self.gram = self.kernel.gram(self.inputs)
        self.holds_code = isinstance(kernel, rk.FunctionKernel)

    def agree(self, actual, expected):
        assert_allclose(actual, expected, rtol=1e-9, atol=1e-12 * abs(self.gram).max())


@pytest.fixture(params=CASES, scope="module")
def case(request):
    return Case(*CASES[request.param])


def test_every_registered_kernel_has_a_case():
    assert {type(kernel) for kernel, _, _ in CASES.values()} == set(kernel_classes().values())


def test_matrix_is_finite_symmetric_and_informative(case):
    assert (case.gram.shape, case.gram.dtype) == ((COUNT, COUNT), np.float64)
    assert case.gram.flags.c_contiguous
    assert np.isfinite(case.gram).all()
    assert np.ptp(case.gram) > 0
    case.agree(case.gram, case.gram.T)


def test_definite_where_claimed(case):
    assert case.kernel.is_pds is case.is_pds
    if case.is_pds:
        assert_array_equal(case.gram, case.gram.T)
        assert np.linalg.eigvalsh(case.gram)[0] >= -1e-11 * abs(case.gram).max()
        bound = np.outer(case.gram.diagonal(), case.gram.diagonal())
        assert (case.gram**2 <= bound + 1e-10 * bound.max()).all()


def test_diagonal_blocks_and_values_agree_with_the_matrix(case):
    case.agree(case.kernel.diagonal(case.inputs), case.gram.diagonal())
    case.agree(case.kernel.gram(case.test, case.train), case.gram[TRAIN:, :TRAIN])
    case.agree(case.kernel.gram(case.train, case.inputs, n_jobs=2), case.gram[:TRAIN])
    case.agree(case.kernel.value(case.inputs[2], case.inputs[5]), case.gram[2, 5])
    assert case.kernel.gram(case.inputs[:0], case.train).shape == (0, TRAIN)


def test_prepared_rows_agree_and_may_be_overwritten(case):
    prepared = case.kernel.prepare(case.inputs)
    for rows in ([3], [7, 0, 7], [3]):
        block, diagonal = case.kernel.gram(prepared[rows], prepared), case.kernel.diagonal(prepared)
        case.agree(block, case.gram[rows])
        case.agree(diagonal, case.gram.diagonal())
        case.agree(case.kernel.diagonal(prepared[rows]), case.gram.diagonal()[rows])
        case.agree(case.kernel.gram(prepared[rows], prepared[2:6]), case.gram[rows, 2:6])
        block[:] = diagonal[:] = np.nan


def test_clone_and_parameters(case):
    copy = clone(case.kernel)
    copy.set_params(**copy.get_params())
    assert not [name for part in copy._walk() for name in part._learned if hasattr(part, name)]
    assert_array_equal(copy.fit(case.train, LABELS).gram(case.inputs), case.gram)


def test_pickle_and_json(case):
    assert_array_equal(pickle.loads(pickle.dumps(case.kernel)).gram(case.inputs), case.gram)
    if case.holds_code:
        with pytest.raises(TypeError, match="holds no code"):
            case.kernel.to_json()
    else:
        restored = rk.Kernel.from_json(json.loads(json.dumps(case.kernel.to_json())))
        assert_array_equal(restored.gram(case.inputs), case.gram)


def test_normalising_is_right_or_refused(case):
    roots = np.sqrt(np.outer(case.gram.diagonal(), case.gram.diagonal()))
    try:
        normalized = case.kernel.normalized().gram(case.inputs)
    except ValueError as error:
        assert not case.is_pds and "normalize=False" in str(error)
    else:
        case.agree(normalized * roots, case.gram)
        assert not normalized[roots == 0].any()


@pytest.mark.filterwarnings("ignore:.*have no features")
@pytest.mark.parametrize("solver", ["gram", "cache"])
def test_a_model_is_its_expansion_and_survives_saving(case, solver, tmp_path):
    model = rk.SequenceClassifier(case.template, normalize=False, solver=solver)
    scores = model.fit(case.train, LABELS).decision_function(case.test)
    expansion = case.gram[TRAIN:, model.support_] @ model.dual_coef_[0] + model.intercept_
    assert_allclose(scores, expansion, atol=1e-8)
    if not case.holds_code:
        model.save(tmp_path / "model")
        assert_array_equal(rk.load(tmp_path / "model").decision_function(case.test), scores)


@pytest.mark.parametrize("wrong", ["ACGT", b"ACGT", [None, None]])
def test_wrong_inputs_are_refused(case, wrong):
    for method in (case.kernel.gram, case.kernel.diagonal):
        with pytest.raises((TypeError, ValueError)):
            method(wrong)
