"""What a case decides: which goals reach a threshold or, without one, which goal leads."""

import math
import numbers
from typing import NamedTuple

import numpy as np

from plausibly.arrays import Array, Mask
from plausibly.engine import Plan
from plausibly.errors import PlausiblyError
from plausibly.spelling import quoted

#: Values this close are equal, so that rounding decides no verdict.
_TIE = 1e-12
#: A lone goal has no rival, so it is held against this.
_EVEN = 0.5


class Judge(NamedTuple):
    """Values have a row for each goal. With no `threshold`, the highest goals win."""

    threshold: float | None

    @classmethod
    def of(cls, plan: Plan, threshold: float | None) -> "Judge":
        return cls(_EVEN if threshold is None and len(plan.goals) == 1 else threshold)

    def winners(self, values: Array) -> Mask:
        bar = values.max(axis=0) if self.threshold is None else self.threshold
        wins: Mask = values >= bar - _TIE * np.abs(bar)
        return wins

    def margins(self, values: Array, winners: Mask) -> Array:
        """For each case, how far it is from having other winners than these."""
        if self.threshold is None:
            margins: Array = values[winners].min(axis=0) - values[~winners].max(axis=0, initial=-2.0)
        else:
            margins = np.abs(values - self.threshold).min(axis=0)
        return margins


def checked_threshold(plan: Plan, threshold: object) -> float | None:
    if threshold is None:
        return None
    low = plan.method.low
    level = float(threshold) if isinstance(threshold, numbers.Real) and abs(threshold) <= 1 else math.nan  # type: ignore[operator]
    if isinstance(threshold, bool) or not low < level <= 1:
        raise PlausiblyError(f"The threshold must be a number above {low:g} and at most 1, not {quoted(threshold)}.")
    return level
