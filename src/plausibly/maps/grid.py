"""Where a raster's cells lie, and how two rasters differ in that."""

import json
import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from rasterio import Affine
from rasterio.crs import CRS
from rasterio.errors import CRSError
from rasterio.windows import Window

from plausibly.arrays import Array, Index
from plausibly.errors import PlausiblyError
from plausibly.spelling import quoted

#: Grids are the same if their corners agree to this share of a cell. Programs round them differently.
_SLACK = 1e-3


@dataclass(frozen=True)
class Grid:
    crs: CRS | None
    transform: Affine
    height: int
    width: int

    @classmethod
    def of(cls, dataset: Any, default_crs: CRS | None = None) -> "Grid":
        return cls(_horizontal(dataset.crs or default_crs), dataset.transform, dataset.height, dataset.width)

    @property
    def cell_size(self) -> tuple[float, float]:
        """A cell's width and height, in the units of the coordinates."""
        t = self.transform
        return math.hypot(t.a, t.d), math.hypot(t.b, t.e)

    def coordinates(self, rows: Any, columns: Any) -> tuple[Any, Any]:
        """x and y of places counted in cells from the first corner."""
        t = self.transform
        return t.a * columns + t.b * rows + t.c, t.d * columns + t.e * rows + t.f

    def cells(self, x: Array, y: Array) -> tuple[Index, Index]:
        """The row and column that hold each point; both −1 for a point off the grid."""
        with np.errstate(all="ignore"):
            if self.crs and self.crs.is_geographic:
                # Longitudes run from −180 in some files and from 0 in others.
                west = self.bounds[0]
                x = np.where((x < west) & (x >= -180), x + 360, np.where((x >= west + 360) & (x <= 360), x - 360, x))
            t = self.transform
            east, north, area = x - t.c, y - t.f, t.a * t.e - t.b * t.d
            # A point on a border belongs to the later cell, whichever way the division rounds.
            rows = np.floor((t.a * north - t.d * east) / area + 1e-9)
            columns = np.floor((t.e * east - t.b * north) / area + 1e-9)
            inside = (rows >= 0) & (rows < self.height) & (columns >= 0) & (columns < self.width)
        return np.where(inside, rows, -1).astype(np.intp), np.where(inside, columns, -1).astype(np.intp)

    @property
    def _corners(self) -> tuple[Array, Array]:
        return self.coordinates(np.array([0, 0, 1, 1]) * self.height, np.array([0, 1, 0, 1]) * self.width)

    @property
    def bounds(self) -> tuple[float, float, float, float]:
        x, y = self._corners
        return x.min(), y.min(), x.max(), y.max()

    def extent_text(self) -> str:
        west, south, east, north = self.bounds
        return f"x from {west:.9g} to {east:.9g} and y from {south:.9g} to {north:.9g}"

    def place(self, window: Window, position: int) -> str:
        """A cell of a window, as a message names it."""
        row, column = divmod(position, window.width)
        x, y = self.coordinates(window.row_off + row + 0.5, window.col_off + column + 0.5)
        return f"the cell at {x:.10g},{y:.10g}"

    def differences(self, other: "Grid") -> list[str]:
        """How another grid differs from this one; nothing if their cells coincide."""
        if not same_system(self.crs, other.crs):
            return [f"its coordinate system is {crs_name(other.crs)}, not {crs_name(self.crs)}"]
        found = []
        slack = _SLACK * min(self.cell_size)
        ours, theirs = self.transform, other.transform
        if (self.height, self.width) != (other.height, other.width):
            found.append(f"it has {other.height} × {other.width} cells, not {self.height} × {self.width}")
        steps = np.subtract([ours.a, ours.d, ours.b, ours.e], [theirs.a, theirs.d, theirs.b, theirs.e])
        if (np.abs(steps) * [self.width, self.width, self.height, self.height]).max() > slack:
            sizes = ["{:.10g} × {:.10g}".format(*grid.cell_size) for grid in (other, self)]
            turned = sizes[0] == sizes[1]
            found.append("it is turned or flipped" if turned else f"its cells measure {sizes[0]}, not {sizes[1]}")
        shift = theirs.c - ours.c, theirs.f - ours.f
        if max(map(abs, shift)) > slack:
            units = f" ({self.crs.units_factor[0]})" if self.crs else ""
            found.append(f"its corner is shifted by {shift[0]:.9g} in x and {shift[1]:.9g} in y{units}")
        return found

    def windows(self, height: int, width: int) -> list[Window]:
        """Windows of that shape that cover the grid, row by row."""
        return [
            Window(column, row, min(width, self.width - column), min(height, self.height - row))
            for row in range(0, self.height, height)
            for column in range(0, self.width, width)
        ]


def _horizontal(crs: CRS | None) -> CRS | None:
    """Without the system of heights that an elevation model often adds."""
    parts = crs.to_dict(projjson=True).get("components") if crs else None
    return CRS.from_user_input(json.dumps(parts[0])) if parts else crs


def same_system(first: CRS | None, second: CRS | None) -> bool:
    """Whether two definitions mean one system, however each program has spelt it."""
    if not (first and second):
        return not first and not second
    return bool(first == second or (first.to_authority() or 1) == second.to_authority())


def crs_name(crs: CRS | None) -> str:
    if not crs:
        return "missing"
    return ":".join(authority) if (authority := crs.to_authority()) else crs.to_proj4() or quoted(crs.to_wkt())


def read_crs(text: str | None) -> CRS | None:
    """A system that the user names."""
    if text is None:
        return None
    try:
        return CRS.from_epsg(int(text)) if text.strip().isdecimal() else CRS.from_string(text)
    except (CRSError, ValueError):
        raise PlausiblyError(f"{quoted(text)} is not a coordinate system. Give its code, such as EPSG:4326.") from None
