"""How work is carried out: budget, threads, Dask, progress, errors and checks of parameters."""
