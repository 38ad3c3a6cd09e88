"""How each method writes down what was learned: fitted weights as its own strengths, or the textbook's counts."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import ClassVar

import numpy as np
from scipy.special import logit

from plausibly.arrays import Array, Index
from plausibly.document import significant
from plausibly.language.vocabulary import truth
from plausibly.learning.columns import Column
from plausibly.learning.counting import against_the_rest, likelihoods, without_zeros
from plausibly.learning.joint import Scoring
from plausibly.learning.normalising import as_likelihoods
from plausibly.learning.words import as_value
from plausibly.model import (
    Certainty,
    Likelihood,
    Number,
    Prior,
    Proposition,
    Ratios,
    Rule,
    Start,
    Statement,
    Support,
    Values,
)
from plausibly.spelling import listing

Line = tuple[Statement, str]
"""A statement and its comment."""

_FITTED_DIGITS, _COUNTED_DIGITS = 3, 6
_NOTICEABLE_LOSS = 0.05


class Draft(ABC):
    """`sizes` counts the cases of each class. `counts` below always have a row for each level of a column.

    `positive` is the class that a base about just two is written for.
    """

    #: Whether one conclusion, the positive class, is enough for two classes. With more, each stands alone.
    one_by_one: ClassVar[bool] = False
    #: No one test multiplies the odds by more than e to this power, so that rounding never makes it certain.
    strongest: ClassVar[float] = 100.0
    #: What to tell a reader of fitted strengths.
    remark = ""

    def __init__(
        self, target: str, classes: list[str], sizes: Array, positive: int, inputs: Sequence[str], classical: bool
    ) -> None:
        self.target, self.classes, self.sizes, self.classical = target, classes, sizes, classical
        self.digits = _COUNTED_DIGITS if classical else _FITTED_DIGITS
        self.prior = sizes / sizes.sum()
        self.cautions: list[str] = []
        self.scored = np.array([positive] if len(classes) == 2 else range(len(classes)), np.intp)
        #: The conclusion that stands for each class.
        self.names = self._names(set(inputs), positive)

    def _names(self, inputs: set[str], positive: int) -> dict[int, str]:
        return dict(enumerate(self.classes)) if inputs.isdisjoint(self.classes) else self._tests()

    def _tests(self) -> dict[int, str]:
        return {place: f"{self.target}={label}" for place, label in enumerate(self.classes)}

    @property
    def scoring(self) -> Scoring:
        exclusive = len(self.scored) > 1 and not self.one_by_one
        return Scoring(self.scored, exclusive, np.log(self.prior) if exclusive else logit(self.prior[self.scored]))

    def _by_class(self, weights: Array) -> Array:
        """Weights with a column for every class, the best at 0."""
        every = np.zeros((len(weights), len(self.classes)))
        every[:, self.scored] = weights
        relative: Array = np.maximum(every - every.max(axis=1, keepdims=True), -self.strongest)
        return relative

    def _number(self, value: float, digits: int | None = None) -> Number:
        text = significant(float(value), digits or self.digits)
        return Number(float(text), text)

    def _share(self, place: int) -> str:
        return f"{self.sizes[place]:,.0f} of {self.sizes.sum():,.0f} cases"

    def _of(self, counts: Array, place: int) -> str:
        # "1 in 9 of 20" would read as odds.
        label = self.classes[place] if isinstance(as_value(self.classes[place]), str) else self._tests()[place]
        return f"{label} in {counts[place]:,.0f} of {counts.sum():,.0f}"

    def prepared(self, columns: Sequence[Column], weights: Sequence[Array], labels: Index) -> Sequence[Array]:
        """The fitted weights of all the columns, as `rules` takes them."""
        return weights

    def opening(self) -> Iterator[Line]:
        """What holds before any evidence."""
        for place, name in self.names.items():
            yield Prior(Proposition(name), self._number(self.prior[place], self.digits + 1)), self._share(place)

    @abstractmethod
    def rules(self, column: Column, counts: Array, weights: Array | None) -> Iterator[Line]:
        """One column's rules. Without weights, their strengths are counted."""


class BayesDraft(Draft):
    def prepared(self, columns: Sequence[Column], weights: Sequence[Array], labels: Index) -> Sequence[Array]:
        tables, cost = as_likelihoods(columns, list(map(self._by_class, weights)), labels)
        if cost > _NOTICEABLE_LOSS:
            self.cautions.append(
                f"Likelihoods must add to 1, which here costs about {cost:.2f} in log loss. "
                "The same table may do better with --method prospector."
            )
        return tables

    def rules(self, column: Column, counts: Array, weights: Array | None) -> Iterator[Line]:
        table = [self._rounded(shares) for shares in (likelihoods(counts) if weights is None else weights).T]
        totals = counts.sum(axis=0)
        for level, (test, found) in enumerate(zip(column.tests(), counts, strict=True)):
            for place, name in self.names.items():
                yield Likelihood(test, name, table[place][level]), f"{found[place]:,.0f} of {totals[place]:,.0f}"

    def _rounded(self, shares: Array) -> list[Number]:
        """The largest share takes up the rounding of the others, so that the total holds."""
        rounded = [float(f"{share:.{self.digits}g}") for share in shares]
        if abs(excess := math.fsum(rounded) - shares.sum()) > 2e-4:
            largest = int(shares.argmax())
            rounded[largest] = float(f"{rounded[largest] - excess:.4g}")
        return [Number(share) for share in rounded]


