"""Files that could be read as something that they are not."""

import io
import random

import pytest

from rational_kernels import read_dataset
from rational_kernels.datasets.output import RowWriter
from rational_kernels.datasets.reader import stream_dataset
from rational_kernels.evaluation.splits import named_split
from tests.support.data_files import read_quietly, write
from wfst import FormatError

RANDOM = random.Random(0)
PEPTIDES = ["".join(RANDOM.choices("ACDEFGHIKLMNPQRSTVWY", k=13)) for _ in range(80)]
EPITOPES, GENES, BITS = ["GILGFVFTL", "NLVPMVATV"] * 20, ["Gag", "Tat"] * 20, [0, 0, 1, 1] * 10


def table(**columns):
    rows = [columns, *zip(*columns.values(), strict=False)]
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


@pytest.mark.parametrize(
    "columns",
    [
        {"CDR3b": PEPTIDES, "peptide": EPITOPES, "binder": BITS},
        {"CDR3b": PEPTIDES, "peptide": PEPTIDES[::-1], "label": BITS},
        {"CDR3b": PEPTIDES, "antigen": EPITOPES, "label": BITS},
        {"octamer": PEPTIDES, "protein": GENES, "label": BITS},
        {"site": [p[:8] for p in PEPTIDES[:10]] * 4, "gene": GENES, "label": BITS},
        {"site": [p[:8] for p in PEPTIDES[:10]] * 4, "gene": ["GAG", "TAT"] * 20, "cut": BITS},
        {
            "user": [p[:4].lower() for p in PEPTIDES],
            "said": ["it is so", "it is not"] * 20,
            "y": BITS,
        },
    ],
    ids=lambda columns: ",".join(columns),
)
def test_two_columns_that_could_be_the_input_are_a_question(tmp_path, columns):
    path, (first, second, label) = write(tmp_path, "a.csv", table(**columns)), columns
    with pytest.raises(
        FormatError, match=f"could be column '{first}' or column '{second}'.*--input-column"
    ):
        read_dataset(path)
    assert read_quietly(path, input_column=first, label_column=label).inputs == columns[first][:40]
    (piece,) = stream_dataset(path, trained_on=second)
    assert piece.inputs == columns[second][:40]


@pytest.mark.parametrize("name", ["sequence", "octamer"])
def test_a_gene_beside_varied_sequences_is_no_rival(tmp_path, name):
    path = write(tmp_path, "a.csv", table(gene=GENES, **{name: PEPTIDES}, label=BITS))
    assert read_quietly(path).inputs == PEPTIDES[:40]


ANNOTATIONS = {
    "BED": "chr{0}\t{0}00\t{0}90\n",
    "BED or": "{0}\t1{0}00\t1{0}90\tpeak{0}\t0\t+\n",
    "BED or narrowPeak": "chr1 {0}00 {0}90 . 850 . 12.5 -1 3.1 45\n",
    "VCF": "1\t{0}00\trs{0}\tA\tG\t.\tPASS\tDP=3\n",
    "GFF": 'chr1\thavana\tgene\t{0}00\t{0}90\t.\t+\t.\tgene_id "g{0}"; note "a b c"\n',
    "CTM": "utt{0} 1 0.{0}0 0.25 hello 0.98\n",
}


