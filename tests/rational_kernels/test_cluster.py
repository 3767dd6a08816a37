"""A real scheduler and worker processes must give what this process gives alone."""

import os
import pickle
import signal
import socket
import sys
import time
import warnings
from collections import Counter
from contextlib import contextmanager, nullcontext

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

import rational_kernels as rk
from rational_kernels.engine.products import Products
from rational_kernels.inputs.collection import Inputs
from rational_kernels.runtime import cluster, progress
from tests.support.command_line import run_rk, write_dna  # noqa: F401
from tests.support.loopback import loopback_client
from tests.support.scenarios import dna
from wfst import Fst, SizeLimitError

distributed = pytest.importorskip("distributed")

X, TEST = dna(120, 40), dna(45, 33, seed=1)
LABELS = np.array([x.count("AC") % 3 for x in X])
WEIGHTED = rk.NGram((2, 3), idf=True, rescale="log").normalized() + rk.NGram(1)


@pytest.fixture(scope="module")
def client():
    with loopback_client(workers=2, threads=2) as client:
        yield client


@contextmanager
def tasks_of(client):
    """Counts, by name, the tasks that workers finish."""
    counts = Counter()

    class Count(distributed.SchedulerPlugin):
        def transition(self, key, start, finish, *_, **__):
            counts[key.split("-")[0]] += (start, finish) == ("processing", "memory")

    client.cluster.scheduler.plugins["count"] = Count()
    try:
        yield counts
    finally:
        del client.cluster.scheduler.plugins["count"]


def assert_close(actual, expected):
    np.testing.assert_allclose(actual, expected, rtol=1e-11, atol=1e-11)


@pytest.mark.parametrize(
    "kernel, rows, columns",
    [
        (clone(WEIGHTED).fit(X), X, None),
        (rk.GappedKmer(6, 4, both_strands=True).normalized(), TEST, X),
        (rk.Subsequence(6, decay=0.5), TEST, None),
        (rk.NGram(2), [Fst.from_string(x) | Fst.from_string(x[5:]) for x in TEST], X),
        (rk.Gaussian(2.0), np.random.default_rng(0).normal(size=(40, 3)), None),
        (rk.FunctionKernel(lambda x, y: x.count(y[:2])), TEST, None),
    ],
)
def test_gram_tiles(client, kernel, rows, columns, tmp_path):
    expected = kernel.gram(rows, columns)
    with tasks_of(client) as tasks:
        assert_close(kernel.gram(rows, columns, client=client), expected)
    assert tasks["tile"] > 4
    assert_close(kernel.gram(rows, columns, client=client, out=tmp_path / "k.npy"), expected)


def test_features_and_idf_weights(client):
    here, there = rk.SequenceVectorizer(WEIGHTED), rk.SequenceVectorizer(WEIGHTED, client=client)
    with tasks_of(client) as tasks:
        assert_close(there.fit_transform(X).toarray(), here.fit_transform(X).toarray())
    assert tasks["support_sizes"] > 4 and tasks["rows"] > 4
    assert list(there.get_feature_names_out()) == list(here.get_feature_names_out())
    for inputs in (["ACxGT", "", *TEST], TEST[:1], []):
        assert_close(there.transform(inputs).toarray(), here.transform(inputs).toarray())


@pytest.mark.parametrize(
    "model, task",
    [
        (rk.SequenceClassifier(WEIGHTED, solver="linear"), "rows"),
        (rk.SequenceClassifier(WEIGHTED, solver="gram", tol=1e-9), "tile"),
        (rk.SequenceRegressor(rk.NGram(2) ** 2, tol=1e-9), "tile"),
    ],
)
def test_training_and_prediction(client, model, task):
    method = "decision_function" if hasattr(model, "decision_function") else "predict"
    expected = getattr(clone(model).fit(X, LABELS), method)(TEST)
    with tasks_of(client) as tasks:
        scores = getattr(clone(model).set_params(client=client).fit(X, LABELS), method)(TEST)
    np.testing.assert_allclose(scores, expected, atol=1e-7)
    assert tasks[task] > 4 and tasks["scores"] > 4


def test_estimators_clone_pickle_and_save(client, tmp_path):
    here = rk.SequenceClassifier(rk.NGram(2), solver="linear").fit(X, LABELS)
    there = clone(here).set_params(client=client).fit(X, LABELS)
    assert clone(there).client is client and not hasattr(clone(there), "classes_")
    steps = make_pipeline(rk.SequenceVectorizer(rk.NGram(2), client=client))
    assert clone(steps)[0].client is client and pickle.loads(pickle.dumps(steps))[0].client is None
    there.save(tmp_path / "there.rk")
    here.save(tmp_path / "here.rk")
    assert (tmp_path / "there.rk").read_bytes() == (tmp_path / "here.rk").read_bytes()
    for copy in (pickle.loads(pickle.dumps(there)), rk.load(tmp_path / "there.rk")):
        assert copy.client is None and there.client is client
        assert_close(copy.decision_function(TEST), there.decision_function(TEST))
    assert_close(cross_val_score(there, X, LABELS, cv=2), cross_val_score(here, X, LABELS, cv=2))


