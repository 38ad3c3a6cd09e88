"""What is worked out once for a base, and shared by all advice on it."""

from functools import cached_property, lru_cache

import numpy as np

from plausibly.advise.bounds import Bounds, Boxes
from plausibly.advise.bounds.splitting import tightened
from plausibly.advise.contexts import Contexts
from plausibly.advise.options import Options
from plausibly.advise.routes import Routes
from plausibly.arrays import Array, Mask
from plausibly.engine import Evaluation, Plan

#: How many numbers a search among alternatives may compute. This, not the clock, bounds it, so results repeat.
_WORK = 1 << 24


class Survey:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.options = Options(plan)
        self.goals = np.array([plan.rows[goal] for goal in plan.goals], dtype=np.intp)
        #: How many alternative cases one search may work.
        self.allowance = _WORK // (plan.wiring.height + 4 * len(plan.network.links))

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
        return np.diff(self.ranges(self.blank, np.ones(len(self.plan.inputs), dtype=bool))[self.goals])[:, 0]

    def ranges(self, evaluation: Evaluation, open: Mask) -> Array:
        """A low and a high for each conclusion, whatever the `open` inputs turn out to be."""
        case, value = Boxes.around(evaluation.answers, open), evaluation.values
        loose = np.hstack(self.bounds.values(self.bounds.of(case)))
        loose = np.where(np.isnan(loose), [self.plan.method.low, 1.0], loose)
        shared = self.routes.shared[self.goals] & open & (np.diff(loose[self.goals]) > 0)
        low, high = np.hsplit(tightened(self.bounds, case, loose, self.goals, shared), 2)
        # Rounding must neither leave the value outside its range, nor give a range to what cannot move.
        moves = (self.routes.sources & open).any(axis=1, keepdims=True)
        return np.where(moves, np.hstack([np.fmin(low, value), np.fmax(high, value)]), value) + 0.0

    def values(self, answers: Array) -> Array:
        """The conclusions of any number of cases, worked in blocks."""
        blocks = range(0, answers.shape[1], self.plan.block_size)
        return np.hstack([self.plan.evaluate(answers[:, i : i + self.plan.block_size]).values for i in blocks])


@lru_cache(maxsize=8)
def survey(plan: Plan) -> Survey:
    return Survey(plan)
