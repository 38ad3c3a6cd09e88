"""The scores that tuning fits, and how they change with each knob. Both come from the engine."""

from collections.abc import Callable, Iterator
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import logit

from plausibly.arrays import Array
from plausibly.engine import Evaluation, Plan
from plausibly.language import write_name
from plausibly.learning.knobs import Knob, Shares
from plausibly.learning.trial import Trial
from plausibly.learning.variants import Variant, values_of
from plausibly.methods.bayes import Bayes
from plausibly.model import Not, Or, Premise, Span

_NUDGE = 1e-4
#: Nearer to 1 than this, a nudge is lost in rounding.
_SURE = 1e-10


class Slopes(NamedTuple):
    """The derivative of the scores by the knobs' positions, as a linear map."""

    forward: Callable[[Array], Array]
    backward: Callable[[Array], Array]
    #: As `backward`, with every derivative squared.
    squared: Callable[[Array], Array]


class Board:
    """All the knobs of a base. A position has a number for each of their settings in turn."""

    def __init__(self, plan: Plan, knobs: list[Knob]) -> None:
        self.plan, self.knobs = plan, knobs
        self.start = np.concatenate([knob.start for knob in knobs])

    def parts(self) -> Iterator[tuple[Knob, slice]]:
        ends = accumulate(len(knob.start) for knob in self.knobs)
        return ((knob, slice(end - len(knob.start), end)) for knob, end in zip(self.knobs, ends, strict=True))

    def numbers(self, position: Array) -> dict[Span, float]:
        return {span: value for knob, part in self.parts() for span, value in _numbers(knob, position[part]).items()}

    def scores(self, trial: Trial, position: Array) -> Array:
        return _scores(trial, trial.values(self.plan.changed(self.numbers(position))))


def _scores(trial: Trial, values: Array) -> Array:
    """The log of each rival's share, or the log odds of what stands alone. A contradiction favours none."""
    if len(values) > 1 and not trial.stand_alone:
        scores: Array = np.log(np.maximum(trial.chances(values)[: len(values)], 1e-300))
    else:
        scores = logit(np.clip(values if trial.stand_alone else trial.chances(values)[1:], 1e-300, 1 - _SURE))
    return np.nan_to_num(scores)


def _numbers(knob: Knob, position: Array) -> dict[Span, float]:
    pairs = zip(knob.settings, knob.values(position).tolist(), strict=True)
    return {number.span: value for setting, value in pairs for number in setting.written}


def by_nudging(board: Board, trial: Trial, position: Array) -> Slopes:
    """Run the base once for each number. That serves every method, at any depth."""
    scores, every = board.scores(trial, position), np.arange(len(trial))
    nudged = (
        Variant(_numbers(knob, position[part] + nudge), every)
        for knob, part in board.parts()
        for nudge in _NUDGE * np.eye(len(knob.start))
    )
    table = np.empty((len(position), scores.size))
    for row, values in enumerate(values_of(trial, board.numbers(position), nudged)):
        table[row] = (_scores(trial, values) - scores).ravel()
    table /= _NUDGE
    return Slopes(
        lambda move: (move @ table).reshape(scores.shape),
        lambda amounts: table @ amounts.ravel(),
        lambda amounts: np.einsum("ij,ij,j->i", table, table, amounts.ravel()),
    )


class LookUp:
    """The short cut for `bayes`, which has far more numbers: where findings are certain, a hypothesis's score is
    the sum of the logs of its prior and of the likelihoods that hold."""

    def __init__(self, trial: Trial, method: Bayes) -> None:
        premises: list[Premise] = []
        #: The outcome in which each test holds, and that in which none on its variable does. 0 always holds.
        self._outcomes: dict[Premise, tuple[int, int]] = {}
        for finding in method.findings:
            none = len(premises) + len(finding.tests) + 1
            self._outcomes |= {test: (row, none) for row, test in enumerate(finding.tests, len(premises) + 1)}
            premises += [*finding.tests, Not(Or(tuple(finding.tests)))]
        blocks = {}

        def visit(block: slice, evaluation: Evaluation) -> None:
            degrees = evaluation.degrees(premises)
            blocks[block.start] = sparse.csr_array(np.vstack([np.ones(degrees.shape[1]), degrees]).T)

        trial.evaluate(visit)
        self._holds = sparse.vstack([blocks[start] for start in sorted(blocks)], format="csr")
        self.applies = bool((self._holds.data == 1).all())

    @classmethod
    def serving(cls, trial: Trial) -> "LookUp | None":
        method = trial.plan.method
        if not isinstance(method, Bayes) or len(trial.match.conclusions) < len(trial.plan.conclusions):
            return None
        return found if (found := cls(trial, method)).applies else None

    def __call__(self, board: Board, trial: Trial, position: Array) -> Slopes:
        hypotheses = {name: place for place, name in enumerate(trial.match.conclusions)}
        rows, columns, slopes = [], [], []
        for knob, part in board.parts():
            assert isinstance(knob, Shares)
            places = self._places(board.plan, knob, hypotheses)
            shares = knob.values(position[part]) / knob.room
            # The log of each share, and last that of the rest, by each position.
            block = (np.eye(len(shares) + 1, len(shares)) - shares)[: len(places)]
            rows.append(np.repeat(places, len(shares)))
            columns.append(np.tile(np.arange(part.start, part.stop), len(places)))
            slopes.append(block.ravel())
        holds, shape = self._holds, (self._holds.shape[1] * len(hypotheses), len(position))
        logs = sparse.csr_array((np.concatenate(slopes), (np.concatenate(rows), np.concatenate(columns))), shape)
        return Slopes(
            lambda move: (holds @ (logs @ move).reshape(-1, len(hypotheses))).T,
            lambda amounts: logs.T @ (holds.T @ amounts.T).ravel(),
            lambda amounts: logs.power(2).T @ (holds.T @ amounts.T).ravel(),
        )

    def _places(self, plan: Plan, knob: Shares, hypotheses: dict[str, int]) -> list[int]:
        """Where a knob's numbers stand in a table by outcome and hypothesis."""
        links = [setting.likelihood for setting in knob.settings if setting.likelihood]
        if not links:
            by_spelling = {write_name(name): place for name, place in hypotheses.items()}
            return [by_spelling[setting.owner] for setting in knob.settings]
        outcomes = [self._outcomes[plan.network.opened(link.premise)] for link in links]
        every = [own for own, _ in outcomes] + [outcomes[0][1]] * (not knob.whole)
        return [outcome * len(hypotheses) + hypotheses[links[0].conclusion] for outcome in every]
