"""Counts of cases by level and class, and the strengths that a textbook reads from them."""

import numpy as np
from scipy.special import chdtrc

from plausibly.arrays import Array, Index
from plausibly.learning.cuts import Codes


def count(codes: Codes, labels: Index, levels: int, classes: int) -> Array:
    """A row for each level and a column for each class. One more row, the last, has the unknown cases."""
    cells = np.bincount((codes.astype(np.intp) + 1) * classes + labels, minlength=(levels + 1) * classes)
    return np.roll(cells.reshape(-1, classes), -1, axis=0).astype(np.float64)


def without_zeros(counts: Array) -> Array:
    """Half a case for none, so that nothing is impossible only because it has not been seen.

    Where chance would give less than one case, it is half of that, or a rare test would favour the class that it
    was never seen with.
    """
    expected = np.outer(counts.sum(axis=1), np.maximum(counts.sum(axis=0), 1)) / counts.sum()
    return np.where(counts > 0, counts, np.minimum(expected, 1) / 2)


def likelihoods(counts: Array) -> Array:
    """P(level | class), from counts with a row for each level."""
    filled = without_zeros(counts)
    shares: Array = filled / filled.sum(axis=0)
    return shares


def against_the_rest(counts: Array, place: int) -> Array:
    """Two columns: one class, and all the others."""
    return np.column_stack([counts[:, place], counts.sum(axis=1) - counts[:, place]])


def independence(counts: Array) -> tuple[float, float]:
    """Pearson's χ² for a table of counts, and how often chance alone would give one as large."""
    table = counts[counts.any(axis=1)][:, counts.any(axis=0)]
    if min(table.shape) < 2:
        return 0.0, 1.0
    expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / table.sum()
    statistic = float(((table - expected) ** 2 / expected).sum())
    return statistic, float(chdtrc((table.shape[0] - 1) * (table.shape[1] - 1), statistic))
