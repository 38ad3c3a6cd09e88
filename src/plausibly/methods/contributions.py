"""For certainty factors: what the rules contribute, and those contributions gathered as plain products."""

from typing import NamedTuple

import numpy as np

from plausibly.arrays import Array, Index, Segments


class Firing(NamedTuple):
    """For some terms: the premise's row, what it must exceed if not 0, and minus the strength."""

    premise_rows: Index
    bars: Array | None
    loss: Array

    def of(self, terms: slice | Index) -> "Firing":
        return Firing(self.premise_rows[terms], None if self.bars is None else self.bars[terms], self.loss[terms])

    def losses(self, rows: Array) -> Array:
        """Minus each contribution: e × strength where the rule fires."""
        degree = rows.take(self.premise_rows, 0)
        if self.bars is None:
            np.maximum(degree, 0.0, out=degree)
        else:
            degree *= degree > self.bars
        degree *= self.loss
        return degree


class Products:
    """MB and MD without logarithms: three times as fast, and one rule of 0.25 gives just 0.25.

    All the groups take their first term at once, then their second, and so on.
    """

    def __init__(self, firing: Firing, segments: Segments, places: Index, height: int) -> None:
        ranks = segments.ranks()
        # One more group, with no strength, stands for each side that has no terms.
        self._firing = firing.of(np.concatenate([[0], *ranks]))
        self._firing.loss[0] = 0.0
        self._groups = 1 + len(places)
        ends = self._groups + np.cumsum([len(rank) for rank in ranks[1:]], dtype=np.intp)
        self._steps = [
            (slice(end - len(rank), end), slice(-len(rank), None))
            for rank, end in zip(ranks[1:], ends.tolist(), strict=True)
        ]
        self._group_at = np.zeros(height, dtype=np.intp)
        self._group_at[places] = np.arange(1, self._groups)

    def gather(self, rows: Array) -> tuple[Array, Array]:
        """−MB stacked on −MD, and 1 − MB stacked on 1 − MD."""
        losses = self._firing.losses(rows)
        lost = losses[: self._groups]
        doubts = lost + 1.0
        for terms, longer in self._steps:
            step, so_far, doubt = losses[terms], lost[longer], doubts[longer]
            step *= doubt
            so_far += step
            doubt += step
        return lost.take(self._group_at, 0), doubts.take(self._group_at, 0)
