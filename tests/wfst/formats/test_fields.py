import random
import re

import numpy as np

from wfst.formats.fields import Lines, Vocabulary


def test_fields_match_a_regular_expression():
    rng = random.Random(0)
    text = "".join(rng.choices(["a", "é", "\xa0", "\0", "#", " ", "\t", "\n"], k=3000)) + "\n"
    lines = Lines("t", 1, text.encode())
    rows = [(i, re.findall("[^ \t]+", line)) for i, line in enumerate(text.split("\n"), 1)]
    assert lines.numbers.tolist() == [i for i, fields in rows if fields]
    assert lines.widths.tolist() == [len(fields) for _, fields in rows if fields]
    found = [lines.fields.string(i) for i in range(len(lines.fields))]
    assert found == [field for _, fields in rows for field in fields]


def test_floats_are_those_of_python_to_the_last_bit():
    rng = random.Random(1)
    values = [rng.uniform(-1, 1) * 10.0 ** rng.randint(-30, 30) for _ in range(2000)]
    texts = [format(v, spec) for v in values for spec in (".3g", ".9g", ".16g", ".17g", "f", "E")]
    texts += ["3.", ".5", "-0", "+2", "1e5", "1e+05", "inf", "-Infinity", "9007199254740993"]
    texts += ["5e-324", "1.7976931348623157e308", "2.2250738585072011e-308", "0e99", "1e23"]
    parsed = Lines("t", 1, " ".join(texts).encode() + b"\n").fields.floats("a weight")
    assert parsed.tobytes() == np.array([float(text) for text in texts]).tobytes()


def test_a_vocabulary_keeps_its_codes_while_it_grows():
    rng, vocabulary, expected = random.Random(2), Vocabulary(), {}
    for size in (0, 3, 50, 10, 4000, 4000):
        words = [f"w{rng.randrange(5000)}" for _ in range(size)]
        codes = vocabulary.codes(Lines("t", 1, " ".join(words).encode() + b"\n").fields)
        assert codes.tolist() == [expected.setdefault(word, len(expected)) for word in words]
    assert vocabulary.words == list(expected)
