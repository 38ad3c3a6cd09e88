"""Values that mark gaps: those that the user names, and those that a file seems to have left undeclared."""

import math
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plausibly.errors import PlausiblyError
from plausibly.maps.layers import Layer, shell_word
from plausibly.model import number_text
from plausibly.spelling import fold, listing, quoted

#: As `--nodata` takes them: −9999 for every raster, "rock=255" for one, and "rock=none" to trust all its values.
Marks = Iterable[float | str]

_LOW_MARKS = (-99, -999, -999.25, -999.9, -9999, -9999.9, -99999, -999999, -32767, -32768, 1 - 2**31, -(2**31))
_HIGH_MARKS = (255, 9999, 99999, 999999, 32767, 65535, 2**31 - 1, 2**32 - 1)


def with_marks(layers: list[Layer], marks: Marks) -> list[Layer]:
    """The layers, each with the marks that the user gives for it. NaN stands for "none"."""
    for mark in marks:
        name, _, text = str(mark).rpartition("=")
        try:
            value = math.nan if fold(text) == "none" else float(text)
        except ValueError:
            raise PlausiblyError(f"--nodata takes a number, as in -9999 or rock=255, not {quoted(mark)}.") from None
        meant = [not name or fold(name) in map(fold, (a.name, a.label, Path(a.label).name)) for a in layers]
        if not any(meant):
            names = listing(quoted(layer.name) for layer in layers)
            raise PlausiblyError(f"--nodata names {quoted(name)}, but the rasters are {names}.")
        layers = [replace(a, nodata=(*a.nodata, value)) if hit else a for a, hit in zip(layers, meant, strict=True)]
    return layers


def extremes(*parts: NDArray[Any]) -> NDArray[Any]:
    """The least and greatest of some values, in order; and beside one that could be a mark, the next value too."""
    values = parts[0] if len(parts) == 1 else np.concatenate(parts)
    if not len(values):
        return values.copy()
    low, high = values.min(), values.max()
    found = [low, high]
    if float(str(low)) in _LOW_MARKS:
        found.append(values.min(where=values > low, initial=high))
    if float(str(high)) in _HIGH_MARKS:
        found.append(values.max(where=values < high, initial=low))
    return np.array(sorted(set(found)), values.dtype)


def suspects(layer: Layer, ends: NDArray[Any]) -> list[float]:
    """Those of a layer's `extremes` that often mark gaps, and lie far from all its other values."""
    if not len(ends) or layer.scaling != (1, 0) or any(map(math.isnan, layer.nodata)):
        return []
    values = [float(str(value)) for value in ends]
    low, high = values[0], values[-1]
    found = [low] * (low in _LOW_MARKS and not any(low < value < low / 2 for value in values))
    # Two values, such as 0 and 255, are two classes.
    return found + [high] * (high in _HIGH_MARKS and len(values) > 2 and values[-2] < high / 2)


def question(layer: Layer, mark: float) -> str:
    gap, real = (shell_word(f"{layer.name}={text}") for text in (number_text(mark), "none"))
    return (
        f"{layer.title} holds {number_text(mark)}, which often marks a gap, but the file does not say so. "
        f"If it is one, add --nodata {gap}. If it is a real value, add --nodata {real}."
    )


def refuse_undeclared(layer: Layer, marks: Iterable[float], measured: bool) -> None:
    """A high mark may well be a class code, so it is refused only in a measurement."""
    for mark in marks:
        if mark < 0 or measured:
            raise PlausiblyError(question(layer, mark))
