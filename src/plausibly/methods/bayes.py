"""Bayes' rule over exclusive hypotheses, with findings that are independent given each."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from plausibly.arrays import Array, Index, column, mixed
from plausibly.language import regions, write_name, write_number, write_premise
from plausibly.methods.interface import (
    NEGATED,
    ROUNDING,
    Effects,
    Method,
    Stage,
    View,
    Wires,
    Work,
    missing_priors,
    out_of_range,
)
from plausibly.model import (
    Atom,
    Given,
    Interval,
    Likelihood,
    Membership,
    Not,
    Or,
    Premise,
    Prior,
    Proposition,
    Statement,
)
from plausibly.problems import Flaw, error, warning
from plausibly.spelling import listing, quoted

#: How far rounded probabilities may miss a total of 1.
_SLACK = 0.001 + ROUNDING
#: As in P(E|S1) = 0.7, which is an answer.
_OBSERVATION = re.compile(r"S\d*")


@dataclass
class Finding:
    """A proposition, or all the tests on one variable, with each one's likelihood under each hypothesis."""

    name: str
    tests: dict[Premise, dict[str, Likelihood]] = field(default_factory=dict)


def _atom(premise: Premise) -> Atom | None:
    atom = premise.part if isinstance(premise, Not) else premise
    return atom if isinstance(atom, Atom) else None


