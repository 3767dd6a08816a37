"""Error against rejection rate: what is gained by declining the least confident predictions."""

from collections.abc import Sequence

import numpy as np

from .outcome import Outcome

RATES = (0.0, 0.05, 0.1, 0.2, 0.3, 0.5)


def rejection_curve(outcome: Outcome, rates: Sequence[float] = RATES) -> list[dict[str, float]]:
    """For each rate below 1, a threshold, the share that scores below it and the rest's error.

    Tied scores are kept or rejected together, so fewer may be rejected than the rate asks for.
    """
    confidence, wrong = outcome.confidence, outcome.predicted != outcome.truth
    places = [int(rate * len(confidence)) for rate in rates]
    return [
        {
            "rejected": float(np.mean(confidence < threshold)),
            "error": float(np.mean(wrong[confidence >= threshold])),
            "threshold": float(threshold),
        }
        for threshold in np.unique(np.sort(confidence)[places])
    ]