def test_inputs_travel_once_and_in_blocks(client, monkeypatch):
    sizes, dumps = [], cluster._dumps

    def measured(value):
        sizes.append(len(content := dumps(value)))
        return content

    monkeypatch.setattr(cluster, "_dumps", measured)
    inputs = dna(240, 1000)
    whole = 5 * 240 * 1000  # a letter and its label
    for work in (
        lambda: rk.NGram(2).gram(inputs, client=client),
        lambda: rk.SequenceVectorizer(rk.NGram(2), client=client).fit(inputs),
    ):
        sizes.clear()
        work()
        assert max(sizes) < whole / 3 and whole < sum(sizes) < 1.2 * whole


def test_a_model_travels_once(client):
    model = rk.SequenceClassifier(rk.NGram(2)).fit(X, LABELS).set_params(client=client)
    with tasks_of(client) as tasks:
        for _ in range(3):
            model.predict(TEST)
    assert tasks["parcel"] == 1


@pytest.mark.filterwarnings("error")
def test_a_large_value_travels_in_pieces(client):
    values = np.arange(2_000_000.0)
    assert list(cluster.Cluster(client).map(np.sum, [(values,)])) == [values.sum()]


def test_unknown_letters_are_reported_once_for_the_whole_set(client):
    inputs = [*X[:90], *["EFILPQ" * 7] * 15, *X[90:]]  # a block of these alone is no DNA
    kernel = rk.NGram(2, alphabet="dna")
    model = rk.SequenceClassifier(kernel, client=client).fit(X, LABELS)
    pairs = rk.TensorProduct([("a", kernel), ("b", rk.NGram(1))])
    for work in (
        lambda: kernel.gram(inputs, client=client),
        lambda: pairs.gram([(x, "b") for x in inputs], client=client),
        lambda: rk.SequenceVectorizer(rk.NGram(2, alphabet="dna", idf=True), client=client).fit(
            inputs
        ),
        lambda: model.predict(inputs),
    ):
        with pytest.warns(UserWarning, match="630 of 5,430 letters.*first in input 90") as said:
            work()
        assert len(said) == 1


def test_errors_name_the_right_record(client):
    inputs = Inputs([*X[:100], b"ACGT", *X[101:]], [f"seq{n}" for n in range(len(X))])
    with pytest.raises(TypeError, match="record 'seq100' is bytes"):
        rk.NGram(2).gram(inputs, client=client)
    vectors = np.ones((50, 2))
    vectors[41] = 1e200
    with pytest.raises(ValueError, match="overflows for input 41"):  # found by a worker
        rk.Linear().normalized().gram(vectors, 1e-200 * vectors[:9], client=client)


def test_the_memory_budget_covers_all_blocks_together(client):
    with pytest.raises(SizeLimitError, match="feature matrix"):
        rk.SequenceVectorizer(rk.NGram(5), memory=20_000, client=client).fit(X)


def test_a_workers_warning_arrives_once(client):
    for _ in range(2):
        with pytest.warns(UserWarning, match="from afar") as said:
            list(cluster.Cluster(client).map(warnings.warn, [("from afar",)] * 9))
        assert len(said) == 1


def test_an_interruption_withdraws_the_tasks(client):
    def interrupt(amount):
        raise KeyboardInterrupt

    with (
        progress.reporting(lambda *_: nullcontext(interrupt)),
        pytest.raises(KeyboardInterrupt) as held,
    ):
        rk.NGram(2).gram(X, client=client)
    deadline = time.monotonic() + 30
    while any(key.startswith("tile") for key in list(client.cluster.scheduler.tasks)):
        assert time.monotonic() < deadline, held
        time.sleep(0.02)


@pytest.mark.parametrize(
    "work",
    [
        lambda client: rk.NGram(3).normalized().gram(X, client=client, memory="120KB"),
        lambda client: rk.SequenceVectorizer(WEIGHTED, client=client).fit_transform(X).toarray(),
    ],
)
def test_a_killed_worker_loses_nothing(client, work):
    client.wait_for_workers(2, timeout=60)
    processes, killed = client.run(os.getpid), []

    def kill_the_fullest(amount):
        if not killed:
            holdings = client.has_what()
            killed.append(max(holdings, key=lambda worker: len(holdings[worker])))
            assert holdings[killed[0]]
            os.kill(processes[killed[0]], signal.SIGKILL)

    with progress.reporting(lambda *_: nullcontext(kill_the_fullest)):
        result = work(client)
    assert killed[0] not in client.nthreads()
    assert_close(result, work(None))


