import errno
import shutil
import tracemalloc
from contextlib import nullcontext

import numpy as np
import pytest

import rational_kernels as rk
from rational_kernels.runtime import progress
from tests.support.scenarios import dna
from wfst import ANY, EPSILON, SAME, Fst, SizeLimitError

X, Y = dna(61, 30), dna(37, 24, seed=1)
SMALL = 32 * 20**2  # tiles of up to 20 × 20
DELETIONS = Fst.from_arcs([(0, 0, SAME, SAME, 1.0), (0, 0, ANY, EPSILON, 0.5)], finals=[0])


@pytest.mark.parametrize(
    "kernel",
    [
        rk.NGram(3),
        (rk.NGram(2, idf=True).fit(X) + 2 * rk.GappyNGram(2, decay=0.5)).normalized(),
        rk.Gaussian(5.0, kernel=rk.NGram(2)),
    ],
)
@pytest.mark.parametrize("rows, columns", [(X, None), (X, Y), (X[:2], X), (X, Y[:1])])
def test_tiles_equal_the_matrix_in_memory(kernel, rows, columns, tmp_path):
    mapped = kernel.gram(rows, columns, out=tmp_path / "k", memory=SMALL, route="features")
    assert isinstance(mapped, np.memmap) and not mapped.flags.writeable
    np.testing.assert_allclose(np.load(tmp_path / "k"), kernel.gram(rows, columns), rtol=1e-12)
    assert columns is not None or np.array_equal(mapped, mapped.T)
    assert [path.name for path in tmp_path.iterdir()] == ["k"]


def test_an_asymmetric_kernel_is_not_mirrored(tmp_path):
    kernel, inputs = rk.TransducerKernel(DELETIONS), ["a" * (n % 7) for n in range(50)]
    expected = kernel.gram(inputs)
    assert not np.allclose(expected, expected.T)
    np.testing.assert_allclose(kernel.gram(inputs, out=tmp_path / "k.npy", memory=SMALL), expected)


def test_empty_collections_give_an_empty_file(tmp_path):
    assert rk.NGram(2).gram([], out=tmp_path / "a.npy").shape == (0, 0)
    assert rk.NGram(2).gram(X, [], out=tmp_path / "b.npy").shape == (len(X), 0)


def test_memory_follows_the_budget_and_not_the_matrix(tmp_path):
    kernel, inputs = (rk.NGram(2) + rk.NGram(3)).normalized(), dna(4000, 10)
    expected = kernel.gram(inputs[-100:], inputs)
    tracemalloc.start()
    try:
        mapped = kernel.gram(inputs, out=tmp_path / "k.npy", memory="8MB")
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 50e6 < mapped.nbytes / 2  # the walk's own buffers take 35 MB
    np.testing.assert_allclose(mapped[-100:], expected, rtol=1e-12)


def test_the_refusal_of_a_large_matrix_names_the_option():
    with pytest.raises(SizeLimitError, match=r"20,000 × 20,000 .* 3.2 GB.*out='gram.npy'"):
        rk.NGram(2).gram(["ab"] * 20_000)


def test_too_little_disk_is_refused_before_any_work(tmp_path, monkeypatch):
    usage = shutil.disk_usage(tmp_path)._replace(free=1000)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    with pytest.raises(OSError, match=r"needs 29.8 KB of disk space, but 1 KB is free") as caught:
        rk.FunctionKernel(lambda x, y: pytest.fail("began")).gram(X, out=tmp_path / "k.npy")
    assert (caught.value.errno, caught.value.filename) == (errno.ENOSPC, str(tmp_path / "k.npy"))
    assert not list(tmp_path.iterdir())


def test_an_interruption_leaves_the_old_file_whole(tmp_path):
    path = tmp_path / "k.npy"
    path.write_bytes(b"old")

    def interrupt(amount):
        assert path.read_bytes() == b"old" and len(list(tmp_path.iterdir())) == 2
        raise KeyboardInterrupt

    with progress.reporting(lambda *_: nullcontext(interrupt)), pytest.raises(KeyboardInterrupt):
        rk.NGram(2).gram(X, out=path, memory=SMALL, route="features")
    assert path.read_bytes() == b"old" and list(tmp_path.iterdir()) == [path]


def test_unknown_letters_are_reported_once(tmp_path):
    inputs = [*X[:50], "ACGNT", *X[50:]]
    with pytest.warns(UserWarning, match="first in input 50") as said:
        rk.NGram(2, alphabet="dna").gram(inputs, out=tmp_path / "k", memory=SMALL, route="features")
    assert len(said) == 1


def test_out_must_name_a_file(tmp_path):
    with pytest.raises(TypeError, match="out must be a path"):
        rk.NGram(2).gram(X, out=np.empty((len(X), len(X))))
    with pytest.raises(ValueError, match="not a regular file"):
        rk.NGram(2).gram(X, out=tmp_path)
    with pytest.raises(FileNotFoundError, match=r"missing.k\.npy"):
        rk.NGram(2).gram(X, out=tmp_path / "missing" / "k.npy")
