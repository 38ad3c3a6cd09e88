"""The four kinds of layer, and the steps into which each divides its values. Sites play no part here."""

import os
import re
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray

from plausibly.arrays import Array
from plausibly.engine.inputs import widened
from plausibly.errors import PlausiblyError
from plausibly.files import StrPath
from plausibly.language import read_number
from plausibly.learning.cuts import round_cuts, without_empty_ranges
from plausibly.maps.classes import nearest, successor
from plausibly.maps.gaps import refuse_undeclared, suspects
from plausibly.maps.layers import Layer
from plausibly.maps.survey import Survey, Tally
from plausibly.model import number_text
from plausibly.spelling import did_you_mean, listing, quoted

Kind = Literal["categorical", "binned", "ascending", "descending"]
KINDS: tuple[Kind, ...] = get_args(Kind)

MOST_CLASSES = 2000
#: Whole numbers with up to this many values could as well be class codes as a measurement.
_FEW_VALUES = 30
_CANDIDATE_CUTS = 200
_CUT_FROM_CELLS = 50_000


class Request(NamedTuple):
    """A raster, its kind if the user gives one, and the user's own cuts."""

    path: StrPath
    kind: Kind | None = None
    cuts: tuple[float, ...] = ()


def read_request(text: StrPath) -> Request:
    """`FILE`, `FILE:KIND` or `FILE:KIND=CUT,CUT`. A drive letter's colon is part of the file."""
    match = re.fullmatch(r"(.{2,}?)[:：]([A-Za-z]*)(?:[=:＝]([^:]*))?", str(text), re.DOTALL)
    if not match or os.path.isfile(text):  # noqa: PTH113, as Path.is_file raises for some names
        return Request(text)
    path, word, written = match.groups()
    kind = next((kind for kind in KINDS if kind == word.lower()), None)
    if kind is None:
        raise PlausiblyError(f"{quoted(word)} is not a kind of layer: use {listing(KINDS)}.{did_you_mean(word, KINDS)}")
    pieces = [] if written is None else re.split("[,，]", written)
    cuts = [cut for piece in pieces if (cut := read_number(piece)) is not None]
    most = {"categorical": 0, "binned": MOST_CLASSES - 1}.get(kind, 1)
    if len(cuts) < len(pieces) or len(cuts) > most or cuts != sorted(set(cuts)):
        raise PlausiblyError(
            f"Cannot use the cuts in {quoted(text)}. Write one for a cumulative layer (ascending=2000), "
            "or several in rising order for a binned one (binned=10,20.5,50)."
        )
    return Request(path, kind, tuple(cuts))


@dataclass(frozen=True)
class Steps:
    """A layer's finest division. For a cumulative layer, the steps are later joined into two classes.

    `numbers` are the class codes of a categorical layer, or else the cuts between steps. A cut belongs to the step
    above it, except in an ascending layer. `edges` are the first values, in the layer's own type, of later steps.
    """

    layer: Layer
    kind: Kind
    numbers: list[float]
    edges: NDArray[Any]

    @property
    def cumulative(self) -> bool:
        return self.kind in ("ascending", "descending")


def divide(layer: Layer, request: Request, found: Survey, index: int, bins: int) -> Steps:
    """The steps of the layer that is at `index` in the survey."""
    tally, extent = found.tallies[index], found.extremes[index]
    if not len(extent):
        raise PlausiblyError(f"{layer.title} has no data in the study area. Check where it lies, or leave it out.")
    refuse_undeclared(layer, suspects(layer, extent), measured=False)
    kind = request.kind or _kind_of(layer, found, index)
    refuse_undeclared(layer, suspects(layer, extent), measured=kind != "categorical")
    if kind == "categorical":
        if tally is None or len(tally.values) > (MOST_CLASSES if _whole(tally.values) else _FEW_VALUES):
            raise PlausiblyError(
                f"{layer.title} has too many values for classes: the limit is {MOST_CLASSES:,} whole numbers, or "
                f"{_FEW_VALUES} others. If it is a measurement, write {layer.label}:binned.{_on_bands(layer)}"
            )
        return Steps(layer, kind, _as_written(tally.values), tally.values[1:])
    low, high = _as_written(extent[[0, -1]])

    def divides(cut: float) -> bool:
        return low <= cut < high if kind == "ascending" else low < cut <= high

    if outside := [cut for cut in request.cuts if not divides(cut)]:
        raise PlausiblyError(
            f"The cut {number_text(outside[0])} does not divide {layer.label}, "
            f"whose values run from {number_text(low)} to {number_text(high)}."
        )
    cuts = list(request.cuts) or list(filter(divides, _own_cuts(kind, tally, found, index, bins)))
    points = nearest(cuts, layer.dtype)
    read = widened(points, tuple(cuts))
    return Steps(
        layer, kind, cuts, np.where(read > cuts if kind == "ascending" else read >= cuts, points, successor(points))
    )


