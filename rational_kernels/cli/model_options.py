"""The options that describe a kernel, a model, its tuning and its computation."""

from typing import Any

import click

import rational_kernels as rk

from ..runtime.prices import ROUTES, SOLVERS
from .bundles import Bundle, Option, Values, given

kernel_options = Bundle(
    "kernel",
    "Kernel",
    Option(
        "-k",
        "--kernel",
        "specs",
        metavar="SPEC",
        multiple=True,
        help="Such as ngram:n=4; see `rk kernels`. Several are each normalised, then summed. "
        "[default: chosen for the data]",
    ),
    Option("--learn-weights", is_flag=True, help="Weigh several kernels by centred alignment."),
)

svm_options = Bundle(
    "svm",
    "Model",
    Option("-C", "C", type=float, help="The cost of a training error.  [default: 1]"),
    Option("--no-normalize", is_flag=True, help="Train on the raw kernel."),
    Option("--class-weight", type=click.Choice(["balanced"]), help="Make rare classes count."),
    Option("--positive-label", metavar="LABEL", help="[default: the last in sorted order]"),
    Option("--epsilon", type=float, help="Regression errors that cost nothing.  [default: 0.1]"),
    Option("--loss", type=click.Choice(["hinge", "squared_hinge"]), help="[default: hinge]"),
    Option("--solver", type=click.Choice(SOLVERS), help="[default: auto]"),
    Option("--tol", type=float, help="The violation or gap to stop at.  [default: by solver]"),
    Option("--max-iter", type=int, metavar="N", help="The solver gives up after N iterations."),
)

tuning_options = Bundle(
    "tuning",
    "Tuning",
    Option("--tune", is_flag=True, help="Choose C and the kernel's sizes by cross-validation."),
    Option("--grid", metavar="NAME=A,B", multiple=True, help="Tune over these, as in n=2,3,4."),
    Option("--metric", metavar="NAME", help="What tuning optimises.  [default: accuracy or rmse]"),
    Option(
        "--seed",
        type=click.IntRange(0, 2**32 - 1),
        metavar="N",
        default=0,
        help="Shuffles the folds.  [default: 0]",
    ),
)


def _connect(context: click.Context, _: click.Parameter, address: str | None) -> Any:
    from ..runtime.cluster import connect

    return None if address is None else context.with_resource(connect(address))


run_options = Bundle(
    "run",
    "Computation",
    Option("--route", type=click.Choice(ROUTES), help="How values are computed.  [default: auto]"),
    Option("--memory", metavar="SIZE", help="The memory budget.  [default: 2GB]"),
    Option(
        "-j",
        "--jobs",
        "n_jobs",
        type=int,
        metavar="N",
        help="Threads; -1 for all cores.  [default: 1]",
    ),
    Option(
        "--scheduler",
        "client",
        metavar="ADDRESS",
        callback=_connect,
        help="Compute on this Dask cluster, as in tcp://host:8786.",
    ),
)


def load_model(path: str, run: Values) -> Any:
    """Load a model with the computation options, and one thread unless they ask for more."""
    model = rk.load(path).set_params(**{"n_jobs": 1} | given(run))
    # A program may keep values of its own under the names that `rk train` uses.
    for key, kind in (("input_column", str), ("n_train", int)):
        if not isinstance(model.metadata_.get(key, kind()), kind):
            del model.metadata_[key]
    return model


def chosen_label(model: Any, typed: str | None) -> Any:
    """The class that was typed, or else the positive one that `rk train` was given, if any."""
    classes = model.classes_.tolist() if hasattr(model, "classes_") else []
    if typed is None and len(classes) == 2:
        typed = model.metadata_.get("positive_label")
    return next((label for label in classes if str(label) == typed), typed)
