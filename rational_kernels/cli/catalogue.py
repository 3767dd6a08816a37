"""Kernels on the command line: the one that the options choose, and the text of `rk kernels`."""

import inspect
import re
import shlex

from ..datasets.records import log
from ..inputs.collection import Inputs
from ..kernels.base import Kernel
from ..kernels.factored import FactoredKernel
from ..kernels.sequence import SequenceKernel
from ..learning.defaults import default_kernel
from ..storage import spec
from ..storage.spec import class_named, machine_parameter, spec_classes, spec_name, spec_parameters
from .bundles import Values

_SYNTAX = """\
A SPEC is name:key=value,... and the values above are the defaults. A range is 1-3 and a list a,b,c.
kernel=SPEC comes last, kernels=(SPEC),(SPEC) needs its brackets, and @FILE is a kernel in JSON.
`rk kernels NAME` says more about one."""


def parse_kernel(kernel: Values) -> Kernel | None:
    """Called before the data is read, so that a slip in a SPEC is reported at once."""
    return spec.parse_specs(kernel["specs"]) if kernel["specs"] else None


def settle_kernel(parsed: Kernel | None, kernel: Values, x: Inputs) -> Kernel:
    if parsed is None:
        parsed = default_kernel(x)
        options = (f"--kernel {shlex.quote(text)}" for text in spec.format_specs(parsed))
        log.info("chosen for this data: %s", " ".join(options))
    return spec.with_learned_weights(parsed) if kernel["learn_weights"] else parsed


def catalogue_text() -> str:
    lines = []
    for kind in spec_classes().values():
        lines += [_template(kind, shared=False), "    " + _description(kind).partition("\n")[0]]
    common = spec_parameters(SequenceKernel)
    factored = [key for key in spec_parameters(FactoredKernel) if key not in common]
    lines += ["", f"Every sequence kernel also takes {', '.join(common)}."]
    return "\n".join([*lines, f"Every T∘T⁻¹ kernel also takes {', '.join(factored)}.", _SYNTAX])


def kernel_text(name: str) -> str:
    kind = class_named(name)
    return f"{_template(kind, shared=True)}\n\n{_description(kind)}"


def _description(kind: type[Kernel]) -> str:
    """The docstring, up to the sections that are of use only in Python."""
    return re.split(r"\n\n(?:Attributes|Example):", inspect.cleandoc(kind.__doc__ or ""))[0]


def _template(kind: type[Kernel], *, shared: bool) -> str:
    """A SPEC with the defaults, and capitals where a value must be given."""
    common = spec_parameters(FactoredKernel) if issubclass(kind, SequenceKernel) else {}
    leading, own, inherited, last = (list[str]() for _ in range(4))
    for key, parameter in spec_parameters(kind).items():
        if key == machine_parameter(kind):
            leading.append(f"{key}=TEXT|" * parameter.is_text + "path=FILE|regex=EXPRESSION")
        elif parameter.takes_kernels:
            last.append(f"{key}=(SPEC),(SPEC)" if parameter.is_list else f"{key}=SPEC")
        elif parameter.default is parameter.empty:
            leading.append(f"{key}=A,B" if parameter.is_list else f"{key}={key.upper()}")
        elif key in common and parameter.default == common[key].default:
            inherited.append(f"{key}={parameter.write(parameter.default)}")
        else:
            section = own if parameter.kind is parameter.KEYWORD_ONLY else leading
            section.append(f"{key}={parameter.write(parameter.default)}")
    items = leading + own + inherited * shared + last
    return f"{spec_name(kind)}:{','.join(items)}".removesuffix(":")
