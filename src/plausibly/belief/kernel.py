"""Belief functions on bare arrays, for callers that have checked their own input.

A set is a bit mask, bit i for element i. Masses have a row for each set and a column for each case.
Everything here may be called from several threads at once.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from plausibly.belief import conjunction
from plausibly.belief.focal import Focal, Masks, masks, sizes
from plausibly.belief.wide import Floats

__all__ = ["Combined", "bel", "commonality", "dempster", "pignistic", "pl"]

Sets = Sequence[int] | Masks


class Combined(NamedTuple):
    """The result of Dempster's rule. A case in total conflict is `dead`, and its masses are NaN."""

    sets: list[int]
    masses: Floats
    conflict: Floats
    dead: NDArray[np.bool_]


def dempster(size: int, sources: Sequence[tuple[Sequence[int], Floats]]) -> Combined:
    """Dempster's rule over one or more (sets, masses) on a frame of `size` elements.

    A source's sets may come in any order, and may repeat. The result's are in ascending order.
    """
    cases = sources[0][1].shape[1]
    plan = conjunction.recipe_for(size, tuple([tuple(sets) for sets, _ in sources]), cases, keep_empty=False)
    if plan:
        result = conjunction.follow(size, plan, [masses for _, masses in sources], cases)
    else:
        result = conjunction.dempster(size, [Focal.merged(masks(sets, size), masses) for sets, masses in sources])
    return Combined(result.focal.sets.tolist(), result.focal.masses, result.conflict, result.dead)


def bel(sets: Sets, masses: Floats, subset: int) -> Floats:
    """Bel(A): the mass of the non-empty sets inside A."""
    sets = _array(sets, subset)
    return _share((sets & subset == sets) & (sets != 0), masses)


def pl(sets: Sets, masses: Floats, subset: int) -> Floats:
    """Pl(A): the mass of the sets that meet A."""
    return _share(_array(sets, subset) & subset != 0, masses)


def commonality(sets: Sets, masses: Floats, subset: int) -> Floats:
    """q(A): the mass of the sets that contain A."""
    return _share(_array(sets, subset) & subset == subset, masses)


def pignistic(sets: Sets, masses: Floats, subset: int) -> Floats:
    """BetP(A): each mass shared equally among its set's elements. No set may be empty."""
    sets = _array(sets, subset)
    return _share(sizes(sets & subset) / sizes(sets), masses)


def _array(sets: Sets, subset: int) -> Masks:
    return sets if isinstance(sets, np.ndarray) else masks(sets, max(subset, *sets).bit_length())


def _share(weights: NDArray[Any], masses: Floats) -> Floats:
    if len(weights) > 16 and 4 * np.count_nonzero(weights) < len(weights):
        rows = weights.nonzero()[0]
        weights, masses = weights[rows], masses[rows]
    total: Floats = weights.astype(float, copy=False) @ masses
    return np.minimum(total, 1, out=total)
