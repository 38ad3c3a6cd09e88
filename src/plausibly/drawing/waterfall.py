"""How a conclusion moves as the answers are taken in one by one. Every level in it is a value from the engine."""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from plausibly.arrays import Array
from plausibly.drawing import svg, words
from plausibly.drawing.cards import answer_text
from plausibly.drawing.network import structure_of
from plausibly.engine.outcome import Outcome

MAX_STEPS = 10
#: Of more answers than this, only the first are tried for a step of their own.
MAX_RANKED = 200
_WIDTH, _LEFT, _RIGHT, _ROW, _SIZE = 460, 170, 396, 28, 12


class Step(NamedTuple):
    """The value once these inputs, and those of the steps before, have their answers."""

    inputs: list[str]
    value: float


class _Bar(NamedTuple):
    labels: list[str]
    start: float
    end: float
    colour: str
    number: str


def steps(outcome: Outcome, name: str) -> list[Step]:
    """From nothing known to the whole case, always by the answer that moves the conclusion most.

    An answer that does nothing yet, such as half of an AND, shares the next step. Lesser answers share the last.
    """
    plan, structure = outcome.plan, structure_of(outcome.plan)
    behind = set(structure.behind([structure.card_of[name]]))
    rows = {n: r.slot.row for n, r in outcome.replies.items() if n in behind and not math.isnan(r.number)}
    answers, result = outcome.evaluation.answers, outcome[name].value

    def toggled(known: Array, inputs: list[str], answered: Array) -> Array:
        """The conclusion in the case `known`, with each of `inputs` in turn as it is in `answered`."""
        cases, changed = known.repeat(len(inputs), axis=1), [rows[n] for n in inputs]
        cases[changed, range(len(inputs))] = answered[changed, 0]
        blocks = np.array_split(cases, len(inputs) // plan.block_size + 1, axis=1)
        return np.concatenate([plan.evaluate(block).values[plan.rows[name]] for block in blocks])

    known = np.full_like(answers, np.nan)
    start = plan.evaluate(known).values.item(plan.rows[name])
    found = [Step([], outcome[name].prior if math.isnan(start) else start)]
    left, waiting = list(rows)[:MAX_RANKED], []
    if left:
        # Among answers that do nothing yet, the one that the whole case would miss most goes first.
        missed = np.nan_to_num(abs(toggled(answers, left, known) - result))
        left = [left[i] for i in np.argsort(-missed, stable=True)]
    for _ in range(min(len(left), 2 * MAX_STEPS)):
        if len(found) == MAX_STEPS:
            break
        levels = toggled(known, left, answers)
        best = int(np.nan_to_num(abs(levels - found[-1].value), nan=-1).argmax())
        waiting.append(left.pop(best))
        known[rows[waiting[-1]]] = answers[rows[waiting[-1]]]
        if not math.isnan(levels[best]) and _change(found[-1].value, levels[best]):
            found.append(Step(waiting, float(levels[best])))
            waiting = []
    rest = waiting + left + list(rows)[MAX_RANKED:]
    return [*found, Step(rest, result)] if rest else found


def _change(before: float, after: float) -> float:
    return 0.0 if math.isclose(before, after, rel_tol=1e-12) else after - before


def waterfall_svg(outcome: Outcome, name: str, lang: str = "en") -> str:
    """A bar for each answer that bears on a conclusion, from its value before that answer to its value after."""
    name = outcome[name].name
    found = steps(outcome, name)
    levels = [step.value for step in found]
    low, high = min(0.0, *levels), max(0.0, *levels)

    def place(value: float) -> float:
        return _LEFT + (value - low) / (high - low or 1) * (_RIGHT - _LEFT)

    bars = [_Bar([words.NOTHING_KNOWN.text(lang)], 0, levels[0], svg.MUTED, svg.short(levels[0]))]
    for before, step in pairwise(found):
        change = _change(before.value, step.value)
        colour = svg.FOR if change > 0 else svg.AGAINST if change < 0 else svg.MUTED
        answers = [f"{answered} = {answer_text(outcome, answered, lang)}" for answered in step.inputs]
        bars.append(_Bar(answers, before.value, step.value, colour, svg.signed(change)))
    bars.append(_Bar([words.RESULT.text(lang)], 0, levels[-1], svg.VALUE, svg.short(levels[-1])))

    height = len(bars) * _ROW + 4
    parts = [svg.stroke(f"M{place(0):.1f} 2V{height - 2}", svg.LINE)]
    for index, bar in enumerate(bars):
        left, right = sorted((place(bar.start), place(bar.end)))
        row = [
            svg.tooltip(*bar.labels[:20], f"→ {svg.short(bar.end)}"),
            *_labels(bar.labels, lang),
            svg.box(left, 6, max(right - left, 1.5), 16, bar.colour, rx=2),
            svg.text(_WIDTH - 2, 18, bar.number, _SIZE, text_anchor="end", fill=bar.colour, font_weight=600),
            svg.stroke(f"M{place(bar.end):.1f} 22v{_ROW - 16}", svg.MUTED) if bar is not bars[-1] else "",
        ]
        parts.append(svg.element("g", *row, transform=f"translate(0 {2 + index * _ROW})", class_="step"))
    return svg.picture(_WIDTH, height, words.WATERFALL.text(lang, name=name), *parts, role="group")


def _labels(labels: list[str], lang: str) -> list[str]:
    if len(labels) > 2:
        labels = [words.ANSWERS.text(lang, count=len(labels))]
    size, lines = (_SIZE, [18]) if len(labels) == 1 else (11, [12, 24])
    fitting = (svg.fitted(label, size, _LEFT - 12) for label in labels)
    return [svg.text(_LEFT - 10, y, label, size, text_anchor="end") for y, label in zip(lines, fitting, strict=True)]
