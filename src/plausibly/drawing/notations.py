"""What differs by method in a drawing."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from plausibly.drawing import svg
from plausibly.drawing.eh_line import eh_line_svg
from plausibly.engine.outcome import Outcome
from plausibly.methods.bayes import Bayes
from plausibly.methods.certainty import CertaintyFactors, certainty
from plausibly.methods.evidence import DempsterShafer
from plausibly.methods.frames import support
from plausibly.methods.prospector import Prospector, ratios
from plausibly.model import Link

#: A factor of this size, or of its inverse, gets the thickest line.
_STRONGEST = math.log(100)
MAX_CHARTS = 12


class Written(NamedTuple):
    """A rule's strength as the base states it. `lean` is above 0 if a premise that holds speaks for the conclusion."""

    text: str
    lean: float


class Chart(NamedTuple):
    link: Link
    svg: str


def _factor(effect: float) -> tuple[str, float]:
    return "×" + svg.short(math.exp(effect) if effect < 700 else math.inf), min(1.0, abs(effect) / _STRONGEST)


def _shift(effect: float) -> tuple[str, float]:
    return svg.signed(effect), min(1.0, abs(effect))


def _likelihoods(outcome: Outcome, name: str) -> dict[str, Written]:
    trace = outcome.evaluation.trace(name)
    h, found = trace.hypotheses.index(name), {}
    for step in trace.findings:
        if len(step.finding.tests) == 1:
            likelihood = step.likelihoods[0][h]
            found[step.finding.name] = Written(f"P {svg.short(likelihood)}", likelihood - step.marginals[0])
    return found


def _links(outcome: Outcome, name: str) -> list[Link]:
    return outcome.plan.network.links_to[outcome.plan.subjects[name]]


def _ratios(outcome: Outcome, name: str) -> dict[str, Written]:
    pairs = {link.label: (ratios(link).ls.value, ratios(link).ln.value) for link in _links(outcome, name)}
    return {label: Written(f"{svg.short(ls)}, {svg.short(ln)}", ls - ln) for label, (ls, ln) in pairs.items()}


def _certainties(outcome: Outcome, name: str) -> dict[str, Written]:
    found = {}
    for link in _links(outcome, name):
        stated = certainty(link)
        cf, mb, md = (number.value if number else 0.0 for number in (stated.cf, stated.mb, stated.md))
        text = f"CF {svg.short(cf)}" if stated.cf else f"{svg.short(mb)}, {svg.short(md)}"
        found[link.label] = Written(text, cf + mb - md)
    return found


def _supports(outcome: Outcome, name: str) -> dict[str, Written]:
    method = outcome.plan.method
    assert isinstance(method, DempsterShafer)
    frame, found = method.frames[outcome.plan.subjects[name]], {}
    for link in _links(outcome, name):
        names_it = any(subset & frame.outputs[name] for subset in frame.sets(link))
        factors = ", ".join(svg.short(factor.value) for factor in support(link).factors)
        found[link.label] = Written(factors, 1 if names_it else -1)
    return found


def _eh_lines(outcome: Outcome, name: str, lang: str) -> list[Chart]:
    trace = outcome.evaluation.trace(name)
    strongest = abs(outcome.evaluation.effects(name).effect[:, 0]).argsort(stable=True)[::-1][:MAX_CHARTS]
    return [Chart(trace.rules[i].link, eh_line_svg(trace.rules[i], trace.prior, lang)) for i in sorted(strongest)]


@dataclass(frozen=True)
class Notation:
    #: An effect in words, and its strength from 0 to 1.
    effect: Callable[[float], tuple[str, float]]
    #: The stated strengths of the rules on a conclusion, by their gate's name.
    written: Callable[[Outcome, str], dict[str, Written]]
    #: Whether the conclusions exclude each other. They then share one card, with one gate for each finding.
    exclusive: bool = False
    #: The details that bound a value, which are shown in place of its range.
    interval: tuple[str, str] | None = None
    charts: Callable[[Outcome, str, str], list[Chart]] | None = None


NOTATIONS = {
    Bayes.name: Notation(_factor, _likelihoods, exclusive=True),
    Prospector.name: Notation(_factor, _ratios, charts=_eh_lines),
    CertaintyFactors.name: Notation(_shift, _certainties),
    DempsterShafer.name: Notation(_shift, _supports, interval=("bel", "pl")),
}


def rule_charts(outcome: Outcome, name: str, lang: str = "en") -> list[Chart]:
    """The EH line of each rule on a conclusion, or of the strongest if it has many. Other methods have none."""
    charts = NOTATIONS[outcome.plan.method.name].charts
    return charts(outcome, outcome[name].name, lang) if charts else []
