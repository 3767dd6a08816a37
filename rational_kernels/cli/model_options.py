"""The options that describe a kernel, a model, its tuning and its computation."""

from __future__ import annotations

import shlex
from typing import TYPE_CHECKING, Any

import click

import rational_kernels as rk

from ..datasets.records import log
from .bundles import Bundle, Option, Values, given

if TYPE_CHECKING:
    from ..inputs.collection import Inputs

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
    Option(
        "--solver", type=click.Choice(["auto", "gram", "linear", "cache"]), help="[default: auto]"
    ),
    Option("--tol", type=float, help="The solver stops at this violation.  [default: its own]"),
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
    Option(
        "--route",
        type=click.Choice(["auto", "features", "pairwise", "reference"]),
        help="How kernel values are computed.  [default: auto]",
    ),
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


def parse_kernel(kernel: Values) -> rk.Kernel | None:
    """Called before the data is read, so that a slip in a SPEC is reported at once."""
    from ..storage.spec import parse_specs

    return parse_specs(kernel["specs"]) if kernel["specs"] else None


def settle_kernel(parsed: rk.Kernel | None, kernel: Values, x: Inputs) -> rk.Kernel:
    from ..learning.defaults import default_kernel
    from ..storage.spec import format_specs, with_learned_weights

    if parsed is None:
        parsed = default_kernel(x)
        options = (f"--kernel {shlex.quote(spec)}" for spec in format_specs(parsed))
        log.info("chosen for this data: %s", " ".join(options))
    return with_learned_weights(parsed) if kernel["learn_weights"] else parsed


def load_model(path: str, run: Values) -> Any:
    """Load a model with the computation options, and one thread unless they ask for more."""
    model = rk.load(path).set_params(**{"n_jobs": 1} | given(run))
    # A program may keep values of its own under the names that `rk train` uses.
    for key, kind in (("input_column", str), ("n_train", int)):
        if not isinstance(model.metadata_.get(key, kind()), kind):
            del model.metadata_[key]
    return model
