"""Known sites, from a vector file or a table."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rasterio.crs import CRS

from plausibly.arrays import Array, Mask
from plausibly.errors import PlausiblyError
from plausibly.files import StrPath
from plausibly.language import read_number
from plausibly.language.vocabulary import UNKNOWN, truth
from plausibly.maps.grid import read_crs, same_system
from plausibly.maps.vectors import MOST_FEATURES, is_vector, read_features, reproject
from plausibly.model import number_text
from plausibly.spelling import Names, did_you_mean, fold, listing, quoted
from plausibly.tables.layout import AUTOMATIC, ReadOptions, naming

_COORDINATES = [
    ("x", "y"),
    ("point_x", "point_y"),
    ("x_coord", "y_coord"),
    ("xcoord", "ycoord"),
    ("x坐标", "y坐标"),
    ("easting", "northing"),
    ("east", "north"),
    ("东坐标", "北坐标"),
    *((longitude, "latitude") for longitude in ("longitude", "lon", "long")),
    *((longitude, "lat") for longitude in ("lon", "long", "lng")),
    ("经度", "纬度"),
]
_LABELS = frozenset(("label", "target", "class", "presence", "present", "deposit", "landslide", "标签"))


@dataclass(frozen=True)
class PointsFile:
    """A file of points, and what the user says about it.

    `label` names the column that tells sites from other points, or is "" if all are sites. `positive` has the
    labels that mean a site, where those are not 1 or yes. `crs` overrides the file's own system.
    """

    path: StrPath
    label: str | None = None
    positive: Sequence[str] = ()
    crs: str | None = None
    x: str | None = None
    y: str | None = None
    layer: str | None = None
    reading: ReadOptions = AUTOMATIC


@dataclass(frozen=True)
class Points:
    """`numbers` has each point's row in a table, or its feature's number. A missing coordinate is NaN."""

    numbers: NDArray[np.int64]
    x: Array
    y: Array
    crs: CRS | None
    #: The column that was taken for the label, and the points that it calls sites or leaves blank.
    label: str | None
    is_site: Mask
    unlabelled: Mask

    def moved(self, crs: CRS | None) -> "Points":
        """In another system. A point that has no place there is NaN."""
        if not self.crs or same_system(self.crs, crs):
            return self
        x, y = reproject(self.crs, crs, self.x, self.y)
        return replace(self, x=x, y=y, crs=crs)


def read_points(file: PointsFile) -> Points:
    places, columns, crs = _from_features(file) if is_vector(file.path) else _from_table(file)
    if not places:
        raise PlausiblyError(f"{file.path} has no points, so there are no sites to learn from.")
    if len(places) > MOST_FEATURES:
        raise PlausiblyError(f"{file.path} has more than the limit of {MOST_FEATURES:,} points.")
    records, numbers, x, y = np.array(places, np.float64).T
    label = _label_column(file, columns)
    marks = np.array(_marks(file, label, columns[label]))[records.astype(np.intp)] if label else np.ones(len(x))
    return Points(numbers.astype(np.int64), x, y, read_crs(file.crs) or crs, label, marks == 1, np.isnan(marks))


#: For each point: the position of its record, the number by which a user knows that, and x and y.
_Found = tuple[list[tuple[int, int, float, float]], Mapping[str, list[str]], CRS | None]


def _from_features(file: PointsFile) -> _Found:
    features = read_features(file.path, file.layer, "Choose one with --points-layer.")
    places = []
    for index, shape in enumerate(features.shapes):
        kind, parts = (shape["type"], shape.get("coordinates")) if shape else ("Point", None)
        if kind not in ("Point", "MultiPoint"):
            raise PlausiblyError(f"{file.path}: feature {index + 1} is a {kind}. Give points, such as its centroid.")
        pairs = [(math.nan, math.nan)] if not parts else [parts] if kind == "Point" else parts
        places += [(index, index + 1, x, y) for x, y in pairs]
    return places, {name: list(map(_text, values)) for name, values in features.columns.items()}, features.crs


def _text(value: Any) -> str:
    return "" if value is None else number_text(value) if isinstance(value, float) else str(value).strip()


def _from_table(file: PointsFile) -> _Found:
    from plausibly.tables.grid import read_grid

    pairs = [(file.x or x, file.y or y) for x, y in _COORDINATES]
    is_header = naming(*(name for pair in pairs for name in pair))
    grid = read_grid(file.path, lambda cells: max(is_header(cells), is_header(_without_units(cells))), file.reading)
    bare = replace(grid, header=_without_units(grid.header))
    found = ((table.column(x), table.column(y)) for table in (grid, bare) for x, y in pairs)
    axes = next(((x, y) for x, y in found if x is not None and y is not None), None)
    if axes is None:
        raise PlausiblyError(
            f"{file.path} has no columns {quoted(pairs[0][0])} and {quoted(pairs[0][1])}. "
            f"It has {listing(map(quoted, grid.header))}: name the coordinates with --x and --y."
        )
    places = []
    for index, row in enumerate(grid.rows):
        x, y = (None if fold(row.cells[axis]) in UNKNOWN else grid.number(row, axis) for axis in axes)
        places.append((index, row.number, math.nan if x is None else x, math.nan if y is None else y))
    # Where decimals have commas, a label may be written 1,0.
    columns = {
        name: [re.sub(r"^([01]),0{1,2}$", r"\1", row.cells[i]) for row in grid.rows]
        for i, name in enumerate(grid.header)
        if i not in axes
    }
    return places, columns, None


def _without_units(headers: Sequence[str]) -> list[str]:
    return [re.sub(r"\s*[(\[（][^(\[（]*[)\]）]$", "", header) for header in headers]


def _label_column(file: PointsFile, columns: Mapping[str, list[str]]) -> str | None:
    """The column that the user names, or one that plainly is a label. One that only might be is asked about."""
    if file.label:
        if (name := Names(columns).find(file.label)) is None:
            hint = did_you_mean(file.label, columns) or f" It has {listing(map(quoted, columns)) or 'no others'}."
            raise PlausiblyError(f"{file.path} has no column {quoted(file.label)}.{hint}")
        return name
    if file.label == "":
        return None
    meanings = {name: _meanings(cells) for name, cells in columns.items() if name}
    named = [name for name in meanings if fold(name) in _LABELS and meanings[name] and None not in meanings[name]]
    named = [name for name in meanings if fold(name) == "label" and meanings[name]] or named
    if len(named) == 1:
        return named[0]
    # Two points that are numbered 0 and 1 are not labelled.
    doubtful = named or [name for name, found in meanings.items() if found == {True, False} and len(columns[name]) > 2]
    if doubtful:
        raise PlausiblyError(
            f"{file.path}: {listing(map(quoted, doubtful))} may tell sites from other points. "
            "If so, name the column with --label. If every point is a site, add --no-label."
        )
    if file.positive:
        raise PlausiblyError("--positive needs --label, to name the column that holds it.")
    return None


def _meanings(cells: list[str]) -> set[bool | None]:
    return {truth(cell) for cell in set(cells) if fold(cell) not in UNKNOWN}


def _marks(file: PointsFile, label: str, cells: list[str]) -> list[float]:
    """1 for a site, 0 for another point, and NaN where the label is blank."""

    def key(text: str) -> str | float:
        return fold(text) if (number := read_number(text)) is None else number

    wanted, words = {key(value) for value in file.positive}, sorted(set(cells))
    known = [word for word in words if fold(word) not in UNKNOWN or key(word) in wanted]
    values = f"{file.path}: the column {quoted(label)} holds {listing(map(quoted, known)) or 'nothing'}."
    if absent := [value for value in file.positive if key(value) not in map(key, known)]:
        raise PlausiblyError(f"{values} No point has the label {quoted(absent[0])}.")
    if not wanted and None in _meanings(known):
        raise PlausiblyError(f"{values} Say which means a site with --positive, or add --no-label if all do.")
    marks = {word: float(key(word) in wanted if wanted else bool(truth(word))) for word in known}
    return [marks.get(cell, math.nan) for cell in cells]
