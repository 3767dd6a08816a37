import pytest

from svm.budget import choose_solver


@pytest.mark.parametrize(
    ("arguments", "solver"),
    [
        ((2000, 1, 190_000), "gram"),
        ((5574, 1, 400_000), "gram"),
        ((10_000, 77, 600_000), "linear"),
        ((10_000, 77, None), "gram"),
        ((10_000, 1, 10**9), "gram"),
        ((1_000_000, 1, 10**8), "linear"),
        ((200_000, 1, None), "cache"),
        ((200_000, 1, 10**9), "cache"),
        ((2000, 1, 190_000, 10**7), "linear"),
    ],
)
def test_choice(arguments, solver):
    chosen, reason = choose_solver(*arguments)
    assert chosen == solver
    assert "Gram matrix" in reason


def test_work_that_cannot_fit_is_refused_with_a_budget_that_would_do():
    with pytest.raises(ValueError, match=r"needs 200\.0 MB.*1\.0 MB.*at least 200000000 bytes"):
        choose_solver(1_000_000, 1, 10**8, 1e6)
    assert choose_solver(1_000_000, 1, 10**8, 200_000_000)[0] == "cache"
