"""Simulated inputs, and a Dask cluster of real processes on loopback."""

from contextlib import contextmanager

import numpy as np


def dna(count, length, seed=0):
    letters = np.random.default_rng(seed).integers(0, 4, (count, length), np.uint8)
    return [row.tobytes().decode() for row in np.frombuffer(b"ACGT", np.uint8)[letters]]


@contextmanager
def loopback_client(workers=2, threads=1):
    import distributed

    with (
        distributed.LocalCluster(
            n_workers=workers,
            threads_per_worker=threads,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        ) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        yield client
