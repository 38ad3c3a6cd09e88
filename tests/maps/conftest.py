import csv
from pathlib import Path

import numpy as np
import pytest
import rasterio

WEST, NORTH, CELL = 500_000, 7_000_000, 1000


class Ground:
    """Small rasters and points in the current folder. A cell is 1 km² unless a test says otherwise."""

    @staticmethod
    def raster(name, values, *, west=WEST, north=NORTH, cell=CELL, crs="EPSG:32754", **profile):
        bands = np.asarray(values)[None] if np.ndim(values) == 2 else np.asarray(values)
        count, height, width = bands.shape
        profile = {"transform": rasterio.Affine(cell, 0, west, 0, -cell, north), "dtype": bands.dtype} | profile
        with rasterio.open(name, "w", "GTiff", width, height, count, crs, **profile) as file:
            file.write(bands)
        return name

    @staticmethod
    def centres(cells, *, west=WEST, north=NORTH, cell=CELL):
        return [(west + (column + 0.5) * cell, north - (row + 0.5) * cell) for row, column in cells]

    def points(self, cells, name="sites.csv", **grid):
        Path(name).write_text("x,y\n" + "".join(f"{x},{y}\n" for x, y in self.centres(cells, **grid)))
        return name

    @staticmethod
    def scatter(rate, count, seed=0):
        """Distinct cells, drawn in proportion to `rate`."""
        rate = np.asarray(rate, float)
        flat = np.random.default_rng(seed).choice(rate.size, count, replace=False, p=rate.ravel() / rate.sum())
        return np.transpose(np.unravel_index(flat, rate.shape)).tolist()

    @staticmethod
    def read(name, band=1):
        with rasterio.open(name) as file:
            return file.read(band)

    @staticmethod
    def table(name):
        with Path(name).open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))


@pytest.fixture
def ground(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Ground()


@pytest.fixture
def small_windows(monkeypatch):
    """Windows of 16 × 256 cells, so that a small raster has many."""
    monkeypatch.setattr("plausibly.maps.stack._WINDOW_CELLS", 1 << 12)
