"""One small lattice in each file format: "a c" or "b c", with silence before the c."""

import struct

WORDS = {"<eps>": 0, "a": 1, "b": 2, "c": 3, "!SIL": 4}
# source, target, word, graph cost, acoustic cost
ARCS = [(0, 1, 1, 1.0, 30000.0), (0, 1, 2, 0.5, 30020.0), (1, 2, 4, 0.0, 0.0), (2, 3, 3, 2.0, 10.0)]

KALDI_COMPACT = "0\t1\t1\t1,30000,7_7_8\n0\t1\t2\t0.5,30020,\n1\t2\t4\n2\t3\t3\t2,10,9\n3\n"
KALDI_PLAIN = "0\t1\t7\t1\t1,30000\n0\t1\t8\t2\t0.5,30020\n1\t2\t5\t4\n2\t3\t9\t3\t2,10\n3\t0,0\n"

SLF_LINKS = """VERSION=1.0
UTTERANCE="first one"
N=4 L=4
I=0
I=1
I=2
I=3
J=0 S=0 E=1 W=a l=-1 a=-30000
J=1 S=0 E=1 W=b l=-0.5 a=-30020
J=2 S=1 E=2 W=!SIL
J=3 S=2 E=3 W=c l=-2 a=-10
"""

# As PocketSphinx writes: words on nodes, numbered backwards, with a dead link.
SLF_POSTERIORS = """# Header
VERSION=1.0
start=5
end=0
N=6\tL=7
I=0\tt=0.9\tW=c\tv=1
I=1\tt=0.6\tW=!NULL\tv=1
I=2\tt=0.5\tW=!SENT_START\tv=1
I=3\tt=0.1\tW=b\tv=2
I=4\tt=0.1\tW=a\tv=1
I=5\tt=0.0\tW=!SENT_START\tv=1
J=0\tS=1\tE=0\ta=-5\tp=1.0001
J=1\tS=2\tE=1\ta=-43440.2\tp=0
J=2\tS=3\tE=1\ta=-60\tp=0.25
J=3\tS=4\tE=2\ta=-7\tp=0
J=4\tS=4\tE=1\ta=-20\tp=0.75
J=5\tS=5\tE=3\ta=-9\tp=0.25
J=6\tS=5\tE=4\ta=-9\tp=0.75
"""


def kaldi_binary(key, *, compact):
    def string(text):
        return struct.pack("<i", len(text)) + text

    def weight(graph, acoustic, ids):
        alignment = struct.pack(f"<{1 + ids}i", ids, *range(ids)) if compact else b""
        return struct.pack("<ff", graph, acoustic) + alignment

    data = key.encode() + b" " + struct.pack("<i", 2125659606) + string(b"vector")
    data += string(b"compactlattice44" if compact else b"lattice4")
    data += struct.pack("<iiQqqq", 2, 0, 3, 0, 4, 0)
    for state in range(4):
        arcs, final = [a for a in ARCS if a[0] == state], 0 if state == 3 else float("inf")
        data += weight(final, final, 0) + struct.pack("<q", len(arcs))
        for _, target, word, *costs in arcs:
            data += struct.pack("<ii", word if compact else 9, word) + weight(*costs, word)
            data += struct.pack("<i", target)
    return data
