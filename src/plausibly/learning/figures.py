"""The charts of an evaluation."""

from functools import partial
from typing import Any

import numpy as np

from plausibly.document import Figure
from plausibly.learning.assessment import Assessment
from plausibly.learning.charts import BLUE, GREY, Canvas, chart, label

_MOST_IN_LEGEND = 8
_MOST_DRAWN_CLASSES = 30


def figures_of(found: Assessment) -> dict[str, Figure]:
    figures = {}
    if found.curves:
        caption = "ROC curve: each class against the rest. The nearer to the top left corner, the better the ranking."
        figures["ranking"] = chart(partial(_ranking, found), caption, (4.6, 4.0))
    if found.calibration:
        caption = "Well calibrated bands lie on the diagonal. Bars are 95% Wilson intervals."
        figures["calibration"] = chart(partial(_calibration, found), caption, (4.6, 4.0))
    if len(found.classes) <= _MOST_DRAWN_CLASSES:
        side = min(8.5, 2.4 + 0.4 * len(found.classes))
        caption = "Numbers of cases. The shade is the share of the actual class."
        figures["confusion"] = chart(partial(_confusion, found), caption, (side + 0.8, side))
    return figures


def _square(canvas: Canvas, across: str, up: str) -> Any:
    axes = canvas.subplots()
    axes.plot([0, 1], [0, 1], color=GREY, linewidth=0.8, linestyle="--")
    axes.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02), xlabel=across, ylabel=up)
    return axes


def _ranking(found: Assessment, canvas: Canvas) -> None:
    axes = _square(canvas, "False positive rate", "True positive rate")
    named = len(found.curves) <= _MOST_IN_LEGEND
    lines = [axes.plot(x, y, **({} if named else {"color": BLUE, "alpha": 0.4}))[0] for x, y in found.curves.values()]
    if named:
        axes.legend(lines, list(map(label, found.curves)), loc="lower right")


def _calibration(found: Assessment, canvas: Canvas) -> None:
    axes = _square(canvas, "Predicted probability", "Observed share")
    _, _, cases, predicted, observed = np.array(found.calibration).T
    extra = 1.96**2 / cases
    centre = (observed + extra / 2) / (1 + extra)
    half = np.sqrt(extra * (observed * (1 - observed) + extra / 4)) / (1 + extra)
    axes.vlines(predicted, centre - half, centre + half, color=BLUE, alpha=0.35)
    axes.plot(predicted, observed, "o", color=BLUE)


def _confusion(found: Assessment, canvas: Canvas) -> None:
    axes, counts, names = canvas.subplots(), np.array(found.confusion), list(map(label, found.classes))
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    axes.pcolormesh(shares, cmap="Blues", vmin=-0.02, vmax=1.15, edgecolors="white", linewidth=0.5)
    for row, column in np.argwhere(counts if len(names) > 5 else np.ones_like(counts)).tolist():
        colour = "white" if shares[row, column] > 0.6 else "black"
        axes.text(column + 0.5, row + 0.5, f"{counts[row, column]:,}", ha="center", va="center", color=colour)
    ticks = np.arange(len(names)) + 0.5
    slanted = len(names) * max(map(len, names)) > 30
    axes.set_xticks(ticks, names, rotation=45 * slanted, ha="right" if slanted else "center", rotation_mode="anchor")
    axes.set_yticks(ticks, names)
    axes.set(xlabel="Predicted", ylabel="Actual", ylim=(len(names), 0))
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
