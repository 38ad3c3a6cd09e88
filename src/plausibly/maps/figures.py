"""The maps and charts of a study's report."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.colors import LogNorm, Normalize
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator, PercentFormatter
from matplotlib.transforms import Affine2D

from plausibly.arrays import Array
from plausibly.charts import BLUE, GREY, ORANGE, Canvas, chart, label
from plausibly.document import Figure, Inline
from plausibly.maps.fitting import LayerModel
from plausibly.maps.study import Study
from plausibly.maps.validation import Curve
from plausibly.model import number_text

_PIXELS = 600
_MOST_MARKED_SITES = 2000
#: A chart of more classes than this shows those with the most area and sites.
MOST_BARS = 24
#: The width of a digit in a label, in inches.
_LETTER = 0.08
_PLAIN = FuncFormatter(lambda number, _: f"{number:,.9g}".replace("-", "−"))


def map_figure(study: Study, values: Array, caption: Inline, with_sites: bool) -> Figure:
    """A map from its values in the cells of the sample, cropped to the study area."""
    sample, grid = study.survey.sample, study.stack.grid
    stride = study.survey.stride
    stride *= math.ceil((max(np.ptp(sample.rows), np.ptp(sample.columns)) // stride + 1) / _PIXELS)
    rows, columns = sample.rows // stride, sample.columns // stride
    image = np.full((np.ptp(rows) + 1, np.ptp(columns) + 1), np.nan, np.float32)
    image[rows - rows.min(), columns - columns.min()] = values
    top, left = rows.min() * stride, columns.min() * stride
    bottom, right = top + image.shape[0] * stride, left + image.shape[1] * stride
    x, y = grid.coordinates(np.array([top, top, bottom, bottom]), np.array([left, right, left, right]))
    # A degree of longitude is shorter than one of latitude.
    aspect = study.areas.sides[0] / grid.cell_size[1] / (study.areas.sides[1] / grid.cell_size[0])
    shape = min(max(aspect * np.ptp(y) / np.ptp(x), 0.3), 2.0)
    width = min(6.2, 5.6 / shape) if with_sites else min(4.4, 4.0 / shape)
    height = width * shape
    low, high = float(values.min()), float(values.max())
    logarithmic = study.product.predicts_sites and 0 < 10 * low < high

    def draw(canvas: Canvas) -> None:
        axes = _axes(canvas, 1.0, 0.3, width, height)
        placed = Affine2D(np.reshape(tuple(grid.transform), (3, 3))) + axes.transData
        scale = LogNorm(low, high) if logarithmic else Normalize(low, high)
        extent = (left, right, bottom, top)
        drawn = axes.imshow(image, "viridis", scale, interpolation="none", extent=extent, transform=placed)
        bar = canvas.colorbar(drawn, _axes(canvas, width + 1.2, 0.3 + height / 10, 0.15, height * 0.8), format=_PLAIN)
        if logarithmic:
            bar.locator, bar.minorlocator = LogLocator(subs=(1, 3) if high < 1000 * low else (1,)), NullLocator()
            bar.formatter = _PLAIN
        if with_sites:
            every = slice(None, None, math.ceil(len(study.sites) / _MOST_MARKED_SITES))
            places = grid.coordinates(study.sites.rows[every] + 0.5, study.sites.columns[every] + 0.5)
            axes.plot(*places, "o", markersize=3.2, markerfacecolor="white", markeredgecolor="black", mew=0.5)
        axes.set(xlim=(x.min(), x.max()), ylim=(y.min(), y.max()), aspect=aspect)
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_locator(MaxNLocator(4 if axis is axes.yaxis or width > 4 else 2, steps=[1, 2, 5, 10]))
            axis.set_major_formatter(_PLAIN)

    return chart(draw, caption, (width + 2.2, height + 0.4))


def curves_figure(fitted: Curve, held_out: Curve | None, caption: Inline) -> Figure:
    def draw(canvas: Canvas) -> None:
        axes = _axes(canvas, 0.75, 0.5, 4.0, 3.2)
        axes.plot([0, 1], [0, 1], ":", color=GREY, label="Chance")
        area = np.linspace(0, 1, 501)
        for curve, colour, name in ((fitted, BLUE, "Sites that were fitted"), (held_out, ORANGE, "Held-out sites")):
            if curve:
                axes.plot(area, np.r_[0, np.interp(area[1:], *curve)], color=colour, label=name)
        axes.set(xlabel="Share of the area, best first", ylabel="Share of the sites", xlim=(0, 1), ylim=(0, 1.01))
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_formatter(PercentFormatter(1))
        axes.legend(loc="lower right")

    return chart(draw, caption, (5.0, 3.8))


def weights_figure(layer: LayerModel, shown: Sequence[int], names: Sequence[str], caption: Inline) -> Figure:
    """The counted weights of some classes with their deviations, beside those on the map."""
    assert layer.counted
    counted, variance = (numbers[shown] for numbers in layer.counted.present)
    labels = [label(name) for name in names]
    longest = _LETTER * max(map(len, labels))
    slanted = longest * len(labels) > 6.0
    below = 0.3 + 0.71 * longest * slanted
    left = max(0.6, below - 0.3)

    def draw(canvas: Canvas) -> None:
        axes = _axes(canvas, left, below, 6.3, 1.9)
        places = np.arange(len(shown))
        axes.axhline(0, color=GREY, linewidth=0.8)
        axes.vlines(places, counted - np.sqrt(variance), counted + np.sqrt(variance), color=GREY)
        axes.plot(places, counted, "o", color=GREY, markersize=4, label="Counted W+")
        line = "o" if layer.steps.kind == "categorical" else "o-"
        axes.plot(places, layer.weights[shown], line, color=BLUE, markersize=4, label="On the map")
        axes.set_xticks(places, labels, rotation=45 * slanted, ha="right" if slanted else "center")
        axes.set(ylabel="Weight", xlim=(-0.5, len(shown) - 0.5))
        axes.yaxis.set_major_locator(MaxNLocator(4))
        _legend_above(axes)

    return chart(draw, caption, (left + 6.5, below + 2.25))


def cuts_figure(layer: LayerModel, caption: Inline) -> Figure:
    """The weights of a cumulative layer at every cut."""
    curve, cuts = layer.curve, layer.steps.numbers
    assert curve and layer.cut is not None
    chosen = cuts[layer.cut]

    def draw(canvas: Canvas) -> None:
        weights, peak = (_axes(canvas, left, 0.5, 3.3, 1.9) for left in (0.5, 4.4))
        weights.plot(cuts, curve.present.value, color=BLUE, label="W+")
        weights.plot(cuts, curve.absent.value, color=ORANGE, label="W−")
        peak.plot(cuts, curve.studentised, color="black", label="Studentised contrast")
        for axes in (weights, peak):
            axes.axhline(0, color=GREY, linewidth=0.8)
            axes.axvline(chosen, color=GREY, linestyle=":", label=f"Cut: {number_text(chosen)}" if axes is peak else "")
            axes.set_xlabel(label(layer.steps.layer.name))
            for axis in (axes.xaxis, axes.yaxis):
                axis.set_major_locator(MaxNLocator(4))
            _legend_above(axes)

    return chart(draw, caption, (8.0, 2.75))


def _axes(canvas: Canvas, left: float, bottom: float, width: float, height: float) -> Any:
    """Axes at a place given in inches. Automatic layout would draw every chart twice."""
    canvas.set_layout_engine(None)
    across, up = canvas.get_size_inches()
    return canvas.add_axes((left / across, bottom / up, width / across, height / up))


def _legend_above(axes: Any) -> None:
    axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2, borderaxespad=0)
