import pytest

from rational_kernels.evaluation.grid import DEFAULT_COSTS, make_grid
from rational_kernels.storage.spec import format_specs, parse_specs


def specs_of(grid):
    return [" ".join(format_specs(kernel)) for kernel in grid.kernels]


def test_entries_are_crossed():
    grid = make_grid(parse_specs(["ngram"]), ["n=2,1-3", "C=0.5,2", "rescale=none,log"])
    assert grid.costs == [0.5, 2]
    assert specs_of(grid) == [
        "ngram:n=2",
        "ngram:n=2,rescale=log",
        "ngram:n=1-3",
        "ngram:n=1-3,rescale=log",
    ]


def test_the_default_grid_holds_the_valid_neighbours():
    grid = make_grid(parse_specs(["ngram:n=1", "gappy:n=2-3"]))
    assert grid.costs == DEFAULT_COSTS
    assert specs_of(grid) == [
        "ngram:n=1 gappy:n=2-3",
        "ngram:n=2 gappy:n=2-3",
        "ngram:n=1 gappy:n=2-2",
        "ngram:n=1 gappy:n=2-4",
        "ngram:n=1 gappy:n=2-3,decay=0.25",
        "ngram:n=1 gappy:n=2-3,decay=0.75",
    ]
    assert make_grid(parse_specs(["ngram"]), C=7).costs == [7]


def test_a_name_reaches_into_sums_and_wrappers():
    kernel = parse_specs(["ngram:n=1", "gaussian:kernel=gappy:n=2"])
    grid = make_grid(kernel, ["ngram.n=4", "decay=0.1"])
    assert specs_of(grid) == ["ngram:n=4 gaussian:kernel=gappy:n=2,decay=0.1"]
    with pytest.raises(ValueError, match=r"several kernels.*ngram\.n, gaussian\.kernel\.n"):
        make_grid(kernel, ["n=1,2"])


@pytest.mark.parametrize(
    ("entries", "message"),
    [
        (["n"], "expected values"),
        (["m=1"], "no parameter"),
        (["n=0"], "got 0"),
        (["C=1,-1"], "above 0"),
        (["n=1", "n=2"], "twice"),
    ],
)
def test_a_faulty_grid_is_refused(entries, message):
    with pytest.raises(ValueError, match=message):
        make_grid(parse_specs(["ngram"]), entries)
