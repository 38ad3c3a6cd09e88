"""The rules that never fire, and those without which a base would do better."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from plausibly.arrays import Array
from plausibly.engine import Evaluation
from plausibly.language import write_name, write_statement
from plausibly.learning.sampling import at_random
from plausibly.learning.trial import Trial
from plausibly.model import Certainty, Link, Ratios, Rule, Span, Support

#: Taking out every rule in turn takes time as their square, so a larger base is judged by its inputs.
MOST_RULES_SINGLY = 400
_WORK = 300_000_000


class Part(NamedTuple):
    """A rule, or an input with all its rules. `gain` is how far the mean loss falls without it."""

    name: str
    line: int
    text: str
    gain: float | None = None


def _part(trial: Trial, link: Link) -> Part:
    unlabelled = replace(link, label="")
    return Part(link.label, trial.plan.source.line(link.span), write_statement(unlabelled))


def never_fired(trial: Trial) -> list[Part]:
    """A test in `bayes` is listed once, for all its likelihoods."""
    plan = trial.plan
    fired: set[str] = set()
    outputs = {subject: output for output, subject in plan.subjects.items()}

    def visit(block: slice, evaluation: Evaluation) -> None:
        for subject, output in outputs.items():
            if not fired.issuperset(link.label for link in plan.network.links_to[subject]):
                effects = evaluation.effects(output)
                fired.update(effects.links[i].label for i in np.flatnonzero(effects.fired.any(axis=1)).tolist())

    trial.evaluate(visit)
    silent = {link.label: link for link in reversed(plan.network.links) if link.label not in fired}
    return sorted((_part(trial, link) for link in silent.values()), key=lambda part: part.line)


def harmful(trial: Trial) -> list[Part]:
    """Worst first. A gain within its standard error is left to chance."""
    links = trial.plan.network.links
    singly = len(links) <= MOST_RULES_SINGLY and isinstance(links[0], Rule)
    runs = len(links) if singly else len(trial.plan.inputs)
    trial = trial.take(at_random(len(trial), max(1000, _WORK // (runs * (len(links) + trial.plan.wiring.height)))))
    losses, found = trial.losses(trial.values()), []
    for part, values in _without_each_rule(trial) if singly else _without_each_input(trial):
        gains = losses - trial.losses(values)
        if gains.mean() > max(gains.std() / np.sqrt(len(gains)), 1e-4):
            found.append(part._replace(gain=float(gains.mean())))
    return sorted(found, key=lambda part: -(part.gain or 0))


def _without_each_rule(trial: Trial) -> Iterator[tuple[Part, Array]]:
    for rule in trial.plan.network.links:
        assert isinstance(rule, Rule)
        yield _part(trial, rule), trial.values(trial.plan.changed(_neutral(rule)))


def _neutral(rule: Rule) -> dict[Span, float]:
    match rule.strength:
        case Ratios(ls, ln):
            return {ls.span: 1.0, ln.span: 1.0}
        case Certainty(cf, mb, md):
            return {number.span: 0.0 for number in (cf, mb, md) if number}
        case Support(factors=factors):
            return {number.span: 0.0 for number in factors}


def _without_each_input(trial: Trial) -> Iterator[tuple[Part, Array]]:
    for row, name in enumerate(trial.plan.inputs):
        answers = trial.answers.copy()
        answers[row] = np.nan
        line = trial.plan.source.line(trial.plan.network.atoms[name][0].span)
        yield Part(name, line, f"all the evidence of {write_name(name)}"), replace(trial, answers=answers).values()
