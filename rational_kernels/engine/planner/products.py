"""Whether each term of a kernel does better with a table of windows or with its features."""

import math
from typing import NamedTuple

from ...inputs.collection import Inputs
from ...runtime import prices
from ...runtime.run import Run
from ..engine import Engine
from ..features.costs import Cost, features_per_symbol
from ..windows import tables
from ..windows.circuit import Words
from .routes import choose


class ProductPrice(NamedTuple):
    """For one term, of the products Kα that are asked for together."""

    set_up: float  # seconds, with those of the norms
    each: float
    nbytes: float
    words: Words | None  # of the table, if that is the way


def product_price(
    engine: Engine, x: Inputs, walk: Cost | None, columns: int, run: Run
) -> ProductPrice:
    """The quicker way that fits the budget. If there is none, `each` is infinite."""
    job, ways = engine.job(x), [ProductPrice(0, math.inf, 0, None)]
    if walk is not None:
        weights = (16 * columns + 2 * prices.FEATURE_BYTES) * walk.features
        each = 2 * walk.gram_seconds(0) + prices.WEIGHT * (walk.nonzeros / 5 + walk.features) * (
            columns + 4
        )
        ways.append(ProductPrice(0, each, weights + min(walk.room, run.room()), None))
    if job.windows and (words := _words(engine, x, run)):
        form, windows = job.windows.form, job.windows.x
        kept = windows.total / (1 + windows.has_twins)
        each = tables.product_seconds(form, words.size) + 2 * prices.CELL_ACCESS * kept
        set_up = prices.TABLE_SET_UP + 2 * prices.LISTING * windows.total
        # Like the encoding, the 4 bytes for each window come on top of the budget.
        ways.append(ProductPrice(set_up, each * columns, tables.table_bytes(words.size), words))
    best = min(ways, key=lambda way: (way.each == math.inf, way.nbytes > run.memory, way.each))
    if best.each == math.inf:
        return best
    return best._replace(set_up=best.set_up + choose(job, run, diagonal=True).seconds)


def keeps_table(engine: Engine, x: Inputs, problems: int, run: Run) -> bool:
    """Whether a model should hold this term as a table: if it has many features, or none."""
    job = engine.job(x)
    each = features_per_symbol(job.formula.transducer, job.x) if job.formula.squared else math.inf
    if each < prices.CELL_FEATURES:
        return False
    if (words := _words(engine, x, run)) is None or job.windows is None:
        return False
    form = job.windows.form
    cells = max(words.size, float(len(form.letters)) ** form.length)  # new inputs may hold any
    fits = tables.table_bytes(cells) + 24 * cells * (problems - 1) <= run.memory
    return fits and can_keep_table(engine, x)


def can_keep_table(engine: Engine, x: Inputs) -> bool:
    """A U whose skips are spelt out would have no way to score an input with other symbols."""
    job = engine.job(x)
    if not (job.windows and job.windows.can_list and (shape := job.formula.shape(()))):
        return False
    return job.formula.squared or not shape.is_folded


def _words(engine: Engine, x: Inputs, run: Run) -> Words | None:
    windows = engine.job(x).windows if run.route in ("auto", "features") else None
    return None if windows is None else windows.words(run)
