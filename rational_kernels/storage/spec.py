"""SPECs, the one-line names of kernels such as `ngram:n=1-2,tokens=words`, to kernels and back.

Everything is driven by the registry and the classes' signatures, so a new kernel has a SPEC as
soon as it has a name. docs/cli.md gives the syntax.
"""

import inspect
import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import wfst

from ..inputs.alphabets import resolve_alphabet
from ..kernels.algebra import Normalized, Sum, with_distinct_names
from ..kernels.aligned_sum import AlignedSum
from ..kernels.base import Kernel
from ..kernels.factored import RationalKernel
from ..kernels.registry import kernel_classes
from ..runtime.errors import USER_ERRORS, InputError, InputTypeError, Parameter
from .codec import kernel_class, make_kernel
from .machine_files import READING_OPTIONS, read_kernel_machine
from .spec_syntax import SpecParameter, split_items, unquote

MAX_CHARACTERS = 100_000
MAX_DEPTH = 20
FILE_KERNEL = "fst"  # what a SPEC calls RationalKernel
_KEYED = re.compile(r"([A-Za-z_][\w-]*)\s*=\s*(.*)", re.DOTALL)


def parse_specs(specs: Sequence[str]) -> Kernel:
    """The kernel of one SPEC, or the sum of several, each normalised first."""
    kernels = [parse_kernel(spec) for spec in specs]
    if len(kernels) == 1:
        return kernels[0]
    return Sum(with_distinct_names([(_term_name(k), k.normalized()) for k in kernels]))


def parse_kernel(spec: str) -> Kernel:
    """Make the kernel that a SPEC describes, as the `rk` command does for its kernel option.

    Args:
        spec: "name:key=value,...", with the parameter names of the kernel's class. A range is 1-3
            and a list a,b,c. "@FILE" is a kernel saved as JSON. `rk kernels` lists the names, and
            docs/cli.md gives the whole syntax.

    Returns:
        A new kernel.

    Raises:
        ValueError: The SPEC is faulty, or a file that it names is damaged.
        TypeError: `spec` is not a string.
        OSError: A file that it names cannot be opened.

    Example:
        >>> import rational_kernels as rk
        >>> kernel = rk.parse_kernel("ngram:n=1-2,tokens=words")
        >>> kernel.n, kernel.value("to be", "not to be")
        ((1, 2), 3.0)
    """
    if not isinstance(spec, str):
        raise InputTypeError(Parameter("spec"), f" must be text like 'ngram:n=3', got {spec!r:.60}")
    if len(spec) > MAX_CHARACTERS:
        raise InputError(f"a SPEC may have {MAX_CHARACTERS:,} characters, got {len(spec):,}")
    try:
        return _parse(spec, 0)
    except USER_ERRORS as error:
        # As plain text, or `rk` would spell a key such as alphabet= as its flag of that name.
        raise InputError(f"kernel {spec[:80]!r}: {error}") from None


def with_learned_weights(kernel: Kernel) -> Kernel:
    """The same terms, weighed by their centred alignment with the training labels."""
    if not isinstance(kernel, Sum) or len(kernel.kernels) < 2:
        advice = "give ", Parameter("specs"), " more than once"
        raise InputError(Parameter("learn_weights"), " needs several kernels; ", *advice)
    return AlignedSum(kernel.kernels)


def format_specs(kernel: Kernel) -> list[str]:
    """What `parse_specs` makes this kernel from, apart from the names of a sum's terms."""
    if type(kernel) is Sum and kernel.weights is None:
        parts = (part for part in kernel._parts() if part._is_normalized)
        inner = [part.kernel if isinstance(part, Normalized) else part for part in parts]
        if len(inner) == len(kernel.kernels) > 1:
            return [format_spec(part) for part in inner]
    return [format_spec(kernel)]


def format_spec(kernel: Kernel) -> str:
    """The leading sizes and whatever differs from its default. A machine is shown as <Fst>."""
    items, last = [], []
    for key, parameter in spec_parameters(type(kernel)).items():
        text = parameter.write(value := getattr(kernel, key))
        if isinstance(value, Kernel):
            last.append(f"{key}={format_spec(value)}")
        elif parameter.is_list and parameter.takes_kernels:
            items.append(f"{key}=" + ",".join(f"({format_spec(k)})" for k in kernel._parts()))
        elif text != parameter.write(parameter.default) or (
            parameter.kind is not parameter.KEYWORD_ONLY and value is not None
        ):
            items.append(f"{key}={text}")
    return f"{spec_name(type(kernel))}:{','.join(items + last)}".removesuffix(":")


def spec_name(kind: type[Kernel]) -> str:
    return FILE_KERNEL if kind is RationalKernel else kind._name


def spec_parameters(kind: type[Kernel]) -> dict[str, SpecParameter]:
    return {key: SpecParameter(p, kind) for key, p in inspect.signature(kind).parameters.items()}


