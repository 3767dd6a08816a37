"""Window kernels at scale: other spellings of T, growth, threads, workers and a chromosome."""

import resource
import warnings

import numpy as np
from sklearn.metrics import roc_auc_score

import rational_kernels as rk
from benchmarks.bench_scale import simulate
from benchmarks.harness import data, measure, peer, report
from wfst import EPSILON, Fst

GKM = rk.GappedKmer(10, 6, both_strands=True)
CATALOGUE = [
    rk.NGram(6, alphabet="dna"),
    rk.NGram((3, 8), alphabet="dna"),
    rk.GappyPair(2, 5, alphabet="dna"),
    rk.Mismatch(7, 1),
    rk.GappedKmer(9, 6),
    GKM,
]


def with_silent_arcs(fst):
    """An ε:ε arc after every arc."""
    size = fst.num_states
    arcs = [(a.source, size + a.target, *a[2:]) for a in fst.arcs()]
    arcs += [(size + state, state, EPSILON, EPSILON) for state in range(size)]
    return Fst.from_arcs(arcs, start=fst.start, finals=fst.finals)


def reweighted(fst):
    """Each arc that writes weighs 0.8 to 1.2 times as much, which makes another kernel."""
    factors = np.random.default_rng(0).uniform(0.8, 1.2, fst.num_arcs)
    arcs = [
        (*a[:4], a.weight * (1 if a.output is EPSILON else factor))
        for a, factor in zip(fst.arcs(), factors, strict=True)
    ]
    return Fst.from_arcs(arcs, start=fst.start, finals=fst.finals)


def fitting(kernel, X, y, repeats=3, **options):
    model = rk.SequenceClassifier(kernel, **options)
    return measure(lambda: model.fit(X, y), repeats=repeats), model


def read(name):
    return [rk.read_dataset(data(f"dna/{name}.{part}.fasta")) for part in ("train", "test")]


def spellings():
    print("The fit of another spelling ÷ that of the original: expanded, ε:ε arcs, reweighted")
    for name, size in (("EP300", 2000), ("ZZZ3", 9966)):
        train = read(name)[0]
        X, y = [x.upper().replace("N", "A") for x in train.inputs[:size]], train.labels[:size]
        for kernel in CATALOGUE:
            (original, model), fst = fitting(kernel, X, y), kernel.transducer
            ratios = []
            for other in (fst.expand("ACGT"), with_silent_arcs(fst), reweighted(fst)):
                twin = rk.RationalKernel(other, alphabet="dna", both_strands=kernel.both_strands)
                taken, twin_model = fitting(twin, X, y)
                if len(ratios) < 2:
                    scores = (own.decision_function(X[:100]) for own in (twin_model, model))
                    np.testing.assert_allclose(*scores, atol=0.05)
                ratios.append(f"{taken.seconds / original.seconds:5.2f}")
            print(f"  {name:6}{kernel!r:42}{original.seconds:6.2f} s ", *ratios, flush=True)


def against_smo():
    train, test = read("ZZZ3")
    runs = [
        fitting(GKM, train.inputs, train.labels, n, solver=s) for s, n in (("auto", 3), ("gram", 1))
    ]
    aucs = [roc_auc_score(test.labels, model.decision_function(test.inputs)) for _, model in runs]
    assert abs(aucs[0] - aucs[1]) < 0.003
    report(f"ZZZ3, AUC {aucs[0]:.4f} and {aucs[1]:.4f}", runs[0][0], runs[1][0], peer_name="gram")


def growth():
    for kernel in (GKM, rk.LsGkm()):
        seconds = []
        for count in (5_000, 50_000):
            X, y = simulate(count + 1000, 500)
            taken, model = fitting(kernel, X[:count], y[:count], repeats=2)
            auc = roc_auc_score(y[count:], model.decision_function(X[count:]))
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
            print(
                f"{kernel!r}, {count:,} × 500: {taken}"
                f" (process {peak:.2f} GB), {model.n_iter_} products, AUC {auc:.3f}"
            )
            seconds.append(taken.seconds)
        print(f"  growth {seconds[1] / seconds[0]:.1f}x", flush=True)
    chromosome = "".join(X) * 2
    for size in (5_000_000, 50_000_000):
        taken = measure(lambda x=chromosome[:size]: model.decision_function([x]), repeats=1)
        print(f"scoring one sequence of {size:,} bases: {taken}")


def parallel():
    X, y = simulate(50_000, 500)
    (one, model), (two, twin) = (fitting(GKM, X, y, 2, n_jobs=n) for n in (1, 2))
    np.testing.assert_array_equal(model.dual_coef_, twin.dual_coef_)
    report("50,000 × 500, two threads", two, one, peer_name="one")
    distributed, runs = peer("distributed"), []
    for count in (1, 2):
        options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
        with distributed.LocalCluster(count, **options) as cluster, cluster.get_client() as client:
            taken, twin = fitting(GKM, X, y, 2, client=client)
            scores = (own.decision_function(X[:100]) for own in (twin, model))
            np.testing.assert_allclose(*scores, atol=0.01)
            runs.append(taken)
    report("50,000 × 500, two Dask workers", runs[1], runs[0], peer_name="one")


def million():
    X, y = simulate(1_001_000, 200)
    taken, model = fitting(GKM, X[:1_000_000], y[:1_000_000], repeats=1)
    auc = roc_auc_score(y[1_000_000:], model.decision_function(X[1_000_000:]))
    print(f"a million × 200: {taken}, {model.n_iter_} products, AUC {auc:.3f}")


if __name__ == "__main__":
    warnings.simplefilter("ignore", UserWarning)
    for part in (growth, spellings, against_smo, parallel, million):
        part()
