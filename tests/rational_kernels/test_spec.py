import json
import random
import re

import numpy as np
import pytest

import rational_kernels as rk
import wfst
from rational_kernels.kernels.distance import Gaussian
from rational_kernels.kernels.products import Product
from rational_kernels.storage.spec import (
    format_spec,
    format_specs,
    parse_specs,
    spec_classes,
    spec_parameters,
)
from rational_kernels.storage.spec import parse_kernel as parse_spec

TEXTS = ["abba", "abab", "aab", "ba"]
MEANINGS = {
    "ngram": rk.NGram(),
    "ngram:n=1-2,tokens=words": rk.NGram((1, 2), tokens="words"),
    " NGram: n = 2, lowercase=True ": rk.NGram(2, lowercase=True),
    "ngram:alphabet=01,rescale=none": rk.NGram(alphabet="01"),
    "ngram:alphabet=yes,no,n=1": rk.NGram(1, alphabet=("yes", "no")),
    "gappy:n=2,decay=1e-1,max-gap=3": rk.GappyNGram(2, decay=0.1, max_gap=3),
    "gkm:length=6,k=3,both_strands=true": rk.GappedKmer(6, 3, both_strands=True),
    "pattern:pattern=007": rk.PatternCount("007"),
    'pattern:pattern="a,b=""(c"': rk.PatternCount('a,b="(c'),
    "pattern:pattern='a, b'": rk.PatternCount("a, b"),
    "pattern:pattern=new,york,tokens=words": rk.PatternCount(["new", "york"], tokens="words"),
    "motifs:patterns=TGASTCA": rk.Motifs(["TGASTCA"]),
    "motifs:patterns=[AC]G{2,3},(A|T)C,alphabet=dna": rk.Motifs(
        ["[AC]G{2,3}", "(A|T)C"], alphabet="dna"
    ),
    "gaussian:sigma=2,kernel=gappy:n=2,decay=0.1": Gaussian(2, kernel=rk.GappyNGram(2, decay=0.1)),
    "gaussian:kernel=(ngram:n=1),sigma=2": Gaussian(2, kernel=rk.NGram(1)),
    "gaussian:kernel=normalized:kernel=ngram": Gaussian(kernel=rk.NGram().normalized()),
    "sum:kernels=(ngram:n=1),(ngram:n=2,idf=true),weights=1,0.5": rk.Sum(
        [("ngram", rk.NGram(1)), ("ngram2", rk.NGram(2, idf=True))], weights=[1, 0.5]
    ),
    "product:kernels=ngram,gappy": Product([("ngram", rk.NGram()), ("gappy", rk.GappyNGram())]),
}


@pytest.mark.parametrize(("spec", "kernel"), MEANINGS.items(), ids=list(MEANINGS))
def test_a_spec_means_its_kernel_and_is_written_back(spec, kernel):
    assert parse_spec(spec).to_json() == kernel.to_json()
    assert parse_spec(format_spec(kernel)).to_json() == kernel.to_json()


def test_every_kernel_with_defaults_has_a_spec():
    for name, kind in spec_classes().items():
        if all(p.default is not p.empty for p in spec_parameters(kind).values()):
            assert parse_spec(name).to_json() == kind().to_json()
            assert parse_spec(format_spec(kind())).to_json() == kind().to_json()


def test_several_specs_are_each_normalised_and_summed():
    specs = ["ngram:n=1", "gappy:n=2,decay=0.25"]
    parts = [rk.NGram(1), rk.GappyNGram(2, decay=0.25)]
    expected = sum(part.normalized().gram(TEXTS) for part in parts)
    np.testing.assert_allclose(parse_specs(specs).gram(TEXTS), expected)
    assert format_specs(parse_specs(specs)) == specs


def test_a_pattern_may_be_a_regular_expression():
    assert parse_spec("pattern:regex=ab{1,2}a").value("abbaba", "aba abba abba") == 3


def test_files_give_machines_kernels_and_matrices(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    kernel = rk.GappyNGram(2, decay=0.25)
    wfst.write(kernel.transducer, "t.wfst")
    wfst.write(kernel.transducer.expand("ab"), "t.txt")
    (tmp_path / "k.json").write_text(json.dumps(kernel.to_json()))
    for spec in (
        "fst:path=t.wfst",
        "fst:path=t.txt,semiring=real",
        "@k.json",
        "sum:kernels=@k.json",
    ):
        np.testing.assert_allclose(parse_spec(spec).gram(TEXTS), kernel.gram(TEXTS))
    with pytest.raises(ValueError, match="semiring=real"):
        parse_spec("fst:path=t.txt")
    (tmp_path / "scores").write_text("  a b\na 2\nb -1 2\n")
    assert parse_spec("alignment:matrix=@scores").matrix == "  a b\na 2\nb -1 2\n"


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("ngrm", "did you mean 'ngram'"),
        ("gappy:decy=0.5", "did you mean 'decay'"),
        ("ngram:4", "expected key=value, got '4'"),
        ("gkm:alphabet=dna,both_strands", "expected key=value, got 'both_strands'"),
        ("ngram:n=2,4", "n takes one value"),
        ("ngram:n=2,n=3", "n is given twice"),
        ("ngram:n=", "empty value"),
        ("ngram:n=four", "got 'four'"),
        ("pattern:pattern=(", "double quotes"),
        ("pattern:pattern=a,regex=a", "give one of pattern=TEXT, path=FILE, regex=EXPRESSION"),
        ("fst", "give one of path=FILE"),
        ("fst:regex=a,semiring=log", "semiring applies only"),
        ("normalized:kernel=" * 30 + "ngram", "nested more than"),
        ("a" * 100_001, "100,000 characters"),
    ],
    ids=lambda text: text[:30],
)
def test_a_faulty_spec_is_refused_with_the_cause(spec, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        parse_spec(spec)


def test_mutated_specs_give_a_kernel_or_a_clear_error(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng, valid = random.Random(0), 0
    pieces = [*"()[]{},:=@\"'\\-. \n\0é0", "none", "1e999", "kernel=", "regex=", "path=", "9" * 30]
    for _ in range(3000):
        spec = rng.choice(list(MEANINGS))
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(spec) + 1)
            spec = spec[:at] + rng.choice([*pieces, ""]) + spec[at + rng.randint(0, 2) :]
        try:
            kernel = parse_spec(spec)
        except (ValueError, OSError) as error:
            assert len(str(error)) < 1000, spec
        else:
            valid += 1
            if "<" not in (written := format_spec(kernel)):
                assert format_spec(parse_spec(written)) == written
    assert valid > 50
