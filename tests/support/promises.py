"""Every public name, argument and flag, as lines of text that can be compared between releases.

`python tests/support/promises.py` prints them. A release adds its new lines to
tests/stored/promises.txt, and no line ever leaves that file.
"""

import dataclasses
import inspect

import rational_kernels as rk
import svm
import wfst
from rational_kernels.cli.main import rk as command_line

SPECIAL_METHODS = "add radd sub mul rmul pow or matmul len iter getitem call bool".split()  # noqa: SIM905


def public_objects():
    for module in (wfst, svm, rk, rk.plots):
        for name in module.__all__:
            yield f"{module.__name__}.{name}", getattr(module, name)


def promises():
    for name, value in public_objects():
        yield name
        if inspect.isclass(value):
            yield from _of_class(name, value)
        elif inspect.isfunction(value):
            yield from _of_function(name, value)
    yield from _of_fitted_estimators()
    for name, command in command_line.commands.items():
        yield f"rk {name}"
        yield from _of_command(f"rk {name}", command)


def _of_class(name, kind):
    for base in kind.__mro__[1:]:
        if base is rk.Kernel or base in (ValueError, ArithmeticError, tuple):
            yield f"{name} is a {base.__name__}"
    if not issubclass(kind, Exception):
        yield from _of_function(name, kind)
    fields = [f.name for f in dataclasses.fields(kind)] if dataclasses.is_dataclass(kind) else []
    special = [f"__{method}__" for method in SPECIAL_METHODS]
    ours = [base for base in kind.__mro__ if _is_ours(base)]
    for member in sorted({*fields, *(member for base in ours for member in vars(base))}):
        if member in special or not (member.startswith("_") or member.endswith("_request")):
            yield f"{name}.{member}"
            if callable(method := getattr(kind, member, None)) and member not in special:
                yield from _of_function(f"{name}.{member}", method)


def _is_ours(kind):
    return kind.__module__.partition(".")[0] in ("wfst", "svm", "rational_kernels")


def _of_function(name, function):
    parameters = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    for position, parameter in enumerate(parameters):
        if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            yield f"{name}({'*' if parameter.kind is parameter.VAR_POSITIONAL else '**'})"
            continue
        if parameter.kind is not parameter.POSITIONAL_ONLY:
            yield f"{name}({parameter.name})"
        if parameter.kind is not parameter.KEYWORD_ONLY:
            yield f"{name}({parameter.name}) is argument {position + 1}"
        if parameter.default is not parameter.empty:
            yield f"{name}({parameter.name}) defaults to {_shown(parameter.default)}"


def _shown(default):
    return default.name if isinstance(default, wfst.Semiring) else repr(default)


def _of_fitted_estimators():
    X, y, kernel = [[0.0, 1.0], [1.0, 0.5], [1.0, 2.0]], [0, 1, 1], rk.Gaussian()
    estimators = [
        *(getattr(svm, name)(kernel) for name in ("SVC", "SVR", "OneClassSVM", "RankSVM")),
        svm.LinearSVC(),
        svm.LinearSVR(),
        rk.SequenceClassifier(kernel),
        rk.SequenceRegressor(kernel),
        rk.GramTransformer(kernel),
        rk.MercerFeatures(kernel),
        rk.AlignedSum([("a", kernel)]),
        rk.Gaussian(),
    ]
    fitted = [estimator.fit(X, y) for estimator in estimators]
    fitted += [rk.SequenceVectorizer(rk.NGram(1)).fit(["a"]), rk.GramRepair().fit([[1.0]])]
    for estimator in fitted:
        for name in dir(estimator):
            if name.endswith("_") and not name.startswith("_"):
                yield f"a fitted {type(estimator).__name__} has {name}"


def _of_command(name, command):
    arguments = [p for p in command.params if p.param_type_name == "argument"]
    for position, argument in enumerate(arguments, 1):
        yield f"{name} argument {position}"
        if argument.nargs == -1:
            yield f"{name} argument {position} may be repeated"
    for option in (p for p in command.params if p.param_type_name == "option"):
        for flag in option.opts + option.secondary_opts:
            yield f"{name} {flag}" + ("" if option.is_flag else " VALUE")
            if option.multiple:
                yield f"{name} {flag} may be repeated"
            yield from (f"{name} {flag} {value}" for value in getattr(option.type, "choices", ()))


if __name__ == "__main__":
    print("\n".join(sorted(set(promises()))))
