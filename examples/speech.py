"""Classify from whole lattices and from one-best transcripts: python examples/speech.py [FOLDER]

FOLDER holds train.tsv and test.tsv, with the columns label, lattice (a path) and one_best. The
default is a handful of invented lattices, which show the mechanics and measure nothing.
"""

import sys
from pathlib import Path

import rational_kernels as rk
import wfst

folder = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent / "lattices"


def read(column):
    return [
        rk.read_dataset(folder / f"{part}.tsv", input_column=column) for part in ("train", "test")
    ]


lattices = read("lattice")
for name, (train, test), rescale in [
    ("one-best transcripts", read("one_best"), None),
    ("lattices, expected counts", lattices, None),
    ("lattices, their square roots", lattices, "sqrt"),
]:
    model = rk.SequenceClassifier(rk.NGram((1, 2), tokens="whitespace", rescale=rescale))
    accuracy = model.fit(train.inputs, train.labels).score(test.inputs, test.labels)
    print(f"{name:30} accuracy {accuracy:.3f}")

lattice = max((x for x in lattices[1].inputs if x.num_arcs <= 15), key=lambda x: x.num_arcs)
picture = Path("output/lattice.svg")
picture.parent.mkdir(exist_ok=True)
lattice.draw(picture, arc_values=wfst.arc_posteriors(lattice), title="Arc posteriors")
print(f"Drew {picture}")
