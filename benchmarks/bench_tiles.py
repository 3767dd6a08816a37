"""Gram matrices in tiles and on a cluster, against one matrix in memory on one thread."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np

import rational_kernels as rk
from benchmarks.bench_scale import simulate
from benchmarks.harness import compare, peer


def agree(ours, theirs):
    for low in range(0, len(ours), 500):
        assert np.allclose(ours[low : low + 500], theirs[low : low + 500], rtol=1e-11, atol=0)


def against_memory(name, kernel, inputs, **options):
    whole = partial(kernel.gram, inputs)
    compare(name, partial(whole, **options), whole, agree, peer_name="in memory", repeats=1)


def main():
    reads, _ = simulate(10_000)
    with tempfile.TemporaryDirectory() as folder:
        name, out = "6-grams, 800 MB to a file within 200 MB", Path(folder) / "gram.npy"
        against_memory(name, rk.NGram(6).normalized(), reads, out=out, memory="200MB")
    distributed = peer("distributed")
    with distributed.Client(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    ) as client:
        kernel = rk.Subsequence(8, decay=0.5)
        against_memory("subsequences, two workers", kernel, reads[:400], client=client)
        against_memory("6-grams, two workers", rk.NGram(6), reads[:5000], client=client)


if __name__ == "__main__":
    main()
