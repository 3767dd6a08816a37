import csv
import io
import sys
from html.parser import HTMLParser

import pytest
from rich.console import Console

import rational_kernels as rk
from rational_kernels.explanation.files import write_table
from tests.support.explanations import strings, trained
from wfst import EPSILON, Fst

AWKWARD = '<script>alert("&")</script> [red]$x^$ \x1b[2J\x9b\u202e\r\n'
ESCAPED = '<script>alert("&")</script> [red]$x^$ \\x1b[2J\\x9b\\u202e\\r\\n'


@pytest.fixture(scope="module")
def awkward():
    model = rk.SequenceClassifier(rk.NGram(1, tokens="whitespace"))
    return rk.explain(model.fit([AWKWARD, "plain"], [AWKWARD, "plain"]), [AWKWARD])


class Parsed(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.attributes, self.text = set(), set(), ""
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes |= {name for name, _ in attributes}

    def handle_data(self, data):
        self.text += data


def test_a_page_keeps_text_as_text_and_loads_nothing(awkward, tmp_path):
    rk.write_explanations(awkward, tmp_path / "page.html", ids=[AWKWARD])
    page = Parsed((tmp_path / "page.html").read_text("utf-8"))
    assert "script" not in page.tags
    assert not page.attributes & {"src", "href"}
    assert page.text.count(ESCAPED) == 3  # the id, the class and the input
    assert ESCAPED in Parsed(awkward[0]._repr_html_()).text


def test_text_cannot_drive_a_terminal(awkward, monkeypatch, capsys):
    assert str(awkward[0]).splitlines()[1] == ESCAPED
    assert (str(awkward[0]).replace("\n", "") + repr(awkward[0])).isprintable()
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    write_table(None, ["id"], [[AWKWARD]], "tsv")
    assert capsys.readouterr().out.replace("\n", "").isprintable()


def test_colours_follow_the_signs_and_words_say_the_same():
    model = trained(rk.NGram(1, tokens="words"), ["bad", "good good fine"], solver="gram")
    (explanation,) = rk.explain(model, ["so good, bad"])
    text = explanation.__rich__()
    shades = {text.plain[s.start : s.end]: s.style.bgcolor.triplet for s in text.spans}
    assert {word: shade.red > shade.blue for word, shade in shades.items()} == {
        "good": True,
        "bad": False,
    }
    assert text.plain.endswith('strongest: "bad" at 4 (-0.500), "good" at 2 (+0.447)')
    console = Console(file=io.StringIO(), force_terminal=True, color_system="truecolor")
    console.print(explanation)
    assert "48;2;" in console.file.getvalue()


def test_a_table_adds_up_and_says_where_each_position_is(tmp_path):
    lattice = Fst.from_arcs([(1, 0, "b", "b", 0.4), (2, 1, EPSILON, EPSILON)], start=2, finals=[0])
    model = trained(rk.NGram(1, tokens="whitespace"), ["a", "b"])
    explanations = rk.explain(model, ["a  b b", ["b"], lattice])
    rk.write_explanations(explanations, tmp_path / "rows.tsv", ids="xyz")
    rows = list(csv.DictReader((tmp_path / "rows.tsv").read_text().splitlines(), delimiter="\t"))
    sums = [sum(float(r["contribution"]) for r in rows if r["id"] == name) for name in "xyz"]
    assert sums == pytest.approx([e.score for e in explanations])
    places = [r["symbol"] + r["start"] + r["end"] for r in rows if r["part"] == "position"]
    assert places == ["a01", "b34", "b56", "b01", "b10", "ε21"]
    assert str(explanations[2]).splitlines()[1] == "1→0:b (1 of 2 arcs are too weak to show)"


def test_each_base_is_a_letter_as_tall_as_its_contribution():
    figure = pytest.importorskip("matplotlib.figure").Figure()
    model = trained(rk.NGram(2), strings(0, 10, "ACGT", 20))
    (explanation,) = rk.explain(model, ["ACGTTGCAAG"])
    (letters,) = explanation.plot(ax=figure.subplots()).collections
    boxes = [path.get_extents() for path in letters.get_paths()]
    assert [box.y0 + box.y1 for box in boxes] == pytest.approx(explanation.contributions)
    assert [(box.x0 + box.x1) / 2 for box in boxes] == pytest.approx(range(1, 11))


def test_pictures_of_any_input(awkward, tmp_path):
    pytest.importorskip("matplotlib")
    others = rk.explain(trained(rk.NGram(1), ["A", "C"]), ["", "AC" * 400])
    rk.write_explanations([*awkward, *others], tmp_path / "all.png")
    assert (tmp_path / "all.png").read_bytes().startswith(b"\x89PNG")
    with pytest.raises(ValueError, match="1 to 20 inputs"):
        rk.write_explanations(awkward * 21, tmp_path / "many.png")


def test_mistakes_write_nothing(awkward, tmp_path):
    with pytest.raises(ValueError, match=r"cannot tell a format .*\.html"):
        rk.write_explanations(awkward, tmp_path / "page.doc")
    with pytest.raises(ValueError, match="2 ids for 1 explanations"):
        rk.write_explanations(awkward, tmp_path / "page.html", ids="ab")
    with pytest.raises(TypeError, match="expected the list"):
        rk.write_explanations(awkward[0], tmp_path / "page.html")
    assert not list(tmp_path.iterdir())
