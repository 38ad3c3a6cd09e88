"""Many sets: multiply every pair at once, and add up the products that meet in the same set."""

from typing import Any

import numpy as np

from plausibly.belief.focal import Focal, Masks, Runs, blocks
from plausibly.belief.wide import Wide, assemble

_CELLS = 2**18


def meetings(first: Masks, second: Masks) -> Runs:
    """The intersections of all pairs."""
    return Runs.of((first[:, None] & second).ravel())


def multiply(first: Focal, second: Focal, runs: Runs) -> Focal:
    """The conjunctive combination of two sources, whose `meetings` are `runs`."""
    pairs = len(runs.order)

    def block(columns: slice) -> Any:
        left, right = first.exact[:, None, columns], second.exact[None, :, columns]
        if not isinstance(left, Wide) and not isinstance(right, Wide):
            try:
                with np.errstate(under="raise"):
                    return runs.add((left * right).reshape(pairs, -1))
            except FloatingPointError:
                pass
        return runs.add((Wide.of(left) * Wide.of(right)).rearranged(lambda part: part.reshape(pairs, -1)))

    every = blocks(first.cases, _CELLS // pairs)
    if len(every) == 1:
        return Focal.of(runs.sets, block(every[0]))
    parts = (((slice(None), columns), block(columns)) for columns in every)
    return Focal.of(runs.sets, assemble((len(runs.sets), first.cases), parts))
