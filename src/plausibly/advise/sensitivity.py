"""Which strengths and priors a result leans on: each is moved a tenth down and a tenth up, all in one batch."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from plausibly.arrays import Array
from plausibly.engine.inputs import Claim
from plausibly.engine.outcome import Outcome
from plausibly.language import write_name, write_premise, write_value
from plausibly.language.network import Network
from plausibly.model import (
    NOWHERE,
    Certainty,
    Likelihood,
    Number,
    Proposition,
    Ratios,
    Rule,
    Span,
    Start,
    Support,
    atoms_in,
)

#: Numbers tried times links. A base of over about 1,400 rules has only the numbers nearest to its goals tried.
MOST_WORK = 1 << 22
#: A level of rules costs as much to build and work as this many links.
_LEVEL = 8
_STEP, _AT_ONCE = 0.1, 256


class Sensitivity(NamedTuple):
    """The goal that a number moves most has the `values` when the number is moved to `tried`."""

    name: str
    line: int
    number: float
    tried: tuple[float, float]
    goal: str
    values: tuple[float, float]
    swing: float


class Dial(NamedTuple):
    """A written number, whose size may move between `least` and `most`."""

    name: str
    number: Number
    least: float = 0.0
    most: float = 1.0

    def settings(self) -> tuple[float, float]:
        """Never more than halfway to a limit, where a number would change its meaning."""
        size, sign = abs(self.number.value), math.copysign(1, self.number.value)
        smaller = max(size * (1 - _STEP), (size + self.least) / 2)
        larger = max(size, min(size * (1 + _STEP), (size + self.most) / 2))
        return min(sign * smaller, sign * larger), max(sign * smaller, sign * larger)


def sensitivities(outcome: Outcome) -> tuple[list[Sensitivity], int]:
    """The numbers that move a goal, most first; and how many were not tried."""
    plan = outcome.plan
    every = [d for d in _dials(outcome) if 0 < abs(d.number.value) < math.inf and d.number.span != NOWHERE]
    goals, found = [plan.rows[goal] for goal in plan.goals], []
    present = outcome.evaluation.values[goals, :, None]
    tried = every[: max(1, MOST_WORK // (len(plan.network.links) + _LEVEL * len(plan.stages)))]
    for start in range(0, len(tried), _AT_ONCE):
        dials = tried[start : start + _AT_ONCE]
        numbers = np.array([[dial.number.value] for dial in dials]).repeat(2 * len(dials), axis=1)
        np.einsum("iij->ij", numbers.reshape(len(dials), -1, 2))[:] = [dial.settings() for dial in dials]
        changes = {dial.number.span: row for dial, row in zip(dials, numbers, strict=True)}
        values = plan.changed(changes).evaluate(_answers(outcome, changes, 2 * len(dials))).values[goals]
        values = values.reshape(len(goals), -1, 2)
        values = np.where(np.isnan(values), present, values)
        swings = np.maximum(values.max(axis=2), present[..., 0]) - np.minimum(values.min(axis=2), present[..., 0])
        for i, (dial, goal) in enumerate(zip(dials, swings.argmax(axis=0).tolist(), strict=True)):
            if (swing := swings.item(goal, i)) > 1e-12 * abs(present.item(goal)):
                place = (dial.name, plan.source.line(dial.number.span), dial.number.value, dial.settings())
                found.append(Sensitivity(*place, plan.goals[goal], tuple(values[goal, i].tolist()), swing))
    return sorted(found, key=lambda item: (-item.swing, item.line)), len(every) - len(tried)


def _answers(outcome: Outcome, changes: dict[Span, Array], cases: int) -> Array:
    """The case, for each setting. An answer on the −5…5 scale is relative to its prior, so it moves with it."""
    answers = outcome.evaluation.answers.repeat(cases, axis=1)
    for name, ((found, row, form), answer, _) in outcome.replies.items():
        prior = outcome.plan.network.priors.get(Proposition(name))
        if form and isinstance(found, Claim) and prior and prior.probability.span in changes:
            centres = changes[prior.probability.span]
            for case in np.flatnonzero(centres != prior.probability.value):
                answers[row, case] = replace(found, scale=found.scale._replace(centre=centres[case])).encode(
                    answer, form
                )
    return answers


def _dials(outcome: Outcome) -> Iterator[Dial]:
    """The priors and strengths of each conclusion, from the goals downwards; then the priors of the inputs."""
    network = outcome.plan.network
    priors: dict[str, list[Dial]] = defaultdict(list)
    for subject, prior in network.priors.items():
        priors[atoms_in(subject)[0].name].append(Dial(f"P({write_premise(subject)})", prior.probability))
    for start in network.all(Start):
        priors[start.name].append(Dial(f"CF0({write_name(start.name)})", start.cf))
    totals: dict[tuple[str, str], float] = defaultdict(float)
    for stated in network.all(Likelihood):
        totals[_finding(network, stated), stated.conclusion] += stated.probability.value
    known = {name for name, reply in outcome.replies.items() if not math.isnan(reply.number)}
    for name in (name for level in reversed(network.levels) for name in level):
        yield from priors[name]
        for link in network.links_to[name]:
            if isinstance(link, Rule):
                yield from _strengths(link)
            elif (finding := _finding(network, link)) in known:
                room = 1 - totals[finding, name]
                yield Dial(f"P({link.label} | {write_name(name)})", link.probability, 0, link.probability.value + room)
    yield from (dial for name in network.input_names for dial in priors[name])


def _finding(network: Network, link: Likelihood) -> str:
    return next(iter(network.atoms_under([link.premise])))


def _strengths(rule: Rule) -> Iterator[Dial]:
    match rule.strength:
        case Ratios(ls, ln):
            for kind, ratio, other in (("LS", ls, ln), ("LN", ln, ls)):
                # LS and LN stay on opposite sides of 1.
                above = ratio.value > 1 or (ratio.value == 1 and other.value < 1)
                yield Dial(f"{kind}({rule.label})", ratio, *((1.0, math.inf) if above else (0.0, 1.0)))
        case Certainty(cf, mb, md):
            yield from (Dial(f"{kind}({rule.label})", n) for kind, n in (("CF", cf), ("MB", mb), ("MD", md)) if n)
        case Support(sets, factors):
            room = 1 - math.fsum(factor.value for factor in factors)
            for values, factor in zip(sets, factors, strict=True):
                which = f": {write_value(values[0])}" if len(sets) > 1 else ""
                yield Dial(f"CF({rule.label}{which})", factor, 0, factor.value + room)