def spec_classes() -> dict[str, type[Kernel]]:
    """By SPEC name, the kernels that need no Python function."""
    return {
        spec_name(kind): kind
        for kind in sorted(kernel_classes().values(), key=spec_name)
        if not any(
            p.takes_function and p.default is p.empty for p in spec_parameters(kind).values()
        )
    }


def class_named(name: str) -> type[Kernel]:
    name = name.strip().lower().replace("-", "_")
    return RationalKernel if name == FILE_KERNEL else kernel_class(name)


def machine_parameter(kind: type[Kernel]) -> str | None:
    """The parameter that a SPEC can fill by `path=` or `regex=`."""
    return next((key for key, p in spec_parameters(kind).items() if p.takes_machine), None)


def _parse(spec: str, depth: int) -> Kernel:
    if depth > MAX_DEPTH:
        raise InputError(f"kernels are nested more than {MAX_DEPTH} deep")
    spec = spec.strip()
    if spec.startswith("(") and spec.endswith(")"):
        return _parse(spec[1:-1], depth + 1)
    if spec.startswith("@"):
        return _read_json(spec[1:])
    name, _, rest = spec.partition(":")
    kind = class_named(name)
    types = spec_parameters(kind)
    texts = _by_key(split_items(rest) if rest.strip() else [], types)
    machine_key = machine_parameter(kind)
    source = {
        key: unquote(",".join(texts.pop(key)))
        for key in ("path", "regex", *READING_OPTIONS)
        if machine_key and key in texts and key not in types
    }
    values = {key: _value(types.get(key), own, depth) for key, own in texts.items()}
    if machine_key and (source or machine_key not in values):
        if ("path" in source) + ("regex" in source) + (machine_key in values) != 1:
            ways = [f"{machine_key}=TEXT"] * types[machine_key].is_text
            raise InputError(f"give one of {', '.join([*ways, 'path=FILE', 'regex=EXPRESSION'])}")
        values[machine_key] = _machine(source, values.get("alphabet"))
    return make_kernel(kind._name, values)


def _by_key(items: list[str], types: dict[str, SpecParameter]) -> dict[str, list[str]]:
    """An item without a key adds to the list before it. `kernel=` takes all that follows it."""
    texts: dict[str, list[str]] = {}
    for position, item in enumerate(items):
        if not (keyed := _KEYED.fullmatch(item)):
            if not texts or (item in types and len(item) > 1):
                raise InputError(f"expected key=value, got {item!r:.40}")
            texts[next(reversed(texts))].append(item)
            continue
        key, text = keyed[1].replace("-", "_"), keyed[2]
        if key in texts:
            raise InputError(f"{key} is given twice")
        texts[key] = [text]
        holds_kernel = key in types and types[key].takes_kernels and not types[key].is_list
        if holds_kernel and re.match(r"[\w-]+\s*:", text):
            texts[key] = [",".join([text, *items[position + 1 :]])]
            break
    return texts


def _value(kind: SpecParameter | None, texts: list[str], depth: int) -> Any:
    if kind is None:
        return None  # make_kernel refuses the key, and suggests the right one
    if kind.takes_mapping and len(texts) == 1 and texts[0].startswith("@"):
        return _read_text(texts[0][1:])  # such as a table of scores
    if not kind.takes_kernels:
        return kind.read(texts)
    if not kind.is_list:
        return _parse(",".join(texts), depth + 1)
    kernels = [_parse(text, depth + 1) for text in texts]
    return with_distinct_names([(_term_name(kernel), kernel) for kernel in kernels])


def _term_name(kernel: Kernel) -> str:
    return _term_name(kernel.kernel) if isinstance(kernel, Normalized) else spec_name(type(kernel))


def _machine(source: dict[str, str], alphabet: Any) -> wfst.Fst:
    if "path" in source:
        for key in ("path", "symbols", "output_symbols"):
            _check_path(source.get(key, ""))
        return read_kernel_machine(**source)
    if spare := sorted(set(source) - {"regex"}):
        raise InputError(f"{spare[0]} applies only to a machine read with path=")
    letters = None if alphabet is None else resolve_alphabet(alphabet).letters
    return wfst.regex(source["regex"], alphabet=letters)


def _check_path(path: str) -> None:
    if "\0" in path:
        raise InputError(f"a path cannot hold a NUL character, got {path!r:.60}")


def _read_text(path: str) -> str:
    _check_path(path)
    try:
        return Path(path).read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text; save it as UTF-8") from None


def _read_json(path: str) -> Kernel:
    _check_path(path)
    try:
        tree = json.loads(Path(path).read_bytes())
    except (ValueError, RecursionError) as error:
        raise InputError(f"the file is not valid JSON: {error}") from None
    return Kernel.from_json(tree)