class Bayes(Method):
    name = "bayes"
    shapes = (Likelihood, Prior)
    example = "P(fever | flu) = 0.9"
    forms = ("P",)

    @classmethod
    def adopt(cls, statements: Sequence[Statement]) -> Sequence[Statement]:
        hypotheses = [write_premise(s.subject) for s in statements if isinstance(s, Prior)]
        if not hypotheses or any(map(_OBSERVATION.fullmatch, hypotheses)):
            return statements
        adopted = list(statements)
        for position, statement in enumerate(statements):
            match statement:
                case Likelihood(Proposition(name), condition, p) if _OBSERVATION.fullmatch(condition):
                    adopted[position] = Given(name, write_number(p), "P", span=statement.span)
        return adopted

    @cached_property
    def findings(self) -> list[Finding]:
        found: dict[str, Finding] = {}
        for link in self.network.links:
            test = self.network.opened(link.premise)
            if isinstance(link, Likelihood) and (atom := _atom(test)):
                finding = found.setdefault(atom.name, Finding(atom.name))
                finding.tests.setdefault(test, {})[link.conclusion] = link
        return list(found.values())

    @cached_property
    def _total(self) -> float:
        return math.fsum(prior.probability.value for prior in self.network.priors.values())

    def prior(self, output: str) -> float:
        return self.network.priors[Proposition(output)].probability.value / self._total

    def reads(self, atom: Atom) -> bool:
        return isinstance(atom, Proposition)

    def stage(self, names: list[str], wires: Wires) -> "BayesStage":
        return BayesStage(self, names, wires)

    def flaws(self) -> Iterator[Flaw]:
        yield from self._prior_flaws()
        seen: set[tuple[Premise, str]] = set()
        for link in self.network.links:
            assert isinstance(link, Likelihood)
            yield from out_of_range(link.probability, "The likelihood", 0, 1)
            atom = _atom(test := self.network.opened(link.premise))
            if atom is None or atom.name in self.network.lets or atom.name in self.network.links_to:
                message = "A finding is one input, or one test on an input."
                yield error("finding", link.premise.span, message, "Give each part likelihoods of its own.")
            elif (test, link.conclusion) in seen:
                yield error("repeated", link.span, "This likelihood is stated twice.", "Keep one of them.")
            seen.add((test, link.conclusion))
        for finding in self.findings:
            yield from self._table_flaws(finding)
            yield from self._overlaps(finding)

    def _prior_flaws(self) -> Iterator[Flaw]:
        network = self.network
        flaws: list[Flaw] = []
        for prior in network.all(Prior):
            flaws += out_of_range(prior.probability, "The prior", 0, 1)
            name = write_premise(prior.subject)
            if not isinstance(prior.subject, Proposition) or prior.subject.name in network.evidence:
                fix = "Remove this line: it follows from the likelihoods. An answer goes on a GIVEN line."
                flaws.append(error("prior", prior.span, f"{quoted(name)} is not a hypothesis.", fix))
            elif prior.subject.name not in network.links_to:
                fix = f"Add P(finding | {name}) for every finding, or check the spelling."
                message = f"{quoted(prior.subject.name)} has a prior but no likelihoods."
                flaws.append(error("missing-likelihood", prior.span, message, fix, prior.subject.name))
        flaws += missing_priors(network)
        yield from flaws
        if network.priors and not flaws and abs(self._total - 1) > _SLACK:
            fix = "The hypotheses must cover every case once: correct a prior, or add one for the rest."
            yield error("prior-sum", network.all(Prior)[0].span, f"The priors add to {self._total:g}, not 1.", fix)

    def _table_flaws(self, finding: Finding) -> Iterator[Flaw]:
        totals: dict[str, list[Likelihood]] = {}
        covered = regions.union([piece for test in finding.tests for piece in self._region(test)])
        left = regions.intersection(regions.complement(covered), self.network.domain(finding.name))
        exhaustive = len(finding.tests) > 1 and not left
        for test, stated in finding.tests.items():
            for name, link in stated.items():
                totals.setdefault(name, []).append(link)
            if lacking := len(self.network.links_to) - len(stated):
                first = next(name for name in self.network.links_to if name not in stated)
                others = f" and {lacking - 1} more" if lacking > 1 else ""
                message = f"{quoted(write_premise(test))} has no likelihood under {quoted(first)}{others}."
                fix = f"Add P({write_premise(test)} | {write_name(first)}) = …"
                yield error("missing-likelihood", next(iter(stated.values())).span, message, fix, finding.name)
        for name, links in totals.items():
            total = sum(link.probability.value for link in links)
            if total < 1 - _SLACK and len(links) == len(finding.tests) and exhaustive:
                message = (
                    f"The tests on {quoted(finding.name)} cover every case, yet add to {total:g} under {quoted(name)}."
                )
                yield warning("likelihood-sum", links[-1].span, message, "Correct them so that they add to 1.")
            elif len(links) > 1 and total > 1 + _SLACK:
                message = f"The likelihoods of {quoted(finding.name)} under {quoted(name)} add to {total:g}."
                yield error("range", links[-1].span, message, "Tests on one variable share a total of at most 1.")

    def _region(self, test: Premise) -> regions.Region:
        atom = _atom(test)
        if isinstance(atom, Interval | Membership):
            region = self.network.region(atom)
        else:
            return regions.EVERYWHERE
        if isinstance(test, Not):
            return regions.intersection(regions.complement(region), self.network.domain(atom.name))
        return region

    def _overlaps(self, finding: Finding) -> Iterator[Flaw]:
        tests = list(finding.tests)
        if len(tests) == 1:
            return
        if isinstance(_atom(tests[1]), Proposition):
            extra = next(iter(finding.tests[tests[1]].values()))
            message = f"The likelihood of {quoted(extra.label)} is 1 minus that of its opposite."
            yield error("repeated", extra.span, message, "Remove these lines.")
            return
        pieces = [(low, high, position) for position, test in enumerate(tests) for low, high in self._region(test)]
        for (_, end, first), (start, _, second) in pairwise(sorted(pieces)):
            if start <= end:
                earlier, later = (next(iter(finding.tests[tests[i]].values())) for i in sorted((first, second)))
                message = f"{quoted(later.label)} and {quoted(earlier.label)} can both hold."
                fix = "Tests on one variable must not overlap. Where none of them holds, the remainder is used."
                yield error("overlap", later.premise.span, message, fix)
                return


class Table(NamedTuple):
    """Findings with equally many outcomes: each of their tests, and then "none of them"."""

    findings: list[Finding]
    #: Rows of the outcomes' probabilities in a case, by finding and outcome.
    rows: Index
    #: By finding, outcome, hypothesis and (in a plan with changed numbers) case.
    likelihood: Array
    marginal: Array
    ratio: Array

    def factors(self, rows: Array, hypotheses: slice = slice(None)) -> Array:
        """Σ p·P(E|H)/P(E) over the outcomes, by finding, hypothesis and case. An unknown finding gives 1."""
        weights = rows.take(self.rows, 0)
        factors = mixed(self.ratio[:, :, hypotheses].swapaxes(1, 2), weights)
        factors += (weights.max(axis=1) == 0)[:, None]
        if not self.marginal.all():
            factors *= ~((weights > 0) & (self.marginal[:, :, 0] == 0)).any(axis=1)[:, None]
        return factors


@dataclass(frozen=True)
class FindingTrace:
    """Lists run over the outcomes, and inner lists and `factors` over the hypotheses."""

    finding: Finding
    weights: list[float]
    likelihoods: list[list[float]]
    marginals: list[float]
    factors: list[float]


