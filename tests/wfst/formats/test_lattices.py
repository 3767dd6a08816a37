import json
import logging
import math
import pickle
import re

import pytest

import wfst
from tests.support.lattice_files import (
    KALDI_COMPACT,
    KALDI_PLAIN,
    SLF_LINKS,
    SLF_POSTERIORS,
    WORDS,
    kaldi_binary,
)
from wfst import FormatError, Fst
from wfst.formats import source
from wfst.formats.lattice_settings import LatticeSettings
from wfst.formats.lattices import lattices_in, resolve

pytestmark = pytest.mark.filterwarnings("error")


def strings(fst):
    assert fst.is_acceptor
    assert fst.semiring == wfst.LOG
    return {" ".join(map(str, p.output)): math.exp(-p.weight) for p in wfst.paths(fst)}


def odds(cost):
    """The distribution in which "b c" costs this much more than "a c"."""
    return pytest.approx({"a c": 1 / (1 + math.exp(-cost)), "b c": 1 / (1 + math.exp(cost))})


@pytest.mark.parametrize(
    "content",
    [
        f"key \n{KALDI_COMPACT}\n",
        f"key=1\n{KALDI_PLAIN}".replace("\n", "\r\n"),
        f"17\n{KALDI_COMPACT}",
        "key\n0 1 a 1,30000,\n0 1 b 0.5,30020,\n1 2 <eps>\n2 3 c 2,10,\n3\n1 Infinity,Infinity,",
        kaldi_binary("key", compact=True),
        kaldi_binary("17", compact=False),
        SLF_LINKS,
        SLF_LINKS.replace(" S=", " START=").replace("W=", "WORD=").replace(" a=", " acoustic="),
        SLF_LINKS.replace("W=b", 'i=1,2 W="\\142"').replace("\n", " # note\r\n"),
    ],
)
def test_every_format_gives_the_same_distribution(saved, content):
    path = saved(content)
    assert strings(wfst.read_lattice(path, words=WORDS)) == odds(0.1 * 20 - 0.5)
    assert strings(wfst.read(path, symbols=WORDS)) == odds(0.1 * 20 - 0.5)
    assert strings(wfst.read_lattice(path, words=WORDS, acoustic_scale=0, lm_scale=4)) == odds(-2)
    raw = wfst.read_lattice(path, words=WORDS, posteriors=False, word_penalty=100)
    assert raw.weight(["a", "c"]) == pytest.approx(3 + 3001 + 200)


@pytest.mark.parametrize("name", ["l.txt", "l.fst", "l.wfst", "l.far"])
def test_machine_files_are_lattices_of_their_outputs(tmp_path, name):
    arcs = [(0, 1, "x", "a", 3000), (0, 1, "y", "b", 3001), (1, 2, "z", "<sil>"), (2, 3, "z", "c")]
    fst = Fst.from_arcs(arcs, finals=[3], semiring=wfst.TROPICAL)
    wfst.write_archive({"l": fst}, tmp_path / name) if "far" in name else wfst.write(
        fst, tmp_path / name
    )
    [(key, lattice)] = wfst.read_lattices(tmp_path / name)
    assert (key, strings(lattice)) == ("l", odds(1))
    with pytest.warns(UserWarning, match="no effect"):
        wfst.read_lattice(tmp_path / name, acoustic_scale=0.1)


@pytest.mark.parametrize("block", [1, 7, 40, 1 << 19])
def test_text_archives_with_empty_lattices_and_repeated_keys(saved, monkeypatch, block):
    monkeypatch.setattr(source, "BLOCK_BYTES", block)
    path = saved(f"k \n\nk \n{KALDI_COMPACT}\n\n7 \n{KALDI_PLAIN}\nsilent\n0\n\nlast \n\n")
    with pytest.warns(UserWarning, match="lattice (k|last) has no complete path"):
        found = [(key, strings(fst)) for key, fst in wfst.read_lattices(path, words=WORDS)]
    assert found == [
        ("k", {}),
        ("k", odds(1.5)),
        ("7", odds(1.5)),
        ("silent", {"": 1}),
        ("last", {}),
    ]