class _OneByOne(Draft):
    one_by_one = True

    def _names(self, inputs: set[str], positive: int) -> dict[int, str]:
        words = all(isinstance(as_value(label), str) and truth(label) is None for label in self.classes)
        names = super()._names(inputs, positive) if words else self._tests()
        if len(self.classes) > 2:
            return names
        # Beside 0 or −1, a 1 means yes. Beside 2, or all the other grades, it is a grade.
        label, other = as_value(self.classes[positive]), as_value(self.classes[1 - positive])
        means_yes = truth(label) and (isinstance(label, str) or other == -1 or truth(other) is False)
        return {positive: self.target if means_yes else names[positive]}


class ProspectorDraft(_OneByOne):
    remark = "A test with LN = 1 is one of several on its column, and the one that holds speaks for them all."

    def rules(self, column: Column, counts: Array, weights: Array | None) -> Iterator[Line]:
        tests = column.tests()
        for score, (place, name) in enumerate(self.names.items()):
            if weights is None:
                given, given_not = likelihoods(against_the_rest(counts, place)).T
                logs = np.log(given / given_not)
            else:
                logs = np.clip(weights[:, score], -self.strongest, self.strongest)
            ratios = [Number(float(f"{ratio:.{self.digits}g}")) for ratio in np.exp(logs)]
            if len(tests) == 2 and logs[0] * logs[1] <= 0:
                comment = (
                    f"{self._of(counts[1], place)}; otherwise in {counts[0, place]:,.0f} of {counts[0].sum():,.0f}"
                )
                yield Rule(tests[1], name, Ratios(ratios[1], ratios[0])), comment
                continue
            for test, ratio, found in zip(tests, ratios, counts, strict=True):
                yield Rule(test, name, Ratios(ratio, Number(1.0))), self._of(found, place)


class CertaintyDraft(_OneByOne):
    """Heckerman's reading: a factor λ on the odds is CF = 1 − 1/λ, or λ − 1 below 1. They then combine as odds do."""

    strongest = 28.0
    remark = "A conclusion is above 0 where it is more likely than not."

    def _factor(self, log_ratio: float) -> Number:
        return self._number(math.copysign(math.expm1(-min(abs(log_ratio), self.strongest)), log_ratio))

    def opening(self) -> Iterator[Line]:
        for place, name in self.names.items() if not self.classical else ():
            yield Start(name, self._factor(logit(self.prior[place]))), self._share(place)

    def rules(self, column: Column, counts: Array, weights: Array | None) -> Iterator[Line]:
        for score, (place, name) in enumerate(self.names.items()):
            if weights is None:
                hits, misses = without_zeros(against_the_rest(counts, place)).T
                change, prior = hits / (hits + misses) - self.prior[place], self.prior[place]
                factors = [self._number(cf) for cf in change / np.where(change > 0, 1 - prior, prior)]
            else:
                factors = [self._factor(weight) for weight in weights[:, score]]
            for test, factor, found in zip(column.tests(), factors, counts, strict=True):
                yield Rule(test, name, Certainty(factor)), self._of(found, place)


class MassDraft(Draft):
    """Dempster's rule multiplies plausibilities, so each rule makes them proportional to its fitted factors."""

    strongest = 25.0

    def _names(self, inputs: set[str], positive: int) -> dict[int, str]:
        return self._tests()

    @property
    def scoring(self) -> Scoring:
        # Ignorance favours no class, so the rules themselves must carry how common each is.
        return super().scoring._replace(offset=np.zeros(len(self.scored)))

    def opening(self) -> Iterator[Line]:
        yield Values(self.target, tuple(map(as_value, self.classes))), self._tally(self.sizes)

    def _tally(self, counts: Array) -> str:
        order = np.argsort(-counts, kind="stable")
        return listing(f"{counts[place]:,.0f} {self.classes[place]}" for place in order if counts[place])

    def rules(self, column: Column, counts: Array, weights: Array | None) -> Iterator[Line]:
        # Each class's mass over that of the frame. Counting leaves one case's worth uncommitted.
        logs = None if weights is None else self._by_class(weights)
        excess = counts if logs is None else np.expm1(logs - logs.min(axis=1, keepdims=True))
        for test, row, found in zip(column.tests(), excess, counts, strict=True):
            whole = 1 + row.sum()
            unit = 10 ** (self.digits + math.floor(math.log10(whole * len(row) / 4 + 1)))
            masses = np.floor(row / whole * unit + 1e-6) / unit
            places = np.flatnonzero(masses).tolist() or [int(found.argmax())]
            sets = tuple((as_value(self.classes[place]),) for place in places)
            support = Support(sets, tuple(Number(float(masses[place])) for place in places))
            yield Rule(test, self.target, support), self._tally(found)


DRAFTS: dict[str, type[Draft]] = {
    "bayes": BayesDraft,
    "prospector": ProspectorDraft,
    "cf": CertaintyDraft,
    "ds": MassDraft,
}
