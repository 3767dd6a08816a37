"""The options that describe a kernel, a model and its tuning, and the objects they lead to."""

from __future__ import annotations

import logging
import shlex
from typing import TYPE_CHECKING, Any

import click

from .bundles import Bundle, Option, Values, combined, given, refuse
from .data_options import division_options, label_options, lattice_options, layout_options

if TYPE_CHECKING:
    from ..evaluation.examples import Examples
    from ..evaluation.tuning import Tuning
    from ..inputs.collection import Inputs
    from ..kernels.base import Kernel

_log = logging.getLogger("rational_kernels")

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

training_options = combined(
    kernel_options,
    svm_options,
    tuning_options,
    division_options,
    label_options,
    layout_options,
    lattice_options,
    run_options,
)


def parse_kernel(kernel: Values) -> Kernel | None:
    """Called before the data is read, so that a slip in a SPEC is reported at once."""
    from ..storage.spec import parse_specs

    return parse_specs(kernel["specs"]) if kernel["specs"] else None


def settle_kernel(parsed: Kernel | None, kernel: Values, x: Inputs) -> Kernel:
    from ..learning.defaults import default_kernel
    from ..storage.spec import format_specs, with_learned_weights

    if parsed is None:
        parsed = default_kernel(x)
        options = (f"--kernel {shlex.quote(spec)}" for spec in format_specs(parsed))
        _log.info("chosen for this data: %s", " ".join(options))
    return with_learned_weights(parsed) if kernel["learn_weights"] else parsed


def make_model(parsed: Kernel | None, examples: Examples, options: Values, **more: Any) -> Any:
    """The untrained model that the values of `training_options` describe."""
    from ..evaluation.outcome import positive_code
    from ..learning.estimators import SequenceClassifier, SequenceRegressor

    kernel = settle_kernel(parsed, options["kernel"], examples.x)
    settings = given(options["svm"] | options["run"] | more)
    settings["normalize"] = not settings.pop("no_normalize")
    if (classes := examples.classes) is None:
        refuse(["class_weight", "positive_label", "probability"], "is not for --task regression")
        return SequenceRegressor(kernel, **settings)
    refuse(["epsilon"], "needs --task regression")
    examples.check_classes()
    positive_code(classes, settings.pop("positive_label", None))  # refuses an unknown one
    return SequenceClassifier(kernel, **settings)


def make_tuning(model: Any, examples: Examples, tuning: Values, svm: Values) -> Tuning | None:
    from ..evaluation.grid import make_grid
    from ..evaluation.tuning import Tuning

    def fit(kernel: Kernel) -> None:
        kernel._fit(examples.x, examples.y, model._run())

    if not (tuning["tune"] or tuning["grid"]):
        refuse(["metric"], "needs --tune or --grid")
        return None
    grid = make_grid(model.kernel, tuning["grid"], svm["C"], fit)
    return Tuning(grid, tuning["metric"], tuning["seed"], svm["positive_label"])


def load_model(path: str, run: Values) -> Any:
    """The threads that a model was trained with do not carry over to its next use."""
    from ..storage.model_files import load

    return load(path).set_params(**{"n_jobs": 1} | given(run))
