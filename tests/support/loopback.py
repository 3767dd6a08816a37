"""A Dask cluster of real processes on loopback."""

from contextlib import contextmanager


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
