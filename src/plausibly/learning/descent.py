"""The most probable positions of a base's knobs, given the cases and a belief about the expert's values.

The scores are taken as linear in the knobs, that easy problem is solved within a region where it is trusted,
and the engine then judges the step.
"""

import math

import numpy as np
from scipy import optimize

from plausibly.arrays import Array
from plausibly.errors import PlausiblyError
from plausibly.learning.knobs import Ratio
from plausibly.learning.logistic import Outcomes, one_thread
from plausibly.learning.sampling import sample
from plausibly.learning.slopes import Board, LookUp, Slopes, by_nudging
from plausibly.learning.trial import Trial

MAX_NUDGED = 1000
#: Numbers × cases × the size of the base, and numbers × cases × scores. Beyond these, a sample is fitted.
_WORK, _MEMORY = 300_000_000, 30_000_000
_MOST_CASES = 200_000
_MOST_STEPS = 20
#: The belief is normal near the expert's value. Beyond this it pulls no harder, so that a blunder can be undone.
_BLUNDER = 2.0
#: No number is moved to longer odds than e to this power, where it would be written as certain.
_FARTHEST = 20.0


def cost_of_a_step(board: Board, trial: Trial) -> int:
    """In the units of `_WORK`. Compiling a base costs as much as running a few thousand cases."""
    runs = 10 if LookUp.serving(trial.take(np.arange(min(len(trial), 1000)))) else len(board.start)
    return runs * (len(trial) + 3000) * trial.size


class Descent:
    """`firmness` is the inverse of the variance of the belief. `cases` is how many it uses: all, or a sample."""

    def __init__(self, board: Board, trial: Trial, firmness: float) -> None:
        self._board, self._firmness = board, firmness
        trial = trial.take(trial.instructive)
        self._trial, self._outcomes, self.cases = _gathered(trial, _MOST_CASES)
        look_up = LookUp.serving(self._trial)
        self._slopes = look_up or by_nudging
        if not look_up:
            if (numbers := len(board.start)) > MAX_NUDGED:
                raise PlausiblyError(
                    f"The base has {numbers:,} numbers to tune, more than the limit of {MAX_NUDGED:,}. Pin some."
                )
            most = max(2000, min(_WORK // trial.size, _MEMORY // len(trial.match.conclusions)) // numbers)
            if len(self._trial) > most:
                self._trial, self._outcomes, self.cases = _gathered(trial, most)
        ratios = [(part.start, knob) for knob, part in board.parts() if isinstance(knob, Ratio)]
        places = {id(knob.settings[0]): place for place, knob in ratios}
        self._pairs = [(place, places.get(id(knob.partner)), knob.partner.value) for place, knob in ratios]

    def _loss(self, scores: Array, position: Array) -> tuple[float, Array, Array]:
        """The loss, its slopes by the scores, and the slopes of the belief by the positions."""
        losses, chances = self._outcomes.losses(scores)
        moved = position - self._board.start
        distance = np.hypot(moved, _BLUNDER)
        belief = self._firmness * _BLUNDER * (distance - _BLUNDER).sum()
        return losses.sum() + belief, self._outcomes.slopes(chances), self._firmness * _BLUNDER * moved / distance

    def run(self, position: Array) -> Array:
        scores, reach = self._board.scores(self._trial, position), 1.0
        loss = self._loss(scores, position)[0]
        with one_thread():
            for _ in range(_MOST_STEPS):
                slopes = self._slopes(self._board, self._trial, position)
                while True:
                    proposal, promised = self._step(slopes, scores, position, reach)
                    if loss - promised < 0.01 or reach < 0.005:
                        return position
                    proposed_scores = self._board.scores(self._trial, proposal)
                    if (gain := loss - self._loss(proposed_scores, proposal)[0]) > 0.1 * (loss - promised):
                        break
                    reach = min(reach, np.abs(proposal - position).max()) / 3
                reach *= 2 if gain > 0.7 * (loss - promised) else 1
                position, scores, loss = proposal, proposed_scores, loss - gain
                if gain < 0.05 + 2e-5 * loss:
                    break
        return position

    def _step(self, slopes: Slopes, scores: Array, position: Array, reach: float) -> tuple[Array, float]:
        """The best position within reach if the scores were linear, and its loss."""
        chances = self._outcomes.losses(scores)[1]
        scale = (slopes.squared((chances * (1 - chances) + 0.001) * self._outcomes.totals) + self._firmness) ** -0.5

        def objective(step: Array) -> tuple[float, Array]:
            move = step * scale
            loss, push, pull = self._loss(scores + slopes.forward(move), position + move)
            return loss, (slopes.backward(push) + pull) * scale

        def solved(low: Array, high: Array) -> tuple[Array, float]:
            bounds = optimize.Bounds((low - position) / scale, (high - position) / scale)
            options = {"ftol": 1e-7, "maxiter": 150}
            found = optimize.minimize(objective, 0 * position, jac=True, bounds=bounds, options=options)
            return np.clip(position + found.x * scale, low, high), float(found.fun)

        low = np.maximum(position - reach, np.minimum(position, -_FARTHEST))
        high = np.minimum(position + reach, np.maximum(position, _FARTHEST))
        proposal, promised = solved(low, high)
        sides = self._sides(proposal)
        if (sides * proposal >= 0).all():
            return proposal, promised
        # A rule turns round only where that is within reach.
        sides = np.where((sides > 0) & (high < 0) | (sides < 0) & (low > 0), 0, sides)
        for place, other, _ in self._pairs:
            if other is not None and not (sides[place] and sides[other]):
                sides[place] = math.copysign(1, position[place] - position[other])
                sides[other] = -sides[place]
        return solved(np.where(sides > 0, np.maximum(low, 0), low), np.where(sides < 0, np.minimum(high, 0), high))

    def _sides(self, position: Array) -> Array:
        """For each LS and LN, the side of 1 that its partner leaves it: +1, −1, or 0 for either."""
        sides = np.zeros(len(position))
        for place, other, pinned in self._pairs:
            sides[place] = np.sign(1 - pinned if other is None else position[place] - position[other])
        return sides


def _gathered(trial: Trial, most: int) -> tuple[Trial, Outcomes, int]:
    """The distinct cases of a sample, how often each had each class, and the size of the sample."""
    rows, weights = sample(trial.labels, most)
    answers = np.ascontiguousarray(trial.answers[:, rows].T)
    _, first, same = np.unique(answers.view(f"V{8 * answers.shape[1]}").ravel(), True, True)
    hits = np.zeros((len(trial.match.classes), len(first)))
    np.add.at(hits, (trial.labels[rows], same), weights)
    rivals = len(trial.match.conclusions)
    outcomes = Outcomes(
        hits[:rivals] if rivals > 1 else hits[1:], hits.sum(axis=0), rivals > 1 and not trial.stand_alone
    )
    return trial.take(rows[first]), outcomes, len(rows)