def _on_bands(layer: Layer) -> str:
    return " A file's bands share its kind, so save one of another kind alone." * (layer.title != layer.label)


def _own_cuts(kind: Kind, tally: Tally | None, found: Survey, index: int, bins: int) -> list[float]:
    if tally and kind != "binned" and _whole(tally.values):
        return _as_written(tally.values)
    if tally:
        values, areas = np.array(_as_written(tally.values)), tally.areas
    else:
        sampled, gaps = found.sample.layers[index]
        known = np.arange(len(sampled)) if gaps is None else np.flatnonzero(~gaps)
        known = thinned(known, _CUT_FROM_CELLS)
        values, areas = sampled[known].astype(np.float64), found.sample_areas[known]
    if kind == "binned" or not len(values):
        return round_cuts(values, bins, areas)
    # Negated, so that a cut belongs to the step below it and the favourable end is high in both kinds.
    sign = -1 if kind == "ascending" else 1
    values = sign * values
    # A small favourable area needs finer cuts than equal shares would give.
    top = values >= np.quantile(values, 0.98)
    cuts = [*round_cuts(values, _CANDIDATE_CUTS, areas), *round_cuts(values[top], 40, areas[top])]
    return sorted(sign * cut + 0.0 for cut in without_empty_ranges(cuts, np.unique(values)))


def thinned(positions: NDArray[np.intp], most: int) -> NDArray[np.intp]:
    """At most `most` of some positions, spread evenly but not regularly."""
    if len(positions) <= most:
        return positions
    picks = (np.arange(most) + np.random.default_rng(0).random(most)) * (len(positions) / most)
    return positions[picks.astype(np.intp)]


def _as_written(values: NDArray[Any]) -> list[float]:
    """Through text, as the engine reads them: a single-precision 0.1 is 0.1."""
    return [float(str(value)) + 0.0 for value in values]


def _whole(values: NDArray[Any]) -> bool:
    return values.dtype.kind != "f" or bool(np.all(values == np.round(values)))


def _kind_of(layer: Layer, found: Survey, index: int) -> Kind:
    tally = found.tallies[index]
    if tally is None or not _whole(tally.values):
        return "binned"
    if len(tally.values) <= 2:
        # Two values are two classes, whatever they mean.
        return "categorical"
    if len(tally.values) <= _FEW_VALUES or _jumps_like_codes(tally.values, found, index):
        examples = listing(map(number_text, _as_written(tally.values)), 4)
        raise PlausiblyError(
            f"{layer.title} looks like class codes ({examples}). Say its kind: {layer.label}:categorical for classes; "
            f"or :binned, :ascending or :descending for a measurement.{_on_bands(layer)}"
        )
    return "binned"


def _jumps_like_codes(distinct: NDArray[Any], found: Survey, index: int) -> bool:
    """Codes come in flat patches, jump anywhere at their borders, and leave numbers out. Two signs suffice."""
    ranks = distinct.searchsorted(found.sample.layers[index].known)
    jumps = np.abs(np.diff(ranks))
    if not jumps.any():
        return False
    flat, erratic = np.mean(jumps == 0) > 0.5, np.median(jumps[jumps > 0]) >= len(distinct) / 16
    spacings: Array = np.diff(distinct.astype(np.float64))
    scattered = spacings.sum() > 4 * len(spacings) * spacings.min() and np.median(np.bincount(ranks)) >= 5
    return sum(map(bool, (flat, erratic, scattered))) >= 2
