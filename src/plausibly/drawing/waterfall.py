"""How far each answer moved a conclusion, as bars that lead from nothing known to the result."""

from typing import TYPE_CHECKING, NamedTuple

from plausibly.drawing import svg, words
from plausibly.drawing.cards import answer_text
from plausibly.engine.outcome import Outcome

if TYPE_CHECKING:
    from plausibly.advise import Waterfall

MAX_BARS = 12
_WIDTH, _LEFT, _RIGHT, _ROW, _SIZE = 460, 176, 394, 26, 12


class _Bar(NamedTuple):
    name: str
    answer: str
    start: float
    end: float
    colour: str
    number: str


def waterfall_svg(outcome: Outcome, name: str, effects: "Waterfall", lang: str = "en") -> str:
    """`effects` is `advise(outcome).effects[name]`. Of many answers, the lesser ones share a bar."""
    bars = _bars(outcome, effects, lang)
    low, high = min(0.0, *(bar.end for bar in bars)), max(0.0, *(bar.end for bar in bars))

    def place(value: float) -> float:
        return _LEFT + (value - low) / (high - low or 1) * (_RIGHT - _LEFT)

    height = len(bars) * _ROW + 4
    parts = [svg.stroke(f"M{place(0):.1f} 2V{height - 2}", svg.LINE)]
    for index, bar in enumerate(bars):
        left, right = sorted((place(bar.start), place(bar.end)))
        answer = svg.fitted(bar.answer, _SIZE, 90)
        label = svg.fitted(bar.name, _SIZE, _LEFT - 12 - svg.text_width(answer, _SIZE)) + answer
        row = [
            svg.tooltip(f"{bar.name}{bar.answer}: {bar.number}"),
            svg.text(_LEFT - 10, 17, label, _SIZE, text_anchor="end"),
            svg.box(left, 5, max(right - left, 1.5), 16, bar.colour, rx=2),
            svg.text(_WIDTH - 2, 17, bar.number, _SIZE, text_anchor="end", fill=bar.colour, font_weight=600),
            svg.stroke(f"M{place(bar.end):.1f} 21v{_ROW - 16}", svg.MUTED) if bar is not bars[-1] else "",
        ]
        parts.append(svg.element("g", *row, transform=f"translate(0 {2 + index * _ROW})", class_="step"))
    return svg.picture(_WIDTH, height, words.WATERFALL.text(lang, name=name), *parts, role="group")


def _bars(outcome: Outcome, effects: "Waterfall", lang: str) -> list[_Bar]:
    steps = []
    for name, _, change, _ in effects.steps:
        form = outcome.replies[name].slot.form
        steps.append((f"{form}({name})" if form else name, f" = {answer_text(outcome, name, lang)}", change))
    if len(steps) > MAX_BARS:
        rest = [change for *_, change in steps[MAX_BARS - 1 :]]
        steps[MAX_BARS - 1 :] = [(words.OTHER_ANSWERS.text(lang, count=len(rest)), "", sum(rest))]
    bars = [_Bar(words.NOTHING_KNOWN.text(lang), "", 0, effects.start, svg.MUTED, svg.short(effects.start))]
    while steps:
        # The largest step that stays on the scale, so that no probability seems to pass below 0 on the way.
        fitting = (i for i, step in enumerate(steps) if outcome.plan.method.low <= bars[-1].end + step[2] <= 1)
        name, answer, change = steps.pop(next(fitting, 0))
        colour = svg.FOR if change > 0 else svg.AGAINST
        bars.append(_Bar(name, answer, bars[-1].end, bars[-1].end + change, colour, svg.signed(change)))
    return [*bars, _Bar(words.RESULT.text(lang), "", 0, effects.value, svg.VALUE, svg.short(effects.value))]
