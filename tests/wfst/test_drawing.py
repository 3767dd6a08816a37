from fractions import Fraction
from operator import add, mul
from xml.etree import ElementTree

import pytest

import wfst
from tests.support import needs
from wfst import ANY, EPSILON, SAME, Fst, Mark

WEIGHTED = Fst.from_arcs([(1, 0, "a", "b", 0.5), (0, 0, ANY, EPSILON, 2)], start=1, finals={0: 0.1})


@pytest.fixture
def rendered(tmp_path):
    """The lines of text that Graphviz puts in the picture."""
    needs.program("dot")

    def texts(fst, **options):
        fst.draw(tmp_path / "picture.svg", **options)
        elements = ElementTree.parse(tmp_path / "picture.svg").iterfind(".//{*}text")
        return [element.text.replace("\xa0", " ") for element in elements]

    return texts


def acceptor_of(labels):
    return Fst.from_arcs([(0, 1, label, label) for label in labels], start=0, finals={1: 1.0})


def test_textbook_conventions(rendered):
    assert sorted(rendered(WEIGHTED)) == ["0/0.1", "1", "ANY:ε/2", "a:b/0.5"]
    source = WEIGHTED.to_dot()
    assert "rankdir=LR" in source
    assert '0 [label="0/0.1" shape=doublecircle]' in source
    assert "1 [label=1 penwidth=2.5]" in source


@pytest.mark.parametrize(
    "text",
    [
        '"',
        "\\",
        '\\"',
        "\\\\",
        "<b>",
        "&amp;",
        "&#65;",
        "\\N",
        "\\n",
        "a  b",
        "é😀",
        "node",
        "<eps>",
    ],
)
def test_labels_and_titles_are_rendered_as_typed(rendered, text):
    assert sorted(rendered(acceptor_of([text]), title=text)) == sorted([text, text, "0", "1"])


def test_no_two_labels_look_alike(rendered):
    looks = {
        EPSILON: "ε",
        "ε": "“ε”",
        "ϵ": "“ϵ”",
        "“ε”": "““ε””",
        SAME: "SAME",
        "SAME": "“SAME”",
        "ANY": "“ANY”",
        Mark("gap"): "⟨gap⟩",
        "⟨gap⟩": "“⟨gap⟩”",
        "a:b": "“a:b”",
        "a/1": "“a/1”",
        " ": "“ ”",
        "a ": "“a ”",
        "\0": "“⟨U+0000⟩”",
        "⟨U+0000⟩": "“⟨U+27E8⟩U+0000⟩”",
        "a\n": "a⟨U+000A⟩",
        "\ud800": "“⟨U+D800⟩”",
        "\u0301": "“⟨U+0301⟩”",
    }
    assert rendered(acceptor_of(looks)) == ["0", "1", *looks.values()]


def test_a_very_long_label_says_how_much_is_left_out(rendered):
    assert "x" * 500 + "⟨99,500 more⟩" in rendered(acceptor_of(["x" * 100_000]))


def test_object_weights(rendered):
    exact = wfst.Semiring("exact", zero=Fraction(0), one=Fraction(1), plus=add, times=mul)
    arcs = [(0, 1, "a", "a", Fraction(1, 3))]
    assert "a/1/3" in rendered(Fst.from_arcs(arcs, start=0, finals={1: exact.one}, semiring=exact))


def test_arc_values_replace_weights(rendered):
    assert sorted(rendered(WEIGHTED, arc_values=[0.25, 1 / 3])) == [
        *["0", "1", "ANY:ε/0.25", "a:b/0.3333"]
    ]
    with pytest.raises(ValueError, match="each of 2 arcs"):
        WEIGHTED.to_dot(arc_values=[1.0])


def test_composed_states_as_pairs(rendered):
    pairs = wfst.compose(Fst.from_string("aa"), wfst.regex("a*"), keep_pairs=True)
    assert {"(0,0)", "(1,0)", "(2,0)"} <= set(rendered(pairs))


def test_a_large_machine_offers_a_part(rendered):
    chain = Fst.from_string("ab" * 5000)
    with pytest.raises(wfst.SizeLimitError, match=r"10,000 arcs is too large.*max_arcs="):
        chain.to_dot()
    part = ["(3 of 10,001 states, 2 of 10,000 arcs)", "0", "1", "2", "a", "b"]
    assert sorted(rendered(chain, max_arcs=2)) == part
    assert "2 [label=2 style=dashed]" in chain.to_dot(max_arcs=2)
    assert chain.to_dot(max_arcs=10_000).count("->") == 10_000
    assert "50 of 10,000 arcs" in chain._repr_svg_()
    with pytest.raises(ValueError, match="max_arcs must be"):
        chain.to_dot(max_arcs=0)


def test_the_empty_machine(rendered):
    assert rendered(Fst.from_arcs([], start=0, finals={}).trim()) == []


@pytest.mark.parametrize(("name", "magic"), [("t.PNG", b"\x89PNG"), ("t.pdf", b"%PDF")])
def test_the_suffix_chooses_the_format(tmp_path, name, magic):
    needs.program("dot")
    WEIGHTED.draw(tmp_path / name)
    assert (tmp_path / name).read_bytes().startswith(magic)
    with pytest.raises(ValueError, match=r"one of \.svg"):
        WEIGHTED.draw(tmp_path / "t.docx")


def test_without_the_dot_program(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    WEIGHTED.draw(tmp_path / "t.dot")
    assert (tmp_path / "t.dot").read_text(encoding="utf-8") == WEIGHTED.to_dot()
    with pytest.raises(OSError, match="install graphviz"):
        WEIGHTED.draw(tmp_path / "t.svg")
    with pytest.warns(UserWarning, match="install graphviz"):
        assert WEIGHTED._repr_svg_() is None
    assert [path.name for path in tmp_path.iterdir()] == ["t.dot"]
