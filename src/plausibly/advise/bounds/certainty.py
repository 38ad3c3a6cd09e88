"""Bounds for certainty factors: a conclusion rises with its belief and falls with its disbelief."""

from typing import Any

import numpy as np

from plausibly.advise.bounds.interface import StageBounds, Swings, halves, joined, reading, sole_input, spread, swapped
from plausibly.advise.bounds.terms import Terms
from plausibly.advise.options import Options
from plausibly.arrays import Array, Mask
from plausibly.methods.certainty import CertaintyFactors, CertaintyStage
from plausibly.methods.interface import Work
from plausibly.model import Atom

#: ln(1 − MB) for belief that is all but certain.
_NEARLY_CERTAIN = -1e300
#: How many mixes of the two ends of rules with both MB and MD are tried for a conclusion, over all boxes.
_MIXES = 1 << 12


class CertaintyBounds(StageBounds[CertaintyStage]):
    def __init__(self, stage: CertaintyStage, method: CertaintyFactors, options: Options, cells: Array) -> None:
        super().__init__(stage, method, options, cells)
        terms, combination = stage.terms, method.combination
        self._gather: np.ufunc = np.minimum if combination == "max" else np.add
        self._places = stage.places.repeat([len(terms[stage.segments.rows(g)]) for g in range(len(stage.places))])
        outputs = (self._places % len(stage.outputs)).tolist()
        believes = np.array([term.side == 0 for term in terms])
        by_link: dict[str, list[int]] = {}
        for i, term in sorted(enumerate(terms), key=lambda found: found[1].side):
            if term.link:
                by_link.setdefault(term.link.label, []).append(i)

        rises, inputs = believes.copy(), [sole_input(method, options, term.link) for term in terms]
        #: By conclusion, the two terms of each rule whose direction depends on the other rules.
        self._two_sided: dict[int, list[list[int]]] = {}
        for pair in (found for found in by_link.values() if len(found) == 2):
            mb, md = (float(terms[i].strength) for i in pair)
            if combination == "emycin" and min(mb, md) < 1:
                rises[pair] = mb > md
            elif combination == "difference":
                self._two_sided.setdefault(outputs[pair[0]], []).append(pair)
                inputs[pair[0]] = inputs[pair[1]] = None
        # EMYCIN's value depends on one sum, ln(1 − MD) − ln(1 − MB). The difference has two, and the maximum none.
        sums = {"emycin": outputs, "difference": self._places.tolist(), "max": range(len(terms))}[combination]
        kin = list(zip(inputs, sums, strict=True))
        self._terms = Terms(rises, kin, stage.log_doubts(cells), np.where(believes, -1.0, 1.0))
        bars = np.array([method.bar(term.link) if term.link else 0.0 for term in terms])
        self._reads = reading(stage.premise_rows, stage.shortfall_rows, bars)
        self.cost = 6 * len(terms) + 100 * len(self._two_sided)

    def work(self, rows: Array, open: Mask) -> Work[Any]:
        stage = self.stage
        ends = stage.log_doubts(rows)
        terms = self._terms.extremes(ends, open)
        varying = set(np.flatnonzero((ends != swapped(ends)).any(axis=1)).tolist())
        most = max(0, (_MIXES // open.shape[1]).bit_length() - 1)
        mixed = {o: [p for p in pairs if p[0] in varying][:most] for o, pairs in self._two_sided.items()}
        terms[[term for pairs in mixed.values() for pair in pairs for term in pair]] = 0.0
        state = np.zeros((2 * len(stage.outputs), rows.shape[1]))
        state[stage.places] = stage.segments.reduce(self._gather, terms)
        for output, pairs in mixed.items():
            if pairs:
                own = state[output :: len(stage.outputs)]
                own[:] = _best_mix(own, ends[np.array(pairs)])
        (least_belief, most_belief), (most_disbelief, least_disbelief) = map(halves, np.split(state, 2))
        # What is certain even at its weakest leaves the other side short of certain, in every case with an answer.
        most_disbelief[np.isinf(most_disbelief) & np.isinf(least_belief)] = _NEARLY_CERTAIN
        most_belief[np.isinf(most_belief) & np.isinf(least_disbelief)] = _NEARLY_CERTAIN
        return stage.conclude(rows, state)

    def swings(self, work: Work[Any]) -> Swings:
        stage = self.stage
        ends = stage.log_doubts(work.rows)
        if self._gather is np.minimum:
            # Only what exceeds the strongest sure contribution counts.
            ends = np.minimum(ends, work.state.max(axis=1)[self._places, None])
        return Swings([term.link for term in stage.terms], spread(ends), self._reads)

    @staticmethod
    def neutral(method: CertaintyFactors, atom: Atom, negated: bool) -> float:
        return method.threshold


def _best_mix(state: Array, rules: Array) -> Array:
    """Add each rule at one of its ends. MB − MD is linear in each premise, so some such mix is the extreme."""
    mixes = state[None]
    for rule in rules:
        mixes = np.concatenate([mixes + joined(end, end) for end in halves(rule)])
    low, high = halves(np.exp(mixes[:, 1]) - np.exp(mixes[:, 0]))
    best = np.concatenate([low.argmin(axis=0), high.argmax(axis=0)])
    return np.take_along_axis(mixes, best[None, None], 0)[0]  # type: ignore[no-any-return]
