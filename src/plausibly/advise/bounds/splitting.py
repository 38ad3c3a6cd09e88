"""Tighter bounds, by splitting the open answers into cases, within a fixed amount of work.

One pass lets an input that reaches a goal by several routes take a different answer on each. Splitting on it takes
that freedom away. The boxes always cover every case, so the bounds are sound wherever the search stops.
"""

import numpy as np

from plausibly.advise.bounds import Bounds, Boxes
from plausibly.arrays import Array, Index, Mask

#: The numbers that may be computed, the boxes that may be made, and the passes that may be taken.
_WORK, _MOST_BOXES, _ROUNDS = 1 << 22, 2000, 12
_WHOLE = -1


def _budget(bounds: Bounds) -> int:
    return min(_MOST_BOXES, _WORK // bounds.cost)


def affordable(bounds: Bounds, shared: Mask) -> bool:
    """Whether there is an input to split on, and enough work allowed to try each."""
    return 0 < int(bounds.sizes[shared.any(axis=0)].sum()) <= _budget(bounds)


def tightened(bounds: Bounds, case: Boxes, loose: Array, aims: Array, shared: Mask) -> Array:
    """Bring `loose`, a low and a high for each conclusion, inwards; but no end need go beyond its aim.

    `shared` has, for each conclusion, the open inputs that reach it by several routes.
    """
    # With the lows negated, both ends are ceilings: a row for each, and a column for each box.
    ceilings, floors = (np.concatenate([-ends[:, :1], ends[:, 1:]]) for ends in (loose, aims))
    ends = np.flatnonzero(ceilings > floors)
    sizes, shared = bounds.sizes, shared[ends % len(loose)]
    inputs = np.flatnonzero(shared.any(axis=0))
    if not affordable(bounds, shared):
        return loose
    budget = _budget(bounds) - int(sizes[inputs].sum())
    cells = np.full((len(sizes), 1), _WHOLE)

    def split(boxes: Index, on: Index) -> tuple[Index, Array]:
        parents, rows = boxes.repeat(sizes[on]), on.repeat(sizes[on])
        children = cells[:, parents]
        children[rows, np.arange(len(rows))] = np.concatenate([np.arange(size) for size in sizes[on]])
        low, high = bounds.values(bounds.of(_boxes(bounds, case, children)))
        return children, np.fmin(np.concatenate([-low, high]), ceilings[:, parents])

    # Splitting once on each input shows which splits help most, and is a bound in itself.
    probes, starts = split(np.zeros_like(inputs), inputs)[1], np.cumsum(sizes[inputs]) - sizes[inputs]
    worst = np.maximum.reduceat(probes, starts, axis=1)
    typical = np.add.reduceat(probes, starts, axis=1) / sizes[inputs]
    promise = np.zeros(shared.shape)
    promise[:, inputs] = (ceilings - worst + (ceilings - typical) / 4)[ends]

    for rounds_left in range(_ROUNDS, 0, -1):
        share = budget / rounds_left / sizes[inputs].mean()
        boxes, on = _next_splits(ceilings[ends] - floors[ends], cells == _WHOLE, shared, promise, share)
        within = np.cumsum(sizes[on]) <= budget
        if not within.any():
            break
        children, below = split(boxes[within], on[within])
        budget -= children.shape[1]
        cells = np.concatenate([np.delete(cells, boxes[within], 1), children], axis=1)
        ceilings = np.concatenate([np.delete(ceilings, boxes[within], 1), below], axis=1)
    low, high = np.split(np.minimum(ceilings.max(axis=1), worst.min(axis=1)), 2)
    return np.column_stack([-low, high])


def _next_splits(ceilings: Array, whole: Mask, shared: Mask, promise: Array, most: float) -> tuple[Index, Index]:
    """About `most` of the boxes that hold up some end, and the input on which to split each. The aim is 0."""
    splittable = shared.astype(np.float32) @ whole.astype(np.float32) > 0
    floor = np.where(splittable, 0.0, ceilings).max(axis=1, keepdims=True, initial=0.0)
    wanted = np.where(splittable & (ceilings > floor + 1e-13), ceilings, -np.inf)
    each = 1 + int(most / max(1, np.isfinite(wanted).any(axis=1).sum()))
    ranked = np.argsort(-wanted, axis=1, kind="stable")[:, :each]
    ends, places = np.nonzero(np.isfinite(np.take_along_axis(wanted, ranked, 1)))
    boxes, first = np.unique(ranked[ends, places], return_index=True)
    ends = ends[first]
    return boxes, np.where(shared[ends] & whole[:, boxes].T, promise[ends], -np.inf).argmax(axis=1)


def _boxes(bounds: Bounds, case: Boxes, cells: Index) -> Boxes:
    whole = cells == _WHOLE
    first, last = (np.where(whole, case.first, np.take_along_axis(end, cells, 1)) for end in bounds.cell_ends)
    return Boxes(first, last, whole & case.open)
