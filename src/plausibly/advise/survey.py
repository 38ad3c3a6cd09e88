"""What is worked out once for a base, and shared by all advice on it."""

from functools import cached_property, lru_cache

import numpy as np

from plausibly.advise.bounds import Bounded, Bounds, Boxes
from plausibly.advise.bounds.splitting import affordable, tightened
from plausibly.advise.contexts import Contexts
from plausibly.advise.options import Options
from plausibly.advise.routes import Routes
from plausibly.advise.verdict import Judge
from plausibly.arrays import Array, Mask
from plausibly.engine import Evaluation, Plan

#: How many numbers a search among alternatives may compute. This, not the clock, bounds it, so results repeat.
WORK = 3 << 22
_WITNESSES = 256


class Survey:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.options = Options(plan)
        self.goals = np.array([plan.rows[goal] for goal in plan.goals], dtype=np.intp)
        #: Larger than in scoring: a search is short, so the cost of each call counts for more than the cache.
        self.block_size = 2 * plan.block_size

    @cached_property
    def allowance(self) -> int:
        """How many alternative cases one search may work."""
        plan, extra = self.plan, sum(stage.case_cost for stage in self.bounds.stages)
        return max(1, WORK // (plan.wiring.height + 4 * (len(plan.network.links) + len(plan.conclusions)) + extra))

    @cached_property
    def bounds(self) -> Bounds:
        return Bounds(self.plan, self.options)

    @cached_property
    def routes(self) -> Routes:
        return Routes(self.plan, self.options, self.bounds)

    @cached_property
    def contexts(self) -> Contexts:
        return Contexts(self.plan, self.bounds)

    @cached_property
    def costs(self) -> Array:
        return np.array([found.cost for found in self.plan.inputs.values()])

    @cached_property
    def blank(self) -> Evaluation:
        """The case in which nothing is known."""
        return self.plan.evaluate(np.full((len(self.plan.inputs), 1), np.nan))

    @cached_property
    def first_widths(self) -> Array:
        """The width of each goal's range before any question."""
        found = self.bounded(self.blank, np.ones(len(self.plan.inputs), dtype=bool))
        return np.diff(self.ranges(self.blank, found)[self.goals])[:, 0]

    def bounded(self, evaluation: Evaluation, open: Mask) -> Bounded:
        """One pass over a case with some inputs open."""
        return self.bounds.of(Boxes.around(evaluation.answers, open))

    def ranges(self, evaluation: Evaluation, found: Bounded, threshold: float | None = None) -> Array:
        """A low and a high for each conclusion, as tight as they can cheaply be made from such a pass.

        With a threshold, all the effort goes into showing on which side of it the goals must end.
        """
        case, open, value = found.boxes, found.boxes.open[:, 0], evaluation.values
        loose = np.hstack(self.bounds.values(found))
        loose = np.where(np.isnan(loose), [self.plan.method.low, 1.0], loose)
        shared, aims = self.routes.shared & open, loose.copy()
        if affordable(self.bounds, shared[self.goals]):
            # No bound can pass a value that some answers really give.
            likely = self.values(self.options.completions(evaluation.answers, open, self.options.chances, _WITNESSES))
            seen = np.hstack([value, likely])[self.goals]
            low, high = np.fmin.reduce(seen, axis=1), np.fmax.reduce(seen, axis=1)
            if threshold is not None:
                judge, below = Judge(threshold), threshold - 1e-9
                low = np.where(judge.winners(low), threshold, -np.inf)
                high = np.where(judge.winners(high), np.inf, below)
            aims[self.goals] = np.column_stack([low, high])
        low, high = np.hsplit(tightened(self.bounds, case, loose, aims, shared), 2)
        # Rounding must neither leave the value outside its range, nor give a range to what cannot move.
        moves = (self.routes.sources & open).any(axis=1, keepdims=True)
        return np.where(moves, np.hstack([np.fmin(low, value), np.fmax(high, value)]), value) + 0.0

    def values(self, answers: Array) -> Array:
        """The conclusions of any number of cases, worked in blocks."""
        blocks = range(0, answers.shape[1], self.block_size)
        return np.hstack([self.plan.evaluate(answers[:, i : i + self.block_size]).values for i in blocks])


@lru_cache(maxsize=8)
def survey(plan: Plan) -> Survey:
    return Survey(plan)