def test_link_posteriors_are_not_transition_probabilities(saved):
    path = saved(SLF_POSTERIORS)
    assert strings(wfst.read_lattice(path)) == odds(math.log(3))
    assert strings(wfst.read_lattice(path, weights="scores")) == odds(40 / 20)
    assert strings(wfst.read_lattice(path, acoustic_scale=0.1)) == odds(4)
    assert "!SENT_START a c" in strings(wfst.read_lattice(path, fillers=[]))


def test_posteriors_that_are_all_one(saved):
    with pytest.warns(UserWarning, match="every link has p=1"):
        fst = wfst.read_lattice(saved(re.sub(r"p=\S+", "p=1", SLF_POSTERIORS)))
    assert strings(fst) == odds(2)
    only_path = saved('N=2 L=1\nI=0 W="new york"\nI=1 W=\'em\nJ=0 S=0 E=1 p=1\n')
    assert wfst.read_lattice(only_path).weight(["new york", "'em"]) == 0


def test_header_values(saved):
    def read(header, **settings):
        return wfst.read_lattice(saved(f"{header}\n{SLF_LINKS}"), **settings)

    assert strings(read("lmscale=5")) == odds(20 / 5 - 0.5)
    assert strings(read("lmscale=1")) == odds(1.5)
    assert strings(read("acscale=0.5 lmscale=2 base=10")) == odds(4.5 * math.log(10))
    raw = read("lmscale=10 wdpenalty=-20", posteriors=False)
    assert raw.weight(["a", "c"]) == pytest.approx(3004 + 2 * 2)
    plain = saved("base=0\nN=2 L=2\nI=0\nI=1 W=a\nJ=0 S=0 E=1 l=0.6\nJ=1 S=0 E=1 W=b l=0.2")
    assert strings(wfst.read_lattice(plain)) == pytest.approx({"a": 0.75, "b": 0.25})


def test_pruning_renormalises_and_keeps_the_best_path(saved):
    path = saved(SLF_POSTERIORS)
    assert strings(wfst.read_lattice(path, prune=0.2)) == odds(math.log(3))
    for least in (0.3, 1):
        assert strings(wfst.read_lattice(path, prune=least)) == pytest.approx({"a c": 1})


def test_resolved_settings_repeat_the_choice_quietly_without_any_path(saved, caplog):
    caplog.set_level(logging.INFO, "wfst")
    words = saved("".join(f"{word} {number}\n" for word, number in WORDS.items()), "words")
    settings = resolve(LatticeSettings(words=words), [saved(f"lmscale=5\n{SLF_LINKS}")])
    assert ["acoustic_scale=0.2" in message for message in caplog.messages] == [True]
    words.unlink()
    again = LatticeSettings.from_json(json.loads(json.dumps(settings.to_json())))
    assert again == settings == pickle.loads(pickle.dumps(settings))
    path = saved(kaldi_binary("u", compact=True))
    assert [strings(fst) for _, fst in lattices_in(path, again)] == [odds(3.5)]
    assert strings(wfst.read_lattice(path, **settings.to_json())) == odds(3.5)
    assert len(caplog.messages) == 1
    assert resolve(LatticeSettings(), [saved(SLF_POSTERIORS)]).weights == "p"
    with pytest.raises(ValueError, match="inline"):
        LatticeSettings.from_json({"words": str(words)})


