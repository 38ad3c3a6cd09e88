"""Axes and marks in SVG. Matplotlib would take longer to draw a study's charts than the study takes."""

import base64
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from rasterio.io import MemoryFile

from plausibly.arrays import Array
from plausibly.drawing import svg
from plausibly.maps.layers import any_georeference

Span = tuple[float, float]
Ticks = Iterable[tuple[float, str]]

#: Viridis, at nine even steps.
_RAMP = ("440154", "472d7b", "3b528b", "2c728e", "21918c", "28ae80", "5ec962", "addc30", "fde725")
_SHADES = 255


@dataclass(frozen=True)
class Plot:
    """A rectangle of the page, in pixels, and the values that it spans."""

    left: float
    top: float
    width: float
    height: float
    x: Span
    y: Span

    def place(self, x: Any, y: Any) -> tuple[Any, Any]:
        across = (np.asarray(x, float) - self.x[0]) / (self.x[1] - self.x[0])
        down = (self.y[1] - np.asarray(y, float)) / (self.y[1] - self.y[0])
        return self.left + self.width * across, self.top + self.height * down

    def _path(self, x: Any, y: Any, pattern: str) -> str:
        return "".join(map(pattern.format, *(axis.tolist() for axis in self.place(x, y))))

    def line(self, x: Any, y: Any, colour: str, width: float = 1.8, dotted: bool = False) -> str:
        path = "M" + self._path(x, y, "{:.1f},{:.1f} ")
        return svg.stroke(path, colour, width, stroke_linejoin="round", stroke_dasharray="2 3" if dotted else None)

    def dots(self, x: Any, y: Any, colour: str, size: float = 6) -> str:
        return svg.stroke(self._path(x, y, "M{:.1f},{:.1f}h0"), colour, size, stroke_linecap="round")

    def axes(self, across: Ticks, up: Ticks, x_title: str = "", y_title: str = "", slanted: bool = False) -> str:
        left, bottom = self.left, self.top + self.height
        path, words = f"M{left:.1f},{self.top:.1f}V{bottom:.1f}h{self.width:.1f}", []
        for value, label in across:
            x = float(self.place(value, 0)[0])
            path += f"M{x:.1f},{bottom:.1f}v4"
            turn = f"rotate(-45 {x:.1f} {bottom + 9:.1f})" if slanted else None
            words.append(svg.text(x, bottom + 17, label, text_anchor="end" if slanted else "middle", transform=turn))
        for value, label in up:
            y = float(self.place(0, value)[1])
            path += f"M{left:.1f},{y:.1f}h-4"
            words.append(svg.text(left - 7, y + 4, label, text_anchor="end"))
        title = svg.fitted(x_title, 12, self.width)
        words.append(svg.text(left + self.width / 2, bottom + 35, title, text_anchor="middle"))
        words.append(svg.text(-self.top - self.height / 2, 14, y_title, text_anchor="middle", transform="rotate(-90)"))
        return svg.stroke(path, svg.MUTED) + "".join(words)

    def legend(self, *entries: tuple[str, str]) -> str:
        """Names with their colours, in a row above the plot."""
        parts, x = [], self.left
        for name, colour in entries:
            parts += [svg.box(x, self.top - 16, 14, 4, colour), svg.text(x + 19, self.top - 10, name)]
            x += 35 + svg.text_width(name, 12)
        return "".join(parts)


def span(*values: Any) -> Span:
    """A little more than the range of some numbers."""
    every = np.hstack(values)
    low, high = float(every.min()), float(every.max())
    margin = (high - low) / 25 or abs(low) / 25 or 1
    return low - margin, high + margin


def round_step(least: float) -> float:
    """The next of 1, 2 or 5 times a power of ten."""
    power = 10.0 ** math.floor(math.log10(least))
    return next(factor * power for factor in (1, 2, 5, 10, 20) if factor * power >= least)


def ticks(ends: Span, most: int = 5) -> Ticks:
    step = round_step((ends[1] - ends[0]) / most)
    return labelled(count * step for count in range(math.ceil(ends[0] / step), math.floor(ends[1] / step) + 1))


def labelled(numbers: Iterable[float]) -> Ticks:
    return [(number, f"{number:,.10g}".replace("-", "−")) for number in numbers]


def image(shares: Array, x: Sequence[float], y: Sequence[float]) -> str:
    """Numbers from 0 to 1 in colour, and NaN clear. `x` and `y` place the top left, top right and bottom left."""
    anchors = np.array([list(bytes.fromhex(colour)) for colour in _RAMP]).T
    channels = [np.interp(np.linspace(0, 1, _SHADES), np.linspace(0, 1, len(_RAMP)), values) for values in anchors]
    palette = dict(enumerate(map(tuple, np.rint(channels).astype(int).T.tolist())))
    shades = np.nan_to_num(np.rint(shares.clip(0, 1) * (_SHADES - 1)), nan=_SHADES).astype(np.uint8)
    with any_georeference(), MemoryFile() as memory:
        height, width = shades.shape
        with memory.open("PNG", width, height, 1, dtype="uint8", nodata=_SHADES) as png:
            png.write(shades, 1)
            png.write_colormap(1, palette | {_SHADES: (0, 0, 0, 0)})
        data = base64.b64encode(memory.read()).decode()
    matrix = x[1] - x[0], y[1] - y[0], x[2] - x[0], y[2] - y[0], x[0], y[0]
    return (
        f'<image width="1" height="1" preserveAspectRatio="none" style="image-rendering:pixelated" '
        f'transform="matrix({" ".join(f"{n:.2f}" for n in matrix)})" href="data:image/png;base64,{data}"/>'
    )
