"""Certainty factors (Shortliffe and Buchanan, 1975)."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from plausibly.arrays import Array, Mask, Segments, column
from plausibly.methods.contributions import Firing, Products
from plausibly.methods.interface import (
    LOG_RANGE,
    ROUNDING,
    SHARP,
    SHORTFALL,
    TINY,
    Effects,
    Method,
    Stage,
    View,
    Wires,
    Work,
    out_of_range,
)
from plausibly.model import (
    Atom,
    Certainty,
    Combine,
    Link,
    Proposition,
    Rule,
    Start,
    Threshold,
    Weighted,
    walk,
)
from plausibly.problems import Flaw, error
from plausibly.spelling import did_you_mean, listing, quoted

COMBINATIONS = ("emycin", "difference", "max")
#: A premise within this share of a threshold is at it, so that 0.7 × 0.3 reaches 0.21.
_AT_THRESHOLD = 1e-12


def certainty(link: Link) -> Certainty:
    assert isinstance(link, Rule) and isinstance(link.strength, Certainty)
    return link.strength


class CertaintyFactors(Method):
    name = "cf"
    shapes = (Certainty, Combine, Threshold, Start, Weighted)
    example = "IF E THEN H (0.8)"
    forms = ("CF", "CER", "F")
    low = -1.0
    details = ("mb", "md")

    @cached_property
    def threshold(self) -> float:
        stated = self.network.setting(Threshold)
        return stated.level.value if stated else 0.0

    @cached_property
    def combination(self) -> str:
        if stated := self.network.setting(Combine):
            return stated.name
        return "emycin" if all(certainty(link).cf for link in self.network.links) else "difference"

    @cached_property
    def starts(self) -> dict[str, Start]:
        return {start.name: start for start in self.network.all(Start)}

    def prior(self, output: str) -> float:
        return self.starts[output].cf.value if output in self.starts else 0.0

    def reads(self, atom: Atom) -> bool:
        return isinstance(atom, Proposition)

    def bar(self, link: Link) -> float:
        """What the premise must exceed for the rule to fire."""
        own = certainty(link).threshold
        return max(self.threshold * (1 + _AT_THRESHOLD), own.value * (1 - _AT_THRESHOLD) if own else 0.0)

    def strengths(self, source: Link | Start) -> tuple[float | Array, float | Array]:
        """The belief and the disbelief that a certain premise gives."""
        written = Certainty(source.cf) if isinstance(source, Start) else certainty(source)
        if written.cf:
            cf = self.number(written.cf)
            return np.maximum(cf, 0.0), np.maximum(-cf, 0.0)
        return self.number(written.mb) if written.mb else 0.0, self.number(written.md) if written.md else 0.0

    def stage(self, names: list[str], wires: Wires) -> "CertaintyStage":
        return CertaintyStage(self, names, wires)

    def flaws(self) -> Iterator[Flaw]:
        network = self.network
        for link in network.links:
            written = certainty(link)
            ratio_hint = "LS and LN go before the conclusion: THEN (2, 0.001) H." if written.threshold else ""
            yield from out_of_range(written.cf, "CF", -1, 1, ratio_hint)
            for number, what in (
                (written.mb, "MB"),
                (written.md, "MD"),
                (written.threshold, "The threshold λ"),
            ):
                yield from out_of_range(number, what, 0, 1)
        for premise in network.premises:
            for part in walk(premise):
                if isinstance(part, Weighted):
                    weights = [weight.value for weight in part.weights]
                    if min(weights) < 0 or not 0 < sum(weights) < np.inf:
                        message = "Weights cannot be negative, and must add to a positive number."
                        yield error("range", part.span, message, "To count a part against, put NOT before it.")
        for start in network.all(Start):
            yield from out_of_range(start.cf, "CF0", -1, 1)
            if start.name not in network.links_to:
                message = f"CF0 starts a conclusion, but no rule concludes {quoted(start.name)}."
                yield error("name", start.span, message, "For an input, write GIVEN.", start.name)
        for threshold in network.all(Threshold):
            if not 0 <= threshold.level.value < 1:
                message = "THRESHOLD must be at least 0 and below 1."
                yield error("range", threshold.level.span, message, "EMYCIN used THRESHOLD 0.2.")
        for combine in network.all(Combine):
            if combine.name not in COMBINATIONS:
                fix = f"Use {listing(COMBINATIONS)}.{did_you_mean(combine.name, COMBINATIONS)}"
                yield error("name", combine.span, f"There is no combination {quoted(combine.name)}.", fix)


class Term(NamedTuple):
    """One contribution to belief (side 0) or to disbelief (side 1). That of CF0 has no link."""

    link: Link | None
    side: int
    strength: float | Array


@dataclass(frozen=True)
class RuleTrace:
    link: Link
    evidence: float
    fired: bool
    belief: float
    disbelief: float


@dataclass(frozen=True)
class Trace:
    start: float
    rules: list[RuleTrace]
    mb: float
    md: float
    #: ln(1 − MB) and ln(1 − MD).
    log_doubts: tuple[float, float]
    value: float


class CertaintyStage(Stage[Array | None]):
    """The state is ln(1 − MB) for each conclusion, stacked on ln(1 − MD); None where no logarithm was needed."""

    def __init__(self, method: CertaintyFactors, names: list[str], wires: Wires) -> None:
        self._method = method
        self.outputs = names
        self.atoms = [Proposition(name) for name in names]
        groups = self._groups()
        self.places = np.array(sorted(groups, key=lambda place: len(groups[place])), dtype=np.intp)
        self._group_at = {int(place): group for group, place in enumerate(self.places)}
        self.segments = Segments([len(groups[place]) for place in self._group_at])
        self.terms = [term for place in self._group_at for term in groups[place]]

        premises = [term.link.premise if term.link else None for term in self.terms]
        self.premise_rows = wires.rows(premises)
        self._loss = -column([term.strength for term in self.terms])
        bars = column([method.bar(term.link) if term.link else 0.0 for term in self.terms])
        self._firing = Firing(self.premise_rows, bars if bars.any() else None, self._loss)
        sharp = wires.chained and bool(np.any(1 + self._loss < SHARP))
        self.shortfall_rows = wires.rows(premises, SHORTFALL) if sharp else None
        self._gather = np.minimum if method.combination == "max" else np.add
        self._divided = method.combination == "emycin"
        least = self.segments.reduce(np.add, np.log(np.maximum(1 + self._loss, 1e-16))).min()
        in_range = not sharp and method.combination != "max" and least > -LOG_RANGE
        self._products = Products(self._firing, self.segments, self.places, 2 * len(names)) if in_range else None

    def _groups(self) -> dict[int, list[Term]]:
        """The terms behind each row of the state."""
        groups: dict[int, list[Term]] = {}
        for output, name in enumerate(self.outputs):
            start = self._method.starts.get(name)
            for source in (*([start] if start else []), *self._method.network.links_to[name]):
                link = None if isinstance(source, Start) else source
                sides = self._method.strengths(source)
                acting = [side for side in (0, 1) if np.count_nonzero(sides[side])]
                for side in acting or [0]:
                    groups.setdefault(side * len(self.outputs) + output, []).append(Term(link, side, sides[side]))
        return groups

    def log_doubts(self, rows: Array) -> Array:
        """ln(1 − contribution) for each term."""
        losses = self._firing.losses(rows)
        if self.shortfall_rows is None:
            return np.log1p(losses, out=losses)
        doubt = 1 + self._loss - self._loss * rows.take(self.shortfall_rows, 0)
        return np.where(losses < -0.5, np.log(doubt), np.log1p(losses))

    def gathered(self, rows: Array) -> Array:
        """The state for some premises."""
        state = np.zeros((2 * len(self.outputs), rows.shape[1]))
        state[self.places] = self.segments.reduce(self._gather, self.log_doubts(rows))
        return state

    def conclude(self, rows: Array, state: Array) -> Work[Array | None]:
        belief, disbelief = state[: len(self.outputs)], state[len(self.outputs) :]
        # ln((1 − MD)/(1 − MB)); NaN where both are certain, and 0 where only rounding tells them apart.
        lead = disbelief - belief
        size = np.abs(lead)
        size *= size >= np.maximum(belief, disbelief) * -ROUNDING
        value = np.copysign(np.expm1(-size), lead) + 0.0
        if not self._divided:
            value *= np.exp(np.maximum(belief, disbelief))
        return Work(rows, value, state)

    def work(self, rows: Array) -> Work[Array | None]:
        if self._products is None:
            return self.conclude(rows, self.gathered(rows))
        lost, doubts = self._products.gather(rows)
        count = len(self.outputs)
        unbelieved, undisbelieved = doubts[:count], doubts[count:]
        # MB·(1 − MD) − MD·(1 − MB) is MB − MD, and keeps its digits when both are near 0 or both near 1.
        belief = lost[:count] * undisbelieved
        lead = lost[count:] * unbelieved
        lead -= belief
        belief *= -ROUNDING
        np.putmask(lead, np.abs(lead) <= belief, 0.0)
        room = np.maximum(unbelieved, undisbelieved, out=belief)
        lead /= room if self._divided else room > 0
        return Work(rows, lead, None)

    def _state(self, work: Work[Array | None]) -> Array:
        return self.gathered(work.rows) if work.state is None else work.state

    def signal(self, work: Work[Array | None], view: View) -> Array:
        degree = -work.value if view.negated else work.value
        if not view.shortfall:
            return degree
        own, other = np.split(self._state(work), 2)[:: -1 if view.negated else 1]
        exact = np.exp(own - other) if self._divided else np.exp(own) - np.expm1(other)
        return np.where(degree > 0.5, np.maximum(exact, TINY * np.isfinite(own)), 1 - degree)

    def detail(self, work: Work[Array | None], field: str) -> Array:
        lost = self._products.gather(work.rows)[0] if self._products else np.expm1(self._state(work))
        return 0.0 - np.split(lost, 2)[self._method.details.index(field)]

    def _by_link(self, work: Work[Array | None], output: int) -> tuple[list[Link], Array, Array, Mask]:
        """The links to a conclusion, their premises, their contributions by side, and whether they fired."""
        links = self._method.network.links_to[self.outputs[output]]
        position = {link.label: i for i, link in enumerate(links)}
        degrees = np.empty((len(links), work.rows.shape[1]))
        contributions = np.zeros((2, *degrees.shape))
        for place in (output, len(self.outputs) + output):
            if place in self._group_at:
                terms = self.segments.rows(self._group_at[place])
                found = zip(
                    self.terms[terms], self.premise_rows[terms], self._firing.of(terms).losses(work.rows), strict=True
                )
                for term, row, loss in found:
                    if term.link:
                        degrees[position[term.link.label]] = work.rows[row]
                        contributions[term.side, position[term.link.label]] -= loss
        return links, degrees, contributions, degrees > column([self._method.bar(link) for link in links])

    def effects(self, work: Work[Array | None], output: int) -> Effects:
        links, _, (belief, disbelief), fired = self._by_link(work, output)
        return Effects(links, belief - disbelief, fired)

    def clash(self, work: Work[Array | None], output: int, case: int) -> str:
        certain = np.isinf(self.log_doubts(work.rows)[:, case])

        def named(place: int) -> str:
            terms = self.segments.rows(self._group_at[place])
            found = zip(self.terms[terms], certain[terms], strict=True)
            return listing(term.link.label if term.link else "CF0" for term, sure in found if sure)

        refuting = named(len(self.outputs) + output)
        return f"{quoted(self.outputs[output])} is certain by {named(output)} and impossible by {refuting}"

    def trace(self, work: Work[Array | None], output: int, case: int) -> Trace:
        links, degrees, (belief, disbelief), fired = self._by_link(work, output)
        columns = (numbers[:, case].tolist() for numbers in (degrees, fired, belief, disbelief))
        rules = [RuleTrace(*row) for row in zip(links, *columns, strict=True)]
        logs = self._state(work)[output :: len(self.outputs), case]
        mb, md = (0.0 - np.expm1(logs)).tolist()
        start, value = self._method.prior(self.outputs[output]), float(work.value[output, case])
        return Trace(start, rules, mb, md, (float(logs[0]), float(logs[1])), value)
