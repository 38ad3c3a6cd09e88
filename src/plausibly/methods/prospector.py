"""Subjective Bayes (Duda, Hart and Nilsson, 1976)."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import NamedTuple

import numpy as np

from plausibly.arrays import Array, Segments, column, mixed
from plausibly.language import write_number, write_premise
from plausibly.methods.interface import (
    LOG_RANGE,
    SHARP,
    SHORTFALL,
    TINY,
    Effects,
    Method,
    Scale,
    Stage,
    View,
    Wires,
    Work,
    missing_priors,
    out_of_range,
)
from plausibly.model import (
    And,
    Atom,
    Given,
    Likelihood,
    Link,
    Membership,
    Not,
    Number,
    Premise,
    Prior,
    Proposition,
    Ratios,
    Rule,
    Statement,
    atoms_in,
    number_text,
)
from plausibly.problems import Flaw, error, warning
from plausibly.spelling import listing, quoted

#: A stated P(E) is "far" from the implied one when their odds differ by this factor.
_FAR = 3


def ratios(link: Link) -> Ratios:
    assert isinstance(link, Rule) and isinstance(link.strength, Ratios)
    return link.strength


class Prospector(Method):
    name = "prospector"
    shapes = (Ratios, Prior)
    example = "IF E THEN (2, 0.001) H"
    forms = ("C", "P")

    @classmethod
    def adopt(cls, statements: Sequence[Statement]) -> Sequence[Statement]:
        rules = [statement for statement in statements if isinstance(statement, Rule)]
        names = {rule.conclusion for rule in rules} | {a.name for rule in rules for a in atoms_in(rule.premise)}
        adopted: list[Statement] = []
        for statement in statements:
            adopted.append(statement)
            match statement:
                case Likelihood(Proposition(name), observation, p) if observation not in names:
                    adopted[-1] = Given(name, write_number(p), "P", span=statement.span)
                case Prior(Not(Membership() | Proposition() as atom), p) if 0 < p.value < 1:
                    adopted[-1] = replace(statement, subject=atom, probability=Number(1 - p.value))
                case Rule(conclusion=name, strength=Ratios(prior=Number() as p)):
                    adopted.append(Prior(Proposition(name, span=p.span), p, span=p.span))
        return adopted

    def unknown(self, atom: Atom, negated: bool) -> float | Array:
        prior = self.network.priors.get(atom)
        probability = self.number(prior.probability) if prior else 0.5
        return 1 - probability if negated else probability

    def scale(self, name: str) -> Scale:
        prior = self.network.priors.get(Proposition(name))
        return Scale(0.0, prior.probability.value if prior else 0.5, graded=prior is not None)

    def prior(self, output: str) -> float:
        return self.network.priors[Proposition(output)].probability.value

    def reads(self, atom: Atom) -> bool:
        return isinstance(atom, Proposition)

    @cached_property
    def _named_priors(self) -> dict[tuple[str, bool], float | Array]:
        return {}

    def premise_prior(self, premise: Premise, negated: bool = False) -> float | Array:
        """The premise with nothing known. NOT goes to the atoms as in the engine, so that the two agree exactly."""
        if isinstance(premise, Not):
            return self.premise_prior(premise.part, not negated)
        if not isinstance(premise, Atom):
            operation = np.minimum if isinstance(premise, And) != negated else np.maximum
            return reduce(operation, (self.premise_prior(part, negated) for part in premise.parts))
        if premise.name not in self.network.lets:
            return self.unknown(premise, negated)
        if (key := (premise.name, negated)) not in self._named_priors:
            self._named_priors[key] = self.premise_prior(self.network.lets[premise.name].premise, negated)
        return self._named_priors[key]

    def stage(self, names: list[str], wires: Wires) -> "OddsStage":
        return OddsStage(self, names, wires)

    def flaws(self) -> Iterator[Flaw]:
        for prior in self.network.all(Prior):
            yield from self._prior_flaws(prior)
        yield from missing_priors(self.network)
        for link in self.network.links:
            yield from self._ratio_flaws(link)

    def _prior_flaws(self, prior: Prior) -> Iterator[Flaw]:
        if not 0 < prior.probability.value < 1:
            message = f"The prior {write_number(prior.probability)} is not strictly between 0 and 1."
            fix = "No evidence could move a prior of 0 or 1. What is known goes on a GIVEN line."
            yield error("range", prior.probability.span, message, fix)
        elif not isinstance(prior.subject, Atom) or prior.subject.name in self.network.lets:
            message = "The prior of a compound or named premise follows from the priors of its parts."
            yield error("prior", prior.span, message, "Give each part its own prior.")

    def _ratio_flaws(self, link: Link) -> Iterator[Flaw]:
        strength = ratios(link)
        ls, ln = strength.ls.value, strength.ln.value
        if min(ls, ln) < 0:
            advice = "A ratio below 1 speaks against; for weights W+ and W−, write exp(W)."
            yield from out_of_range(strength.ls, "LS", 0, math.inf, advice)
            yield from out_of_range(strength.ln, "LN", 0, math.inf, advice)
        elif min(ls, ln) > 1 or max(ls, ln) < 1:
            side = "above" if ls > 1 else "below"
            message = f"LS and LN are both {side} 1, which no probabilities can give."
            fix = f"Put them on opposite sides of 1, or write ({number_text(ls)}, 1) if absence tells nothing."
            yield error("impossible-ratios", strength.span, message, fix)
        elif ls != 1 != ln:
            yield from self._implied_prior(link, ls, ln)

    def _implied_prior(self, link: Link, ls: float, ln: float) -> Iterator[Flaw]:
        network = self.network
        stated = all(atom in network.priors for atom in atoms_in(link.premise))
        if not stated or Proposition(link.conclusion) not in network.priors:
            return
        if any(atom.name in network.lets for atom in atoms_in(link.premise)):
            return
        prior, evidence = self.prior(link.conclusion), float(self.premise_prior(link.premise))
        if not (0 < prior < 1 and 0 < evidence < 1):
            return
        with np.errstate(all="ignore"):
            present, absent = prior * _lift(np.array([ls, ln]), np.array(prior))[0]
            implied = (prior - absent) / (present - absent)
            factor = implied / (1 - implied) * (1 - evidence) / evidence
        if factor > _FAR or factor < 1 / _FAR:
            name = f"P({write_premise(link.premise)})"
            message = f"{name} is {evidence:.3g}, but the LS, LN and P(H) of {link.label} imply {implied:.3g}."
            fix = "The EH line bends sharply at the prior. Bring the two closer, unless that is meant."
            yield warning("inconsistent-prior", link.premise.span, message, fix)


def _lift(ratio: Array, prior: Array) -> tuple[Array, Array]:
    """P(H|E)/P(H) and P(¬H|E)/P(¬H), when the odds of H are multiplied by `ratio`."""
    return 1 / (prior + (1 - prior) / ratio), 1 / (ratio * prior + (1 - prior))


class Lines(NamedTuple):
    """The EH lines of some rules: the prior of each premise, and the lifts at the three corners of its line."""

    evidence: Array
    no_evidence: Array
    #: By rule; for H and against it; with E present, at its prior and absent. Each is scaled for `read`.
    corners: Array

    def of(self, rules: slice) -> "Lines":
        return Lines(*(numbers[rules] for numbers in self))

    def read(self, degree: Array, shortfall: Array) -> tuple[Array, Array]:
        """P(H|S)/P(H) and P(¬H|S)/P(¬H), both times P(E)·P(¬E).

        Each is a mix of the line's three corners. No term is negative, so no digits cancel.
        """
        shares = np.empty((3, *degree.shape))
        present, middle, absent = shares
        np.minimum(degree, self.evidence, out=absent)
        np.subtract(degree, absent, out=present)
        np.minimum(shortfall, self.no_evidence, out=middle)
        middle *= absent
        np.subtract(self.evidence, absent, out=absent)
        sides = mixed(self.corners, shares.swapaxes(0, 1))
        return sides[:, 0], sides[:, 1]


@dataclass(frozen=True)
class RuleTrace:
    link: Link
    evidence: float
    evidence_prior: float
    if_present: float
    if_absent: float
    posterior: float
    odds: float
    factor: float


@dataclass(frozen=True)
class Trace:
    prior: float
    prior_odds: float
    rules: list[RuleTrace]
    log_factor: float
    value: float


class Odds(NamedTuple):
    """P(¬H|S), and the summed log factor unless the plain product could be taken."""

    against: Array
    log_factor: Array | None


class OddsStage(Stage[Odds]):
    def __init__(self, method: Prospector, names: list[str], wires: Wires) -> None:
        self.outputs = names
        self.atoms = [Proposition(name) for name in names]
        self.links = [link for name in names for link in method.network.links_to[name]]
        sizes = [len(method.network.links_to[name]) for name in names]
        self.segments = Segments(sizes)
        self.prior = column([method.unknown(atom, False) for atom in self.atoms])
        self._prior_against = 1 - self.prior
        self.from_summed_effects = lambda total: self.conclude(np.empty(0), total).value

        premises = [link.premise for link in self.links]
        evidence, prior = (
            column([method.premise_prior(p) for p in premises]),
            self.prior.repeat(sizes, axis=0),
        )
        ls, ln = (column([method.number(getattr(ratios(link), side)) for link in self.links]) for side in ("ls", "ln"))
        present, absent = _lift(ls, prior), _lift(ln, prior)
        reach = self.segments.reduce(np.add, np.maximum(np.abs(np.log(ls)), np.abs(np.log(ln))))
        self._in_range = bool((reach - np.log(self.prior)).max() < LOG_RANGE)
        sides = [
            np.stack(np.broadcast_arrays(yes * evidence, 1.0, no * (1 - evidence)), axis=1)
            for yes, no in zip(present, absent, strict=True)
        ]
        self.lines = Lines(evidence, 1 - evidence, np.stack(sides, axis=1))
        self.premise_rows = wires.rows(premises)
        sharp = wires.chained and bool(np.any(np.minimum(*present) < SHARP))
        self.shortfall_rows = wires.rows(premises, SHORTFALL) if sharp else None

    def _read(self, rows: Array, rules: slice | None = None) -> tuple[Array, Array]:
        lines, rules = (self.lines, slice(None)) if rules is None else (self.lines.of(rules), rules)
        degree = rows.take(self.premise_rows[rules], 0)
        exact = self.shortfall_rows
        return lines.read(degree, 1 - degree if exact is None else rows.take(exact[rules], 0))

    def _factors(self, rows: Array, rules: slice | None = None) -> Array:
        """O(H|S)/O(H) for each rule."""
        support, doubt = self._read(rows, rules)
        return support / doubt

    def log_factors(self, rows: Array, rules: slice | None = None) -> Array:
        return np.log(self._factors(rows, rules))

    def conclude(self, rows: Array, total: Array) -> Work[Odds]:
        """The posteriors from summed log factors."""
        doubt = np.exp(np.minimum(-total, 0)) * self._prior_against
        return self._posterior(rows, np.exp(np.minimum(total, 0)), doubt, total)

    def _posterior(self, rows: Array, factor: Array, doubt: Array, total: Array | None) -> Work[Odds]:
        # A factor of 1 returns the prior to the last bit. A steep chain would magnify any less.
        support = factor * self.prior
        whole = support + doubt
        return Work(rows, np.divide(support, whole, out=support), Odds(np.divide(doubt, whole, out=whole), total))

    def work(self, rows: Array) -> Work[Odds]:
        if self._in_range:
            product = self.segments.reduce(np.multiply, self._factors(rows))
            return self._posterior(rows, product, self._prior_against, None)
        return self.conclude(rows, self.segments.reduce(np.add, self.log_factors(rows)))

    def signal(self, work: Work[Odds], view: View) -> Array:
        against, total = work.state
        degree = against if view.negated != view.shortfall else work.value
        return degree if total is None else np.maximum(degree, TINY * np.isfinite(total))

    def effects(self, work: Work[Odds], output: int) -> Effects:
        rules = self.segments.rows(output)
        effect = self.log_factors(work.rows, rules)
        return Effects(self.links[rules], effect, effect != 0)

    def clash(self, work: Work[Odds], output: int, case: int) -> str:
        links, effect, _ = self.effects(work, output)
        proving, refuting = (
            listing(links[i].label for i in np.flatnonzero(effect[:, case] == end).tolist())
            for end in (np.inf, -np.inf)
        )
        return f"{quoted(self.outputs[output])} is certain by {proving} and impossible by {refuting}"

    def trace(self, work: Work[Odds], output: int, case: int) -> Trace:
        rules, prior = self.segments.rows(output), float(self.prior[output, 0])
        lines, prior_odds = self.lines.of(rules), prior / (1 - prior)
        support, doubt = (side[:, case] for side in self._read(work.rows, rules))
        numbers = (
            work.rows[self.premise_rows[rules], case],
            lines.evidence[:, 0],
            prior * (lines.corners[:, 0, 0] / lines.evidence)[:, 0],
            prior * (lines.corners[:, 0, 2] / lines.no_evidence)[:, 0],
            prior * support / (prior * support + (1 - prior) * doubt),
            prior_odds * support / doubt,
            support / doubt,
        )
        table = np.transpose(numbers).tolist()
        steps = [RuleTrace(link, *row) for link, row in zip(self.links[rules], table, strict=True)]
        return Trace(prior, prior_odds, steps, float(np.log(support / doubt).sum()), float(work.value[output, case]))
