"""How well values rank cases, and how well probabilities match what happened."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from plausibly.arrays import Array, Mask

#: The least probability that log loss reckons with, so that one certain mistake does not make it infinite.
LEAST_PROBABILITY = 1e-15


def gain_curve(values: Array, across: NDArray[Any], up: NDArray[Any]) -> tuple[Array, Array]:
    """The running shares of two amounts, as cases are taken from the highest value down. Ties go together.

    Negatives and positives give the ROC curve; area and sites give a success curve. Neither may total 0.
    """
    places = np.unique(-values, return_inverse=True)[1]
    x, y = (np.r_[0, np.bincount(places, amount).cumsum()] for amount in (across, up))
    return x / x[-1], y / y[-1]


def auc(values: Array, negatives: NDArray[Any], positives: NDArray[Any]) -> float | None:
    """The chance that a positive outranks a negative, with half for a tie. Both are masks, or counts."""
    if not (negatives.any() and positives.any()):
        return None
    x, y = gain_curve(values, negatives, positives)
    return float(np.trapezoid(y, x))


def surprise(probability: Array) -> Array:
    """The log loss of each case, from the probability that its true class was given."""
    return 0.0 - np.log(np.maximum(probability, LEAST_PROBABILITY))


class Band(NamedTuple):
    """The cases whose probability lay from `low` to `high`: its mean, and how often the event came about."""

    low: float
    high: float
    cases: int
    predicted: float
    observed: float


def calibration(probability: Array, happened: Mask, bands: int = 10) -> list[Band]:
    """The bands of equal width that hold any cases."""
    band = np.minimum((probability * bands).astype(np.intp), bands - 1)
    cases, predicted, observed = (np.bincount(band, amount).tolist() for amount in (None, probability, happened))
    return [Band(i / bands, (i + 1) / bands, n, predicted[i] / n, observed[i] / n) for i, n in enumerate(cases) if n]