@pytest.mark.parametrize(
    "settings",
    [
        {"fillers": "sil"},
        {"prune": 2},
        {"acoustic_scale": math.nan},
        {"lm_scale": "1"},
        {"weights": "x"},
        {"posteriors": "no"},
        {"acustic_scale": 1},
    ],
)
def test_bad_settings_are_named(settings):
    with pytest.raises((ValueError, TypeError), match=next(iter(settings))):
        wfst.read_lattices("unread", **settings)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (SLF_LINKS.replace("N=4", "N=1000000000"), "line 3: .*claims 1,000,000,000 nodes"),
        (SLF_LINKS[: SLF_LINKS.index("J=3")], "line 3: .*cut short"),
        (SLF_LINKS.replace("E=3", "E=4"), "line 11: .*below N=4"),
        (SLF_LINKS.replace("E=3", ""), "line 11: .*no E="),
        (SLF_LINKS.replace("a=-10", "a=-1,0"), "line 11: .*a score"),
        (SLF_LINKS.replace("W=c", "W=c d"), "line 11: .*name=value"),
        (SLF_LINKS.replace("I=3", "I=2"), "node 2"),
        (SLF_LINKS.replace("S=2", "S=1"), "2 nodes could be the end"),
        (SLF_LINKS * 2, "line 14: .*one lattice"),
        (f"SUBLAT=x\n{SLF_LINKS}.\n", "sub-lattices"),
        (f"key\n{KALDI_COMPACT}next\n{KALDI_COMPACT}", "line 7: .*blank line"),
        (f"key\n{KALDI_COMPACT}\na key\n{KALDI_COMPACT}", "line 8: .*without spaces"),
        (f"key\n{KALDI_COMPACT[:-2]}", "cut short"),
        ("key\n0 1 9 1,2,\n1\n", "label 9 is not in"),
        ("# getcwd: x\nFrames 9\n", "write_htk"),
    ],
)
def test_damage_is_named(saved, content, message):
    with pytest.raises(FormatError, match=f"input.*{message}"):
        list(wfst.read_lattices(saved(content), words=WORDS))


ONE_OR_TWO_WORDS = "N=3 L=3\nJ=0 S=0 E=2 W=a\nJ=1 S=0 E=1 W=b\nJ=2 S=1 E=2 W=c\n"


@pytest.mark.parametrize(
    ("settings", "penalty"),
    [
        ({"acoustic_scale": 1, "lm_scale": 10}, 10),
        ({"acoustic_scale": 1, "lm_scale": 15}, 10),
        ({"acoustic_scale": 0.1, "lm_scale": 1}, 1),
        ({"acoustic_scale": 1, "word_penalty": 3}, 3),
        ({}, 1),
    ],
)
def test_the_header_penalty_keeps_its_size_beside_acoustics(saved, settings, penalty):
    """HTK scores a link as acscale × a + lmscale × l + wdpenalty."""
    path = saved(f"wdpenalty=-10 lmscale=10\n{ONE_OR_TWO_WORDS}")
    for chosen in (settings, resolve(LatticeSettings(**settings), [path]).to_json()):
        found = strings(wfst.read_lattice(path, **chosen))
        assert found["a"] == pytest.approx(1 / (1 + math.exp(-penalty)), abs=1e-9)


def test_a_language_model_that_the_header_turns_off(saved):
    path = saved(f"lmscale=0.0\n{SLF_LINKS}")
    assert strings(wfst.read_lattice(path, acoustic_scale=0.1)) == odds(2)
    assert strings(wfst.read_lattice(path)) == odds(1)
    assert strings(wfst.read_lattice(path, acoustic_scale=0.1, lm_scale=1)) == odds(1.5)


@pytest.mark.parametrize(
    ("field", "words"),
    [
        ("'yes'", ("yes",)),
        ("'new york'", ("new york",)),
        ("'it\\'s so'", ("it's so",)),
        ('"[SILENCE]"', ()),
        ("'em", ("'em",)),
        ("'em d='x y'", ("'em",)),
        ("''", ("''",)),
    ],
)
def test_quoted_words(saved, field, words):
    assert wfst.read_lattice(saved(f"N=2 L=1\nJ=0 S=0 E=1 W={field} a=-1\n")).symbols == words


@pytest.mark.parametrize("name", ["data\\test\\001.mfc", "my files/take  2.mfc"])
@pytest.mark.parametrize("form", ["UTTERANCE={}\n", 'UTTERANCE="{}"\n', "U={} lmname=a b\n"])
def test_an_utterance_is_kept_as_written(saved, name, form):
    [(key, _)] = wfst.read_lattices(saved(form.format(name) + ONE_OR_TWO_WORDS))
    assert key == name


def test_node_lines_may_be_left_out_if_links_have_the_words(saved):
    bare = re.sub(r"I=\d\n", "", SLF_LINKS)
    assert strings(wfst.read_lattice(saved(bare))) == odds(1.5)
    for damaged in (re.sub(r" W=\S+", "", bare), bare.replace("N=4", "N=1000000000")):
        with pytest.raises(FormatError, match="line 3: the header claims"):
            wfst.read_lattice(saved(damaged))
