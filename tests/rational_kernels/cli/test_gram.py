from pathlib import Path

import numpy as np
import pytest
from sklearn.datasets import load_svmlight_file

import rational_kernels as rk
from tests.support.command_line import write_dna, write_table


@pytest.mark.parametrize("memory", ["2GB", "1MB"])
def test_a_matrix_of_any_size_is_written_as_npy(run_rk, memory):
    sequences, _ = write_dna("a.tsv", 400)
    run_rk(f"gram a.tsv -k ngram:n=2 --normalize -o g.npy --memory {memory}")
    np.testing.assert_allclose(np.load("g.npy"), rk.NGram(2).normalized().gram(sequences))


def test_tsv_names_its_rows_and_columns(run_rk):
    Path("a.fa").write_text(">x\nAAAC\n>y\nAAAG\n")
    assert run_rk("gram a.fa -k ngram:n=2").out == "id\tx\ty\nx\t5.0\t4.0\ny\t4.0\t5.0\n"


@pytest.mark.parametrize(("names", "number"), [(["ham", "spam"], 1), (["+1", "-1"], -1)])
def test_libsvm_test_rows_follow_the_training_set(run_rk, names, number):
    train, test = ["abab", "bb", "abc"], ["abb", "cab"]
    write_table("a.tsv", text=train, label=[*names, names[0]])
    write_table("b.tsv", text=test, label=[names[1]] * 2)
    run_rk("gram b.tsv --against a.tsv -k ngram:n=2,idf=true -o g.libsvm")
    matrix, labels = load_svmlight_file("g.libsvm", zero_based=True)
    expected = rk.NGram(2, idf=True).fit(train).gram(test, train)
    np.testing.assert_allclose(matrix.toarray(), np.column_stack([[1, 2], expected]))
    assert labels.tolist() == [number] * 2
