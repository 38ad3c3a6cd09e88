"""The maps and charts of a study's report. Sizes are in pixels."""

import math
from collections.abc import Sequence

import numpy as np

from plausibly.arrays import Array
from plausibly.document import Figure, Inline
from plausibly.drawing import svg
from plausibly.maps.fitting import LayerModel
from plausibly.maps.plot import Plot, image, labelled, round_step, span, ticks
from plausibly.maps.study import Study
from plausibly.maps.validation import Curve
from plausibly.model import number_text

_PIXELS = 600
_MOST_MARKED_SITES = 2000
#: A chart of more classes than this shows those with the most area and sites.
MOST_BARS = 24
_BLUE, _ORANGE, _GREY = svg.VALUE, svg.AGAINST, svg.MUTED


def map_figure(study: Study, values: Array, caption: Inline, with_sites: bool) -> Figure:
    """A map from its values in the cells of the sample, cropped to the study area."""
    sample, grid = study.survey.sample, study.stack.grid
    stride = study.survey.stride
    stride *= math.ceil((max(np.ptp(sample.rows), np.ptp(sample.columns)) // stride + 1) / _PIXELS)
    rows, columns = sample.rows // stride, sample.columns // stride
    shares, marks = _colour_scale(values.astype(np.float64), study.product.predicts_sites)
    pixels = np.full((np.ptp(rows) + 1, np.ptp(columns) + 1), np.nan)
    pixels[rows - rows.min(), columns - columns.min()] = shares
    top, left = rows.min() * stride, columns.min() * stride
    bottom, right = top + pixels.shape[0] * stride, left + pixels.shape[1] * stride
    x, y = grid.coordinates(np.array([top, top, bottom, bottom]), np.array([left, right, left, right]))
    # A degree of longitude is shorter than one of latitude.
    km_up, km_across = (side / size for side, size in zip(study.areas.sides, reversed(grid.cell_size), strict=True))
    scale = (600 if with_sites else 420) / max(km_across * np.ptp(x), km_up * np.ptp(y))
    width, height = max(scale * km_across * np.ptp(x), 20), max(scale * km_up * np.ptp(y), 20)
    plot = Plot(90, 12, width, height, (x.min(), x.max()), (y.min(), y.max()))
    across, up = ticks(plot.x, 2 + int(width // 130)), ticks(plot.y, 1 + int(height // 70))
    parts = [image(pixels, *plot.place(x, y)), plot.axes(across, up)]
    if with_sites:
        every = slice(None, None, math.ceil(len(study.sites) / _MOST_MARKED_SITES))
        places = grid.coordinates(study.sites.rows[every] + 0.5, study.sites.columns[every] + 0.5)
        parts += [plot.dots(*places, "black", 5.5), plot.dots(*places, "white", 3.5)]
    bar = Plot(plot.left + width + 24, plot.top, 14, max(0.8 * height, 150), (0, 1), (0, 1))
    parts.append(image(np.linspace(1, 0, 256)[:, None], *bar.place([0, 1, 0], [1, 1, 0])))
    for share, label in marks:
        edge, level = map(float, bar.place(1, share))
        parts += [svg.stroke(f"M{edge:.1f},{level:.1f}h4", _GREY), svg.text(edge + 7, level + 4, label)]
    foot = plot.top + height + 36
    if study.areas.uniform:
        whole = float(km_across * np.ptp(x))
        kilometres = round_step(whole / 8)
        length = width * kilometres / whole
        parts.append(svg.box(plot.left, foot - 6, length, 4, svg.INK))
        parts.append(svg.text(plot.left + length + 6, foot, f"{kilometres:,g} km"))
    return Figure(svg.picture(bar.left + 100, max(foot, bar.height + 20) + 8, "A map", *parts), caption)


def _colour_scale(values: Array, may_be_logarithmic: bool) -> tuple[Array, list[tuple[float, str]]]:
    """The values from 0 to 1, and the marks of the colour bar on that scale."""
    low, high = float(values.min()), float(values.max())
    if may_be_logarithmic and 0 < 10 * low < high:
        powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)))
        numbers = [n * 10.0**p for p in powers[:: -(-len(powers) // 8)] for n in ((1, 3) if len(powers) < 5 else (1,))]
        marks = labelled(number for number in numbers if low <= number <= high)
        whole = math.log(high / low)
        return np.log(values / low) / whole, [(math.log(number / low) / whole, label) for number, label in marks]
    low, high = (low, high) if high - low > 1e-6 * high else span(low)
    return (values - low) / (high - low), [((n - low) / (high - low), label) for n, label in ticks((low, high), 6)]


def curves_figure(fitted: Curve, held_out: Curve | None, caption: Inline) -> Figure:
    plot, area = Plot(64, 30, 400, 320, (0, 1), (0, 1)), np.linspace(0, 1, 501)
    shares = [(step / 5, f"{step / 5:.0%}") for step in range(6)]
    parts = [plot.axes(shares, shares, "Share of the area, best first", "Share of the sites")]
    parts.append(plot.line([0, 1], [0, 1], _GREY, 1, dotted=True))
    names = []
    for curve, colour, name in ((fitted, _BLUE, "Sites that were fitted"), (held_out, _ORANGE, "Held-out sites")):
        if curve:
            parts.append(plot.line(area, np.r_[0, np.interp(area[1:], *curve)], colour))
            names.append((name, colour))
    return Figure(svg.picture(490, 394, "Success curves", *parts, plot.legend(*names, ("Chance", _GREY))), caption)


def weights_figure(layer: LayerModel, shown: Sequence[int], names: Sequence[str], caption: Inline) -> Figure:
    """The counted weights of some classes with their deviations, beside those on the map."""
    assert layer.counted
    counted, variance = (numbers[shown] for numbers in layer.counted.present)
    used, bars = layer.weights[shown], np.c_[counted - np.sqrt(variance), counted + np.sqrt(variance)]
    labels = [svg.fitted(name, 12, 190) for name in names]
    longest = max(svg.text_width(label, 12) for label in labels)
    slanted = (longest + 8) * len(labels) > 620
    reach = 0.71 * longest * slanted
    plot = Plot(max(60, reach), 30, 620, 190, (-0.5, len(shown) - 0.5), span(bars.ravel(), used, 0))
    places = np.arange(len(shown))
    parts = [
        plot.axes(enumerate(labels), ticks(plot.y), y_title="Weight", slanted=slanted),
        plot.line(plot.x, [0, 0], svg.LINE, 1),
        *(plot.line([place, place], ends, _GREY, 1.5) for place, ends in enumerate(bars)),
        plot.dots(places, counted, _GREY),
        "" if layer.steps.kind == "categorical" else plot.line(places, used, _BLUE),
        plot.dots(places, used, _BLUE),
        plot.legend(("Counted W+", _GREY), ("On the map", _BLUE)),
    ]
    return Figure(svg.picture(plot.left + 630, 248 + reach, "The weight of each class", *parts), caption)


def cuts_figure(layer: LayerModel, caption: Inline) -> Figure:
    """The weights of a cumulative layer at every cut."""
    curve, cuts = layer.curve, layer.steps.numbers
    assert curve and layer.cut is not None
    chosen, parts = cuts[layer.cut], []
    weights = {("W+", _BLUE): curve.present.value, ("W−", _ORANGE): curve.absent.value}
    for left, lines in ((50, weights), (440, {("Studentised contrast", svg.INK): curve.studentised})):
        plot = Plot(left, 30, 320, 190, span(cuts), span(*lines.values(), 0))
        parts += [
            plot.axes(ticks(plot.x), ticks(plot.y), layer.steps.layer.name),
            plot.line(plot.x, [0, 0], svg.LINE, 1),
            plot.line([chosen, chosen], plot.y, _GREY, 1.5, dotted=True),
            *(plot.line(cuts, values, colour) for (_, colour), values in lines.items()),
            plot.legend(*lines, (f"Cut: {number_text(chosen)}", _GREY)),
        ]
    return Figure(svg.picture(790, 264, "The weights at every cut", *parts), caption)
