"""`help()` on a public name explains every parameter, and shows an example that works."""

import doctest
import functools
import importlib
import inspect
import re

import pytest

from tests.support.needs import program
from tests.support.promises import public_objects

PACKAGES = ("wfst", "svm", "rational_kernels")
NEEDS_DOT = re.compile(r"\.draw\(.*\.(svg|png|pdf)\b")


def package_of(name):
    return name.partition(".")[0]


def members(kind):
    """The public methods and properties of a class, less those that another library defines."""
    for name in dir(kind):
        # scikit-learn writes its set_*_request methods into each subclass.
        if name.startswith("_") or name.endswith("_request"):
            continue
        owner = next((base for base in kind.__mro__ if name in vars(base)), object)
        value = getattr(kind, name, None)
        if package_of(owner.__module__) in PACKAGES and (
            inspect.isfunction(value)
            or inspect.ismethod(value)
            or isinstance(value, property | functools.cached_property)
        ):
            yield name, value


def docstring(value):
    """What the object says now. A method may inherit its text, but a class may not."""
    if inspect.isclass(value):
        return inspect.cleandoc(value.__doc__ or "")
    return inspect.getdoc(value) or ""


def section(text, title):
    """The indented lines under a heading such as "Args:"."""
    found = re.search(rf"^{title}:\n((?: +.*\n|\n)*)", text + "\n", re.MULTILINE)
    return found[1] if found else ""


def documented_parameters(text):
    """The names that Args describes. Deeper lines continue an entry, or list the keys of **."""
    entry = r"^    \*{0,2}(\w+)(?: \(.*?\))?:(?: +|\n {5,})\S"
    return re.findall(entry, section(text, "Args"), re.MULTILINE)


def parameters(value):
    method = value.__init__ if inspect.isclass(value) and issubclass(value, Exception) else value
    return [name for name in inspect.signature(method).parameters if name != "self"]


PUBLIC = {name: value for name, value in public_objects() if package_of(name) in PACKAGES}
DEFINITIONS = {name: value for name, value in PUBLIC.items() if callable(value)}
MEMBERS = {
    f"{name}.{member}": value
    for name, kind in DEFINITIONS.items()
    if inspect.isclass(kind)
    for member, value in members(kind)
}
EVERYTHING = {name: importlib.import_module(name) for name in PACKAGES} | PUBLIC | MEMBERS
CALLABLES = {name: value for name, value in EVERYTHING.items() if callable(value)}


def names_with_distinct_examples():
    first_with = {}
    for name, value in EVERYTHING.items():
        first_with.setdefault(docstring(value), name)
    return [name for text, name in first_with.items() if ">>>" in text]


@pytest.mark.parametrize("name", EVERYTHING)
def test_a_docstring_begins_with_a_summary(name):
    summary = docstring(EVERYTHING[name]).partition("\n")[0]
    assert summary and summary not in ("Args:", "Example:")
    # Dataclasses and named tuples without a docstring are given their signature as one.
    assert not summary.startswith(name.rpartition(".")[2] + "(")


@pytest.mark.parametrize("name", CALLABLES)
def test_args_names_every_parameter_and_no_other(name):
    value = CALLABLES[name]
    assert sorted(documented_parameters(docstring(value))) == sorted(parameters(value))


@pytest.mark.parametrize("name", DEFINITIONS)
def test_an_example_shows_a_result(name):
    text = section(docstring(DEFINITIONS[name]), "Examples?")
    assert any(example.want for example in doctest.DocTestParser().get_examples(text))


@pytest.mark.parametrize("name", names_with_distinct_examples())
def test_the_examples_give_what_they_show(name, tmp_path, monkeypatch):
    text = docstring(EVERYTHING[name])
    if NEEDS_DOT.search(text):
        program("dot")
    monkeypatch.chdir(tmp_path)
    # Nothing is imported for an example, so that it works when pasted.
    test = doctest.DocTestParser().get_doctest(text, {"__name__": "__main__"}, name, None, None)
    report = []
    result = doctest.DocTestRunner(verbose=False).run(test, out=report.append)
    if result.failed:
        pytest.fail("".join(report), pytrace=False)


def test_only_described_entries_of_args_count():
    text = """Summary.

    Args:
        plain: Described,
            continued: on a deeper line.
        bare:
        below:
            Described below.
        **options: Keys.

            key: Not a parameter.

    Attributes:
        fitted_: Not a parameter.
    """
    assert documented_parameters(inspect.cleandoc(text)) == ["plain", "below", "options"]
