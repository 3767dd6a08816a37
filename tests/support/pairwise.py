"""Inputs for the pairwise route, and a way to pin which of its loops runs."""

import math
import random

from rational_kernels.engine.pairwise import costs, lanes
from tests.support.machines import random_machine

LOOPS = ["interpreted", "generated", "wide"]


def use_loop(monkeypatch, loop):
    slower = "generated" if loop == "interpreted" else "interpreted"
    monkeypatch.setattr(costs, slower, lambda *_, **__: math.inf)
    if loop == "wide":
        plain = lanes.Lanes.plain

        def doubt_everything(*arguments):
            values, doubtful = plain(*arguments)
            return values * math.nan, doubtful | True

        monkeypatch.setattr(lanes.Lanes, "plain", doubt_everything)


def random_strings(seed, count, longest, letters="abc", shortest=0):
    rng = random.Random(seed)
    return ["".join(rng.choices(letters, k=rng.randint(shortest, longest))) for _ in range(count)]


def random_lattices(seed, count):
    return [random_machine(seed * count + i, acceptor=True, alphabet="abc") for i in range(count)]
