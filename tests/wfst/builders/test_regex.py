import itertools
import random
import re
import warnings
from collections import Counter, defaultdict

import pytest

import wfst
from wfst import ANY, EPSILON, SAME, Fst


def path_counter(acceptor):
    """Counts the accepting paths of a string by following arcs, without composing."""
    arcs = defaultdict(list)
    for arc in acceptor.arcs():
        arcs[arc.source, arc.input].append(arc.target)

    def count(text):
        paths = Counter([acceptor.start])
        for character in text:
            before, paths = paths, Counter()
            for state, number in before.items():
                for target in arcs[state, character] + arcs[state, SAME]:
                    paths[target] += number
        return sum(number for state, number in paths.items() if state in acceptor.finals)

    return count


def strings(alphabet, longest):
    return ["".join(s) for n in range(longest + 1) for s in itertools.product(alphabet, repeat=n)]


def assert_matches_like_re(pattern, texts, **options):
    count = path_counter(wfst.regex(pattern, **options))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", FutureWarning)  # about "[[" and "--" in classes
        compiled = re.compile(pattern, re.ASCII | re.DOTALL)
    for text in texts:
        assert count(text) == bool(compiled.fullmatch(text)), (pattern, text)


def random_pattern(rng, depth=2):
    def piece():
        atom = rng.choice(["a", "b", ".", "[ab]"])
        if depth and rng.random() < 0.35:
            atom = f"({random_pattern(rng, depth - 1)})"
        return atom + rng.choice(["", "", "", "", "*", "+", "?", "{2}", "{,2}", "{1,3}", "{2,}"])

    options = range(rng.choice([1, 1, 2]))
    return "|".join("".join(piece() for _ in range(rng.randint(0, 3))) for _ in options)


def test_random_patterns_agree_with_re():
    rng, texts, with_wildcards = random.Random(0), strings("abz", 4), 0
    for _ in range(300):
        pattern = random_pattern(rng)
        assert_matches_like_re(pattern, texts, alphabet="abz")
        try:
            assert_matches_like_re(pattern, texts)
            with_wildcards += "." in pattern
        except ValueError as error:
            assert "pass alphabet=" in str(error) or isinstance(error, wfst.SizeLimitError)
    assert with_wildcards > 80


@pytest.mark.parametrize("pattern", ["ab*a", "a(b|b)*a", "ab*b*a", "a(b*)*a|aba"])
def test_each_occurrence_counts_once(pattern):
    skip = Fst.from_arcs([(0, 0, ANY, EPSILON)], start=0, finals={0: 1.0})
    counter = skip + wfst.regex(pattern) + skip
    assert wfst.total_weight(Fst.from_string("bbabaabba") @ counter) == pytest.approx(3)


@pytest.mark.parametrize(
    "pattern", ["a.*b", ".|a", ".*.*", ".*a|ba", "a.{1,3}b", "(a|ab)b?.", ".*a.{3}", "a.|b.|.."]
)
def test_wildcards_need_no_alphabet_when_one_path_is_possible(pattern):
    assert_matches_like_re(pattern, strings("ab\n", 5))
    assert wfst.regex(pattern).has_wildcards


@pytest.mark.parametrize("pattern", ["a.|.b", ".*a.*", "[^a]", r"\D"])
def test_other_patterns_ask_for_an_alphabet(pattern):
    with pytest.raises(ValueError, match="pass alphabet="):
        wfst.regex(pattern)
    assert_matches_like_re(pattern, strings("ab1", 4), alphabet="ab1")


@pytest.mark.parametrize(
    "pattern",
    [
        *["", "a|", "()", "(?:a)+?", "a{", "a{}", "a{,}", "a{0}", "{a}", "]", "é\0"],
        *["[]a]", "[a-]", "[-a]", r"[\]-a]", r"[\d.]", r"\w\s", r"\.\\", r"\x61\u00e9", r"\n"],
    ],
)
def test_corners_of_the_syntax(pattern):
    assert_matches_like_re(pattern, [*strings("a{}]-_.\\é\0\n1", 2), "a{}", "{a}"])


@pytest.mark.parametrize(
    ("pattern", "position", "problem"),
    [
        ("ab(c", 2, "never closed"),
        ("ab)", 2, "closes no group"),
        ("a[bc", 1, "never closed"),
        ("a**", 2, "nothing to repeat"),
        ("a{3,2}", 1, "larger count first"),
        ("a[c-a]", 2, "not a range"),
        ("ab$", 2, "anchors"),
        (r"(a)\1", 3, "not supported"),
        ("a(?=b)", 1, "groups are supported"),
        ("ab\\", 2, "not supported"),
        (r"a\xg1", 1, "hexadecimal"),
        ("abx", 2, "not in the alphabet"),
        ("a[x-z]", 1, "nothing in the alphabet"),
    ],
)
def test_errors_give_the_position(pattern, position, problem):
    with pytest.raises(ValueError, match=f"position {position}: .*{problem}"):
        wfst.regex(pattern, alphabet="abc")


@pytest.mark.parametrize(
    "pattern",
    [
        pytest.param("a" * 100_001, id="long"),
        pytest.param("(" * 51 + ")" * 51, id="deep"),
        pytest.param("a{" + "9" * 5000 + "}", id="count"),
        "((){9999}){9999}",
        r"[\x00-\U0010ffff]",
        "[ab]*a[ab]{30}",
    ],
)
def test_size_limits(pattern):
    with pytest.raises(wfst.SizeLimitError):
        wfst.regex(pattern)


def test_deepest_nesting_allowed():
    assert_matches_like_re("(b|" * 50 + "a" + ")+" * 50, ["", "a", "b"])


def test_weights_are_the_semirings_one():
    assert wfst.regex("a.+", semiring=wfst.TROPICAL).weight("abc") == 0.0


def test_mutated_patterns_agree_with_re_or_are_refused():
    rng, texts, accepted = random.Random(1), strings("ab-{", 3), 0
    for _ in range(1500):
        characters = list(rng.choice([random_pattern(rng, 1), r"[^a-b]\d{1,2}(?:\x61|[]-])"]))
        for _ in range(rng.randint(1, 3)):
            at = rng.randint(0, len(characters))
            characters[at : at + rng.randint(0, 1)] = rng.choice([*"()[]{}|*+?.\\^$-,:12dé\0", ""])
        try:
            assert_matches_like_re("".join(characters), texts, alphabet="ab-{}],:12dé\0")
            accepted += 1
        except ValueError as error:
            assert re.fullmatch(r"regular expression .*position \d+: .+", str(error))
    assert accepted > 200
