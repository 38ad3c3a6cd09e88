"""What became of every point."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plausibly.arrays import Index, Mask
from plausibly.errors import PlausiblyError
from plausibly.maps.grid import Grid, crs_name
from plausibly.maps.layers import shell_word
from plausibly.maps.points import Points, PointsFile

#: A point has the first of these that fits it. Those of the last two are the sites.
FATES = (
    "without coordinates",
    "labelled as not a site",
    "without a label",
    "outside the rasters",
    "on nodata or outside the mask",
    "counted, sharing a cell with another site",
    "counted, alone in its cell",
)
_SHARING = 5


@dataclass(frozen=True)
class Accounts:
    """The points as they were read, the cell of each (−1 off the grid), and its place in `FATES`."""

    points: Points
    rows: Index
    columns: Index
    fates: NDArray[np.intp]

    @property
    def is_site(self) -> Mask:
        return self.fates >= _SHARING

    @property
    def counts(self) -> dict[str, int]:
        return dict(zip(FATES, np.bincount(self.fates, minlength=len(FATES)).tolist(), strict=True))

    def summary(self) -> str:
        *lost, (_, sharing), (_, alone) = self.counts.items()
        text = f"Points: {len(self.fates):,} read, {sharing + alone:,} counted as sites"
        text += f" ({sharing:,} of them sharing a cell)" * bool(sharing)
        return text + "".join(f", {count:,} {fate}" for fate, count in lost if count) + "."


def account(points: Points, rows: Index, columns: Index, mapped: Mask) -> Accounts:
    """`mapped` marks the points on cells that have data."""
    sites = mapped & points.is_site
    cells = np.where(sites, rows * (columns.max() + 1) + columns, -1)
    _, places, counts = np.unique(cells, return_inverse=True, return_counts=True)
    not_a_site = ~(points.is_site | points.unlabelled)
    tests = [np.isnan(points.x + points.y), not_a_site, points.unlabelled, rows < 0, ~mapped, counts[places] > 1]
    return Accounts(points, rows, columns, np.select(tests, list(range(len(tests))), len(tests)))


def _remedy(points: Points, grid: Grid) -> str:
    """Try the common mistakes, and name the one that would bring the points onto the grid."""

    def lands(**changes: Any) -> bool:
        moved = replace(points, **changes).moved(grid.crs)
        return bool((grid.cells(moved.x, moved.y)[0] >= 0).any())

    if lands(x=points.y, y=points.x):
        return "It seems that x and y are swapped: x is the easting or the longitude."
    if points.crs and lands(crs=None):
        return f"They seem to be in the rasters' system. If so, say --points-crs {shell_word(crs_name(grid.crs))}."
    example = "" if points.crs and points.crs.is_geographic else ", as in --points-crs EPSG:4326 for degrees"
    return f"If the points are in another system, name it{example or ' with --points-crs'}."


def require_sites(accounts: Accounts, file: PointsFile, grid: Grid) -> None:
    if accounts.is_site.any():
        return
    message, points = f"{file.path} has no site in the study area. {accounts.summary()}", accounts.points
    if (lost := accounts.fates == FATES.index("outside the rasters")).any():
        x, y = points.x[lost], points.y[lost]
        system = f"in {crs_name(points.crs)}" if points.crs else "and were taken to be in the rasters' system"
        message += (
            f" They have x from {x.min():.9g} to {x.max():.9g} and y from {y.min():.9g} to {y.max():.9g}, {system}. "
            f"The rasters have {grid.extent_text()}, in {crs_name(grid.crs)}. "
        )
        message += _remedy(points, grid)
    raise PlausiblyError(message)
