"""Bounds for Bayes' rule, from how far the open findings could move the odds between each two hypotheses."""

from typing import Any

import numpy as np

from plausibly.advise.bounds.interface import StageBounds, Swings, halves, joined, reading
from plausibly.advise.options import Options
from plausibly.arrays import Array, Mask
from plausibly.engine import Evaluation
from plausibly.methods.bayes import Bayes, BayesStage
from plausibly.methods.interface import ROUNDING, View, Work
from plausibly.model import Atom

#: Stands for an infinite log ratio, so that a finding which is not open can be multiplied away.
_HUGE = 1e200
#: Findings times pairs of hypotheses. Beyond it each hypothesis is bounded by itself, which is looser.
_MOST_PAIRS = 1 << 23


class BayesBounds(StageBounds[BayesStage]):
    at_corners = True

    def __init__(self, stage: BayesStage, method: Bayes, options: Options, cells: Array) -> None:
        super().__init__(stage, method, options, cells)
        self._numbers = options.numbers
        self._findings = [finding for table in stage.tables for finding in table.findings]
        self._inputs = np.array([options.rows[finding.name] for finding in self._findings], dtype=np.intp)
        # By finding, hypothesis and answer.
        logs = np.log(np.concatenate([table.factors(halves(cells)[0]) for table in stage.tables]))
        findings, hypotheses, _ = logs.shape
        self._most, self._least = (np.clip(end, -_HUGE, _HUGE) for end in (logs.max(axis=2), logs.min(axis=2)))
        self._sizes = np.nan_to_num(logs.max(axis=1) - logs.min(axis=1)).max(axis=1)
        #: The most that a finding can add to the log odds of k against h, by h, k and finding.
        self._lead: Array | None = None
        if findings * hypotheses**2 <= _MOST_PAIRS:
            lead = np.zeros((hypotheses, hypotheses, findings))
            for answer in logs.transpose(2, 1, 0):
                np.fmax(lead, answer[None] - answer[:, None], out=lead)
            self._lead = np.minimum(lead, _HUGE)
        self.cost = hypotheses * (4 * findings + 8 * hypotheses) + findings * hypotheses**2 // 8

    def work(self, rows: Array, open: Mask) -> Work[Any]:
        # At their lowest, the outcomes of an open finding are those of an unknown one.
        weight = self.stage.work(halves(rows)[0]).state + np.log(self.stage.prior)
        free = open[self._inputs].astype(np.float64)
        if self._lead is None:
            lead = (self._most.T @ free)[None] - (self._least.T @ free)[:, None]
            lead[np.diag_indices(len(lead))] = 0.0
        else:
            lead = self._lead @ free
        odds = weight[None] - weight[:, None]
        low, high = (1 / np.exp(odds + shift).sum(axis=1) for shift in (lead, -lead.transpose(1, 0, 2)))
        alive = np.isfinite(weight)
        # Where every hypothesis is ruled out the range is empty, from 1 down to 0.
        value = joined(np.where(alive, low, ~alive.any(axis=0)), np.where(alive, high, 0.0))
        return Work(rows, value, free)

    def signal(self, work: Work[Any], view: View) -> Array:
        return joined(*halves(1 - work.value)[::-1]) if view.negated else work.value

    def swings(self, work: Work[Any]) -> Swings:
        sizes = self._sizes * work.state[:, 0]
        tests = (rows for table in self.stage.tables for rows in table.rows.tolist())
        found = [
            (link, size if size > ROUNDING else 0.0, row, rows[-1])
            for finding, size, rows in zip(self._findings, sizes.tolist(), tests, strict=True)
            for stated, row in zip(finding.tests.values(), rows, strict=False)
            for link in stated.values()
        ]
        links, *numbers = zip(*found, strict=True)
        return Swings(links, np.array(numbers[0]), [read for rows in numbers[1:] for read in reading(np.array(rows))])

    @staticmethod
    def neutral(method: Bayes, atom: Atom, negated: bool) -> float:
        even = method.prior(atom.name) if atom.name in method.network.links_to else 0.5
        return 1 - even if negated else even

    def chances(self, evaluation: Evaluation) -> Array:
        rows = evaluation.plan.evaluate(self._numbers).works[-1].rows
        posterior = evaluation.works[-1].value[:, 0]
        chances = np.isfinite(self._numbers).astype(np.float64)
        expected = [
            np.einsum("foh,h,foa->fa", table.likelihood[..., 0], posterior, rows[table.rows])
            for table in self.stage.tables
        ]
        chances[self._inputs] *= np.concatenate(expected) + ROUNDING
        chances /= chances.sum(axis=1, keepdims=True)
        return chances