@dataclass(frozen=True)
class Trace:
    hypotheses: list[str]
    priors: list[float]
    findings: list[FindingTrace]
    values: list[float]


def _outcome(step: FindingTrace) -> str:
    *tests, none = step.weights
    if none == 1:
        return (
            f"NOT {write_premise(Or(tuple(step.finding.tests)))}"
            if len(tests) == 1
            else f"an unlisted {step.finding.name}"
        )
    return write_premise(list(step.finding.tests)[tests.index(max(tests))])


class BayesStage(Stage[Array]):
    """The state is each hypothesis's summed log factor."""

    def __init__(self, method: Bayes, names: list[str], wires: Wires) -> None:
        self._findings = method.findings
        self.outputs = names
        self.atoms = [Proposition(name) for name in names]
        prior = column([method.number(method.network.priors[atom].probability) for atom in self.atoms])
        self.prior = prior / prior.sum(axis=0)
        by_size = groupby(sorted(method.findings, key=lambda f: len(f.tests)), key=lambda f: len(f.tests))
        self.tables = [self._table(method, list(findings), wires) for _, findings in by_size]

    def _table(self, method: Bayes, findings: list[Finding], wires: Wires) -> Table:
        stated = [test[name] for f in findings for test in f.tests.values() for name in self.outputs]
        numbers = column([method.number(link.probability) for link in stated])
        numbers = numbers.reshape(len(findings), -1, len(self.outputs), numbers.shape[1])
        rest = 1 - numbers.sum(axis=1, keepdims=True)
        if numbers.shape[1] > 1:
            rest *= rest > ROUNDING
        likelihood = np.concatenate([numbers, rest], axis=1)
        marginal = (likelihood * self.prior).sum(axis=2, keepdims=True)
        tests = wires.rows([test for f in findings for test in f.tests]).reshape(len(findings), -1)
        none = wires.rows([Or(tuple(f.tests)) for f in findings], NEGATED)
        ratio = np.where(marginal > 0, likelihood / marginal, 0.0)
        return Table(findings, np.column_stack([tests, none]), likelihood, marginal, ratio)

    def work(self, rows: Array) -> Work[Array]:
        total = np.zeros((len(self.outputs), rows.shape[1]))
        for table in self.tables:
            factors = table.factors(rows)
            total += np.log(factors, out=factors).sum(axis=0)
        weight = total + np.log(self.prior)
        weight = np.exp(weight - weight.max(axis=0))
        return Work(rows, np.where(total.any(axis=0), weight / weight.sum(axis=0), self.prior), total)

    def signal(self, work: Work[Array], view: View) -> Array:
        return 1 - work.value if view.negated != view.shortfall else work.value

    def effects(self, work: Work[Array], output: int) -> Effects:
        """One row for each likelihood: its finding's log factor where it holds, or on the last where none does."""
        links, effects, fired = [], [], []
        for table in self.tables:
            weights = work.rows.take(table.rows, 0)
            holds = weights[:, :-1] > 0
            holds[:, -1] |= weights[:, -1] > 0
            links += [test[self.outputs[output]] for f in table.findings for test in f.tests.values()]
            effects += list(np.where(holds, np.log(table.factors(work.rows, slice(output, output + 1))), 0.0))
            fired += list(holds)
        return Effects(links, np.concatenate(effects), np.concatenate(fired))

    def clash(self, work: Work[Array], output: int, case: int) -> str:
        trace = self.trace(work, output, case)
        reasons = []
        for h, name in enumerate(trace.hypotheses):
            vetoes = [_outcome(step) for step in trace.findings if step.factors[h] == 0]
            reasons.append(f"{quoted(name)} by {listing(vetoes) or 'its prior'}")
        return f"every hypothesis is ruled out: {listing(reasons)}"

    def trace(self, work: Work[Array], output: int, case: int) -> Trace:
        rows, steps = work.rows[:, case : case + 1], {}
        for table in self.tables:
            numbers = (rows[table.rows], table.likelihood, table.marginal[:, :, 0], table.factors(rows))
            for finding, *row in zip(table.findings, *(n[..., 0].tolist() for n in numbers), strict=True):
                steps[finding.name] = FindingTrace(finding, *row)
        ordered = [steps[finding.name] for finding in self._findings]
        return Trace(self.outputs, self.prior[:, 0].tolist(), ordered, work.value[:, case].tolist())