@pytest.mark.parametrize("name", ["a.txt", "a.tsv", "folder/x/a.bed"])
@pytest.mark.parametrize("start", ["", "# made today\n"])
@pytest.mark.parametrize("kind", ANNOTATIONS)
def test_positions_and_times_are_refused_with_what_to_do(tmp_path, kind, start, name):
    name = name.replace("bed", kind[:3].lower())
    (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
    write(tmp_path, name, start + "".join(map(ANNOTATIONS[kind].format, range(1, 9))))
    path = tmp_path / name.partition("/")[0]
    for read in (read_dataset, lambda p: read_dataset({1: p}), lambda p: list(stream_dataset(p))):
        with pytest.raises(FormatError, match=f"is {kind}.*holds no inputs; (take|write|join)"):
            read(path)


def test_intervals_beside_their_sequences_still_load(tmp_path):
    rows = [f"chr1\t{i}00\t{i}90\t{x}\n" for i, x in enumerate(PEPTIDES)]
    assert read_quietly({1: write(tmp_path, "a.bed", "".join(rows))}).inputs == PEPTIDES


@pytest.mark.parametrize(
    "header",
    [
        "M01:1:FC:1:1:0:{0} 1:N:0:ATCAC{1}",
        "lcl|seq{0}",
        "gb|AB00{0}.1|",
        "gi|{0}",
        "chr1:{0}00-{0}90",
    ],
)
@pytest.mark.parametrize("record", [">{}\nACGT\n", "@{}\nACGT\n+\nIIII\n"])
def test_barcodes_and_database_tags_are_no_labels(tmp_path, header, record):
    headers = [header.format(i, "GT"[i % 2]) for i in range(12)]
    found = read_quietly(write(tmp_path, "a", "".join(map(record.format, headers))))
    assert (found.labels, found.ids) == (None, [h.split()[0] for h in headers])


@pytest.mark.parametrize("header", ["s{}|{}|{}", "s{} {} {}"])
def test_a_header_with_a_label_and_a_split(tmp_path, header):
    splits = ["training"] * 4 + ["testing"] * 2 + ["dev"] * 2
    text = "".join(
        f">{header.format(i, ['AMP', 'non'][i % 2], s)}\nACD\n" for i, s in enumerate(splits)
    )
    assert read_quietly(write(tmp_path, "a.fa", text)).labels == ["AMP", "non"] * 4
    found = read_quietly(tmp_path / "a.fa", split_column=3)
    assert named_split(found, "test").ids == found.subset("test").ids == ["s4", "s5"]
    assert len(named_split(found, "train")) == 4


@pytest.mark.parametrize(
    ("content", "first"),
    [
        ('"text"\t"label"\n"say \\"hi\\" now"\t"ham"\n"a b"\t"spam"\n', 'say "hi" now'),
        ('"text","label"\n"1","C:\\x \\"hi\\"","ham"\n"2","a b","spam"\n', 'C:\\x "hi"'),
        ('text,label\n"say \\""hi\\"" now",ham\na b,spam\n', 'say \\"hi\\" now'),
        ('text\tlabel\n"two\nlines"\tham\na 5" disk\tspam\n', "two\nlines"),
        ('text\tlabel\n"so" he said\tham\na 5" disk\tspam\n', '"so" he said'),
        ("'text','label'\n'it''s, \"so\"','ham'\n'a b','spam'\n", 'it\'s, "so"'),
        ("'text'\t'label'\n'it''s so'\t'ham'\n'a b'\t'spam'\n", "it's so"),
        ("text,label\n'it\\'s, so',ham\n'a b',spam\n", "it's, so"),
        ("text,label\n'so',ham\na b,spam\n", "'so'"),
    ],
)
def test_ways_of_quoting(tmp_path, content, first):
    found = read_quietly(write(tmp_path, "a.txt", content))
    assert (found.inputs[0], found.labels) == (first, ["ham", "spam"])


@pytest.mark.parametrize("units", [",nM", "(aa),(kcal/mol)", "aa,log units", "-,%"])
@pytest.mark.parametrize(
    "read",
    [
        read_dataset,
        lambda p: read_dataset(p, numeric=True),
        lambda p: list(stream_dataset(p, numeric=True)),
    ],
)
def test_a_row_of_units_is_no_record(tmp_path, units, read):
    path = write(tmp_path, "a.csv", f"sequence,affinity\n{units}\nACDE,1.5\nFGHI,2.5\nKLMN,0.5\n")
    with pytest.raises(FormatError, match=r"line 2: .*row of units"):
        read(path)


@pytest.mark.parametrize("before", [0, 50_000])
@pytest.mark.parametrize(("text", "encoding"), [("привет", "cp1251"), ("你好世界", "gbk")])
def test_other_code_pages_are_refused_or_named(tmp_path, text, encoding, before):
    content = "text,label\n" + "plain words,spam\n" * before + f"{text},ham\n"
    path = write(tmp_path, "a.csv", content.encode(encoding))
    with pytest.raises(FormatError, match=f"line {before + 2}: .*--encoding"):
        read_dataset(path)
    assert read_quietly(path, encoding=encoding).inputs[-1] == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_unicode_is_never_taken_for_a_code_page(tmp_path, encoding):
    rng = random.Random(0)
    for _ in range(150):
        top = rng.choice([0xBF, 0xFF, 0x5FF, 0x2BFF, 0x1F9FF])
        signs = [chr(rng.randint(max(0xA1, top - 0x700), top)) for _ in range(rng.randint(1, 4))]
        text = rng.choice(["{}", "charset=windows-1252 {}", "a{}b", "5 {} each"]).format(
            "".join(signs)
        )
        path = write(tmp_path, "a.txt", f"{text}\n".encode(encoding))
        assert next(stream_dataset(path, format="lines")).inputs == [text]


@pytest.mark.parametrize("format", ["tsv", "csv", "jsonl"])
def test_a_terminal_is_shown_escapes_and_a_file_is_not(format):
    for is_terminal in (True, False):
        stream = io.StringIO()
        stream.isatty = lambda answer=is_terminal: answer
        RowWriter(stream, ["id", "\x9b2J"], format).write([["\x1b]0;x\x07\u202e", 1]])
        assert bool(set(stream.getvalue()) & set("\x1b\x07\x9b\u202e")) != is_terminal


@pytest.mark.parametrize(
    "columns",
    [
        {"text": ["it is so", "it is not"] * 20, "worker": [p[:9].lower() for p in PEPTIDES]},
        {"sequence": PEPTIDES, "wildtype": PEPTIDES[:1] * 40},
        {"sequence": PEPTIDES, "kind": ["PRIMARY", "DERIVED"] * 20},
        {"sequence": [p * 5 for p in PEPTIDES], "barcode": [p[:8] for p in PEPTIDES]},
        {"text": PEPTIDES, "amount": ["(12.50)", *range(39)]},
        {"epitope": PEPTIDES, "start": range(100, 140), "count": range(200, 240)},
    ],
    ids=lambda columns: ",".join(columns),
)
def test_other_columns_leave_a_clear_input_alone(tmp_path, columns):
    path = write(tmp_path, "a.tsv", table(**columns, label=BITS).replace(",", "\t"))
    assert read_quietly(path).inputs == next(iter(columns.values()))[:40]


@pytest.mark.parametrize("label", ["", "\tx"])
def test_stray_quotation_marks_swallow_no_rows(tmp_path, label):
    texts = ['"great film', "at noon", 'screen 15"', 'a 3" nail', "last one"]
    header = "text" + "\tlabel" * bool(label) + "\n"
    path = write(tmp_path, "a.tsv", header + "".join(f"{text}{label}\n" for text in texts))
    assert read_quietly(path).inputs == texts


def test_ids_in_apostrophes_leave_ordinary_quoting_alone(tmp_path):
    path = write(tmp_path, "a.csv", 'id,text,label\n\'01\',"a, ""b""",x\n\'02\',c d,y\n')
    assert read_quietly(path).inputs == ['a, "b"', "c d"]


def test_a_label_may_hold_a_colon(tmp_path):
    labels = ["HLA-A*02:01", "O157:H7"] * 4
    path = write(tmp_path, "a.fa", "".join(f">s{i} {own}\nACD\n" for i, own in enumerate(labels)))
    assert read_quietly(path).labels == labels


def test_a_class_of_one_letter_is_not_part_of_a_spelt_sequence(tmp_path):
    letters = {f"p{i}": [p[i] for p in PEPTIDES] for i in range(10)}
    text = table(**letters, cleaved="YN" * 20)
    found = read_quietly(write(tmp_path, "a.csv", text), header=True)
    assert (found.inputs, found.labels) == ([p[:10] for p in PEPTIDES[:40]], [*"YN" * 20])
    with pytest.raises(FormatError, match="could be"):
        read_dataset(write(tmp_path, "b.csv", text.partition("\n")[2]), header=False)


@pytest.mark.parametrize(
    ("name", "row"),
    [
        ("a.bed", "I\t{0}\t9{0}\tHeterochromatin\n"),
        ("a.csv", "chr1,{0},9{0},1\n"),
        ("a.ctm", "u 1 {0} 2 hi\n"),
    ],
)
def test_less_usual_lists_of_positions(tmp_path, name, row):
    with pytest.raises(FormatError, match="holds no inputs"):
        read_dataset(write(tmp_path, name, "".join(map(row.format, range(9)))))


@pytest.mark.parametrize("text", ["hyvää päivää kaikille", "på ö å", "Foo™ ® is here"])
def test_many_accents_are_still_windows_1252(tmp_path, text):
    with pytest.warns(UserWarning, match="Windows-1252"):
        assert read_dataset(write(tmp_path, "a.txt", text.encode("cp1252"))).inputs == [text]


@pytest.mark.parametrize("start", ["", "a"])
def test_utf_16_whose_first_block_ends_inside_a_character(tmp_path, start):
    text = start + "😀" * 70_000
    assert read_quietly(write(tmp_path, "a.txt", text.encode("utf-16"))).inputs == [text]
