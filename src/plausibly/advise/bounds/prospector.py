"""Bounds for subjective Bayes: each rule's log factor follows its premise, and the factors add."""

from typing import Any

import numpy as np

from plausibly.advise.bounds.interface import StageBounds, Swings, halves, reading, sole_input, spread
from plausibly.advise.bounds.terms import Terms
from plausibly.advise.options import Options
from plausibly.arrays import Array, Mask
from plausibly.methods.interface import Work
from plausibly.methods.prospector import OddsStage, Prospector, ratios
from plausibly.model import Atom


class OddsBounds(StageBounds[OddsStage]):
    def __init__(self, stage: OddsStage, method: Prospector, options: Options, cells: Array) -> None:
        super().__init__(stage, method, options, cells)
        ls, ln = np.array([(ratios(link).ls.value, ratios(link).ln.value) for link in stage.links]).T
        rises, prior = ls >= ln, stage.lines.evidence[:, 0]
        # A ratio of 1 makes its half of the line flat.
        floors, ceilings = np.where(ln == 1, prior, -np.inf), np.where(ls == 1, prior, np.inf)
        self._reads = reading(stage.premise_rows, stage.shortfall_rows, floors, ceilings)
        kin = [(sole_input(method, options, link), link.conclusion) for link in stage.links]
        self._terms = Terms(rises, kin, stage.log_factors(cells), np.ones(len(rises)))
        self.cost = 8 * len(rises)

    def work(self, rows: Array, open: Mask) -> Work[Any]:
        total = self.stage.segments.reduce(np.add, self._terms.extremes(self.stage.log_factors(rows), open))
        low, high = halves(total)
        # A rule that is certain even at its weakest decides every case that has an answer.
        low[np.isnan(low)] = np.inf
        high[np.isnan(high)] = -np.inf
        return self.stage.conclude(rows, total)

    def swings(self, work: Work[Any]) -> Swings:
        return Swings(self.stage.links, spread(self.stage.log_factors(work.rows)), self._reads)

    @staticmethod
    def neutral(method: Prospector, atom: Atom, negated: bool) -> float:
        return float(method.unknown(atom, negated))
