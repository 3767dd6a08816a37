"""Programs that tests run in processes of their own: `python scenarios.py NAME`."""

import json
import multiprocessing
import os
import signal
import sys
import threading
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numba.core import event

import rational_kernels as rk


def dna(count, length, seed=0):
    letters = np.random.default_rng(seed).integers(0, 4, (count, length), np.uint8)
    return [row.tobytes().decode() for row in np.frombuffer(b"ACGT", np.uint8)[letters]]


X = dna(60, 30)
LABELS = [x.count("AC") % 2 for x in X]


def everyday_work(n_jobs=1):
    """Both fast routes and both solvers."""
    options = {"route": "features", "n_jobs": n_jobs}
    models = [rk.SequenceClassifier(rk.NGram(3), solver=s, **options) for s in ("gram", "linear")]
    scores = [model.fit(X, LABELS).decision_function(X[:5]).tolist() for model in models]
    return [*scores, rk.NGram(2).gram(X[:1], X[:5], route="pairwise", n_jobs=n_jobs)[0].tolist()]


def work():
    with event.install_recorder("numba:compile") as recorder:
        results = everyday_work()
    compiled = sorted({entry.data["dispatcher"].__name__ for _, entry in recorder.buffer})
    print(json.dumps({"results": results, "compiled": compiled, "source": rk.__file__}))


def threads_then_forks():
    """The threads meet at the first use of everything, and the forks follow our thread pools."""
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(everyday_work, [1, 2] * 4))
    with multiprocessing.get_context("fork").Pool(2) as pool:
        results += pool.map(everyday_work, [1, 2])
    print(json.dumps(results))


def write_until_full(what, ending, path):
    """The system refuses to let a file grow, or ends the process in the middle of the write."""
    import resource

    kernel = rk.NGram(5)
    model = rk.SequenceClassifier(kernel).fit(X, LABELS)
    kernel.gram(X)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL if ending == "kill" else signal.SIG_IGN)
    try:
        model.save(path) if what == "model" else kernel.gram(X, out=path)
    except OSError as error:
        print(error)


def _gram(kernel, count, **options):
    return lambda reads, n_jobs: kernel.gram(reads[:count], n_jobs=n_jobs, **options)


def _extract(reads, n_jobs):
    rk.SequenceVectorizer(rk.GappedKmer(12, 6, idf=True), n_jobs=n_jobs).fit(reads)


def _train(solver, count):
    """With random labels and no slack, which no solver can satisfy."""

    def job(reads, n_jobs):
        inputs, most = reads[:count], 10**12 if len(reads) > count else 5
        options = {"C": 1e9, "tol": 1e-9, "max_iter": most, "solver": solver, "n_jobs": n_jobs}
        labels = np.arange(len(inputs)) % 16
        rk.SequenceClassifier(rk.NGram(2), **options).fit(inputs, labels)

    return job


# Left alone, each runs for long on 60,000 reads, and briefly on a few.
LONG_JOBS = {
    "gram-features": _gram(rk.GappedKmer(12, 6), 8000),
    "gram-pairwise": _gram(rk.Subsequence(8, decay=0.5), 3000, route="pairwise"),
    "gram-tiles": _gram(rk.GappedKmer(12, 6), 8000, out="k.npy", memory="10MB"),
    "extraction": _extract,
    "train-gram": _train("gram", 1000),
    "train-cache": _train("cache", 1000),
    "train-linear": _train("linear", 5000),
}


def interrupted(folder):
    """Runs the job that each line of standard input names, and says how it ended."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    warnings.simplefilter("ignore")
    os.chdir(folder)
    reads = dna(60_000, 300)
    for line in sys.stdin:
        name, n_jobs = json.loads(line)
        LONG_JOBS[name](reads[:32], n_jobs)  # compiles
        try:
            print("started", flush=True)
            LONG_JOBS[name](reads, n_jobs)
            print("finished", flush=True)
        except KeyboardInterrupt:
            print(f"interrupted, leaving {threading.active_count()} thread", flush=True)


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
