"""Reading shapefiles, GeoPackages and GeoJSON, and moving coordinates between systems."""

import io
import json
import os
import warnings
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import rasterio.warp
from rasterio._err import CPLE_BaseError
from rasterio.crs import CRS
from rasterio.errors import RasterioError

from plausibly.arrays import Array
from plausibly.errors import PlausiblyError
from plausibly.files import StrPath
from plausibly.maps.grid import crs_name, same_system
from plausibly.spelling import Names, listing, quoted

SUFFIXES = (".shp", ".gpkg", ".geojson", ".json", ".fgb", ".kml", ".zip")
MOST_FEATURES = 1_000_000

Shape = dict[str, Any]


class Features(NamedTuple):
    """Geometries as in GeoJSON (None for a feature without one), and their attributes by column."""

    shapes: list[Shape | None]
    columns: dict[str, list[Any]]
    crs: CRS | None


def is_vector(path: StrPath) -> bool:
    return Path(path).suffix.lower() in SUFFIXES


def existing(path: StrPath) -> Path:
    """A file on this machine. GDAL would also take an address, and fetch it."""
    if not os.path.isfile(path):  # noqa: PTH113, as Path.is_file raises for some names
        raise PlausiblyError(f"Cannot read {path}: there is no such file.")
    return Path(path).absolute()


def read_features(path: StrPath, layer: str | None = None, advice: str = "Save one of them alone.") -> Features:
    """One layer of a vector file. `advice` says how to choose where it has several."""
    import pyogrio
    from pyogrio.errors import DataLayerError, DataSourceError

    file = str(existing(path))
    try:
        with warnings.catch_warnings():
            # They are about measures and mixed types, of which we use neither.
            warnings.simplefilter("ignore")
            names = [name for name, kind in pyogrio.list_layers(file) if kind]
            chosen = Names(names).find(layer) if layer else names[0] if len(names) == 1 else None
            if chosen is None:
                raise PlausiblyError(f"{path} has the layers {listing(map(quoted, names)) or '(none)'}. {advice}")
            meta, _, shapes, fields = pyogrio.raw.read(
                file, layer=chosen, force_2d=True, max_features=MOST_FEATURES + 1, datetime_as_string=True
            )
            if len(shapes) > MOST_FEATURES:
                raise PlausiblyError(f"{path} has more than the limit of {MOST_FEATURES:,} features.")
            text = io.BytesIO()
            pyogrio.raw.write(text, shapes, [], [], driver="GeoJSON", geometry_type="Unknown", layer="shapes")
    except (DataSourceError, DataLayerError, UnicodeError) as error:
        raise PlausiblyError(f"Cannot read {path} as a shapefile, GeoPackage or GeoJSON: {error}") from None
    return Features(
        [feature["geometry"] for feature in json.loads(text.getvalue())["features"]],
        {str(name): values.tolist() for name, values in zip(meta["fields"], fields, strict=True)},
        CRS.from_user_input(meta["crs"]) if meta["crs"] else None,
    )


def read_polygons(path: StrPath, crs: CRS | None) -> list[Shape]:
    """The polygons of a file, in the system `crs`."""
    features = read_features(path)
    shapes = [shape for shape in features.shapes if shape and shape.get("coordinates")]
    if not shapes or any("Polygon" not in shape["type"] for shape in shapes):
        raise PlausiblyError(f"The mask {path} must hold polygons, and nothing else.")
    if not (crs and features.crs) or same_system(crs, features.crs):
        return shapes
    try:
        return list(rasterio.warp.transform_geom(features.crs, crs, shapes))
    except (CPLE_BaseError, RasterioError):
        systems = f"from {crs_name(features.crs)} to {crs_name(crs)}"
        raise PlausiblyError(f"The mask {path} cannot be moved {systems}. Check its coordinate system.") from None


def reproject(source: CRS, target: CRS, *axes: Array) -> Array:
    """A row for each axis, in the target system. A point that has no place there is NaN."""
    moved = np.full((len(axes), len(axes[0])), np.nan)
    possible = np.isfinite(axes[0] + axes[1])
    if source.is_geographic:
        possible &= np.abs(axes[1]) * source.units_factor[1] <= np.pi / 2 + 1e-12
    if possible.any():
        moved[:, possible] = _transformed(source, target, *(axis[possible] for axis in axes))
    return moved


def _transformed(source: CRS, target: CRS, *axes: Array) -> Array:
    try:
        moved = np.array(rasterio.warp.transform(source, target, *axes), dtype=np.float64)
    except (CPLE_BaseError, RasterioError) as error:
        # One point that fails fails them all, so look for it; unless the two systems cannot be joined.
        if len(axes[0]) == 1 or "NotSupported" in type(error).__name__:
            return np.full((len(axes), len(axes[0])), np.nan)
        halves = zip(*(np.array_split(axis, 2) for axis in axes), strict=True)
        return np.hstack([_transformed(source, target, *half) for half in halves])
    return np.where(np.isfinite(moved), moved, np.nan)
