"""The text of `rk kernels`, taken from the kernels' signatures and docstrings."""

import inspect
import textwrap

from ..kernels.base import Kernel
from ..kernels.factored import FactoredKernel
from ..kernels.sequence import SequenceKernel
from ..storage.spec import class_named, machine_parameter, spec_classes, spec_name, spec_parameters

_SHARED = (("Every sequence kernel", SequenceKernel), ("Every T∘T⁻¹ kernel", FactoredKernel))
_SYNTAX = """\
A SPEC is name:key=value,... and the values above are the defaults. A range is 1-3 and a list a,b,c.
kernel=SPEC comes last, kernels=(SPEC),(SPEC) needs its brackets, and @FILE is a kernel in JSON.
`rk kernels NAME` says more about one."""


def catalogue_text() -> str:
    entries = [
        f"{_template(kind, shared=False)}\n{_indented(_paragraphs(kind)[0])}"
        for kind in spec_classes().values()
    ]
    notes, listed = [], set[str]()
    for who, base in _SHARED:
        notes.append(
            f"{who} also takes {', '.join(k for k in spec_parameters(base) if k not in listed)}."
        )
        listed |= set(spec_parameters(base))
    return "\n".join([*entries, "", *notes, _SYNTAX])


def kernel_text(name: str) -> str:
    kind = class_named(name)
    inherited = [
        text for base in kind.__mro__[1:] if _has_parameters(base) for text in _paragraphs(base)[1:]
    ]
    return "\n\n".join([_template(kind, shared=True), *_paragraphs(kind), *inherited])


def _has_parameters(kind: type) -> bool:
    return issubclass(kind, Kernel) and bool(spec_parameters(kind))


def _paragraphs(kind: type) -> list[str]:
    return inspect.cleandoc(kind.__doc__ or "").split("\n\n")


def _indented(text: str) -> str:
    return textwrap.indent(textwrap.fill(text, 96), "    ")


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