@pytest.mark.parametrize("kernel", [rk.LsGkm(4, 6, 4, 2), rk.Subsequence(3)], ids=repr)
def test_the_operator_solver_sends_its_inputs_once(client, kernel):
    client.wait_for_workers(2, timeout=60)
    here = rk.SequenceClassifier(kernel, solver="operator", tol=1e-9).fit(X, LABELS > 0)
    with tasks_of(client) as tasks:
        there = clone(here).set_params(client=client).fit(X, LABELS > 0)
    assert 1 < tasks["block"] <= 5 and tasks["weights"] == tasks["block"] * there.n_iter_
    np.testing.assert_allclose(
        there.decision_function(TEST), here.decision_function(TEST), atol=1e-4
    )


def test_the_operator_solver_outlives_a_worker(client, monkeypatch):
    client.wait_for_workers(2, timeout=60)
    model = rk.SequenceClassifier(rk.GappedKmer(6, 4), solver="operator", client=client)
    expected = model.fit(X, LABELS > 0).decision_function(TEST)
    multiply, calls, processes, killed = Products.__call__, [], client.run(os.getpid), []

    def kill_at_the_third(products, columns):
        calls.append(None)
        if len(calls) == 3:
            holdings = client.has_what().items()
            killed.append(next(w for w, keys in holdings if any("block" in key for key in keys)))
            os.kill(processes[killed[0]], signal.SIGKILL)
        return multiply(products, columns)

    monkeypatch.setattr(Products, "__call__", kill_at_the_third)
    assert_close(model.fit(X, LABELS > 0).decision_function(TEST), expected)
    assert killed[0] not in client.nthreads()


@pytest.mark.parametrize(
    "options, task",
    [
        ("-k ngram:n=3 --solver linear", "trial"),
        ("-k ngram:n=3,idf=true", "trial"),
        ("-k ngram:n=3 --grid n=2,3 --grid C=1,10", "trial"),
        ("-k ngram:n=3", "tile"),
    ],
)
def test_folds(client, run_rk, options, task):  # noqa: F811
    write_dna("a.tsv", 90, classes=3)
    here = run_rk(f"evaluate a.tsv {options} --json")
    with tasks_of(client) as tasks:
        there = run_rk(f"evaluate a.tsv {options} --json --scheduler", client.scheduler.address)
    assert tasks[task] >= 5
    for name in here.json.keys() - {"rejection"}:  # whose thresholds are scores, equal to rounding
        assert there.json[name] == here.json[name]


def test_train_predict_and_gram_commands(client, run_rk):  # noqa: F811
    sequences, _ = write_dna("a.tsv", 90)
    scheduler = f"--scheduler {client.scheduler.address}"
    with tasks_of(client) as tasks:
        run_rk(f"train a.tsv -k ngram:n=3,idf=true --solver linear -o there.rk {scheduler}")
        there = run_rk(f"predict there.rk a.tsv {scheduler}")
        run_rk(f"gram a.tsv -k ngram:n=3 -o k.npy {scheduler}")
        run_rk(f"gram a.tsv -k ngram:n=3 -o k.tsv --memory 60KB {scheduler}")
    assert all(tasks[name] for name in ("support_sizes", "rows", "scores", "tile"))
    run_rk("train a.tsv -k ngram:n=3,idf=true --solver linear -o here.rk")
    assert there.out == run_rk("predict here.rk a.tsv").out
    for matrix in (np.load("k.npy"), np.loadtxt("k.tsv", skiprows=1, usecols=range(1, 91))):
        assert_close(matrix, rk.NGram(3).gram(sequences))


def test_an_absent_scheduler_is_one_line(run_rk, monkeypatch):  # noqa: F811
    monkeypatch.setattr(cluster, "_CONNECT_SECONDS", 0.2)
    with socket.socket() as ours:  # bound but not listening, so that it is nobody else's
        ours.bind(("127.0.0.1", 0))
        for address in (f"tcp://127.0.0.1:{ours.getsockname()[1]}", "nonsense://"):
            error = run_rk("gram a.tsv --scheduler", address, status=2).err
            assert error.count("\n") == 1 and "cannot reach a Dask scheduler" in error


def test_a_wrong_or_closed_client_is_refused(client):
    with pytest.raises(TypeError, match=r"distributed\.Client.*got 'here'"):
        rk.NGram(2).gram(X, client="here")
    with distributed.Client(client.scheduler.address, set_as_default=False) as closed:
        pass
    with pytest.raises(ValueError, match="client is closed"):
        rk.SequenceClassifier(client=closed).fit(X, LABELS)


def test_without_dask_the_error_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(ImportError, match=r'pip install "dask\[distributed\]"'):
        rk.NGram(2).gram(X, client=object())
