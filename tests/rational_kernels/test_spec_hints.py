"""A SPEC follows what a type hint means, however it is worded."""

# ruff: noqa: UP006, UP007, UP035, UP045
import collections.abc
import dataclasses
import doctest
import typing
from typing import Annotated, List, Literal, NewType, Optional, Tuple, Union

import pytest

import rational_kernels as rk
import wfst
from rational_kernels.storage import spec
from rational_kernels.storage.spec import spec_parameters

Word = str
Words = collections.abc.Sequence[Word]
Inner = rk.Kernel
Name = NewType("Name", str)


def parameter(hint):
    fields = [("setting", hint, None)]
    namespace = {"__module__": __name__}
    kind = dataclasses.make_dataclass("Mine", fields, bases=(rk.Kernel,), namespace=namespace)
    kind.__module__ = __name__
    return spec_parameters(kind)["setting"]


@pytest.mark.parametrize(
    ("hints", "readings"),
    [
        ([str, "Word", Name, Annotated[str, "float"], Literal["1"]], {"1": "1", "none": "none"}),
        ([str | None, "None | str", Optional[str], "Union[None, Word]"], {"1": "1", "none": None}),
        ([list[str], List[str], "Words", typing.Sequence["Word"]], {"1": ["1"], "1,2": ["1", "2"]}),
        (
            [list[float] | None, None | List[float], "Optional[collections.abc.Sequence[float]]"],
            {"1": [1], "none": None},
        ),
        (
            [str | tuple[str, ...] | None, Union[None, Tuple[Word, ...], str]],
            {"01": "01", "0,1": ("0", "1"), "none": None},
        ),
        ([int | tuple[int, int], "Union[Tuple[int, int], int]"], {"2": 2, "1-3": (1, 3)}),
        ([int | str, "str | int"], {"2": 2, "auto": "auto"}),
    ],
)
def test_values_are_read_and_written_alike(hints, readings):
    for own in map(parameter, hints):
        for text, value in readings.items():
            assert own.read(text.split(",")) == value
            assert own.read(own.write(value).split(",")) == value


@pytest.mark.parametrize(
    ("name", "yes", "no"),
    [
        ("takes_kernels", ["Inner", "Kernel", Optional[rk.NGram], List[Tuple[str, Inner]]], [str]),
        ("takes_machine", ["Fst", "wfst.Fst | str", Union[str, wfst.Fst]], [list[wfst.Fst]]),
        ("takes_mapping", [dict[str, int], str | typing.Mapping, "typing.Dict"], [str]),
        ("takes_function", [typing.Callable, collections.abc.Callable[..., float]], [float]),
        ("takes_several", [list, List, Tuple[int, ...]], [Tuple[int, int], typing.Callable]),
        ("is_size", [int, Optional[int], tuple[int, int] | int], [List[int], float, bool]),
    ],
)
def test_a_property_follows_the_meaning(name, yes, no):
    assert [hint for hint in yes + no if getattr(parameter(hint), name)] == yes


def test_a_hint_is_resolved_in_the_module_that_declares_it():
    @dataclasses.dataclass(eq=False, repr=False)
    class Child(rk.Sum):  # whose hints name Sequence, which this module does not
        names: "Words" = ()

    class Plain(rk.Kernel):
        def __init__(self, names: "Words" = (), bare=1):
            self.names, self.bare = names, bare

    assert spec_parameters(Child)["kernels"].takes_kernels
    assert spec_parameters(Child)["names"].is_list and spec_parameters(Plain)["names"].is_list
    assert spec_parameters(Plain)["bare"].read(["2"]) == 2


@pytest.mark.parametrize("value", [None, b"ngram", ["ngram"], rk.NGram()])
def test_a_spec_must_be_a_string(value):
    with pytest.raises(TypeError, match="spec must be text") as caught:
        rk.parse_kernel(value)
    assert caught.value.parameters == ["spec"]


@pytest.mark.parametrize("fault", [TypeError, ValueError])
def test_a_bug_is_not_blamed_on_the_spec(monkeypatch, fault):
    def broken(*_):
        raise fault("a bug")

    monkeypatch.setattr(spec, "make_kernel", broken)
    with pytest.raises(fault, match=r"^a bug$"):
        rk.parse_kernel("ngram")


def test_the_example_runs():
    result = doctest.testmod(spec)
    assert result.attempted and not result.failed
