"""Writing tiled, compressed GeoTIFFs with named bands."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import rasterio
from numpy.typing import NDArray
from rasterio._err import CPLE_BaseError
from rasterio.errors import RasterioError
from rasterio.windows import Window

from plausibly.engine.batch import cores
from plausibly.files import StrPath
from plausibly.maps.grid import Grid
from plausibly.maps.layers import any_georeference, small_cache

Bands = NDArray[np.float32]

_TILE = 256


@contextmanager
def geotiff(
    path: Path, grid: Grid, bands: Sequence[str], window_height: int, tags: Mapping[str, str] | None = None
) -> Iterator[Callable[[Window, Bands], None]]:
    """Give a function that writes a window, a row for each band. Nodata is NaN. A failure is an OSError."""
    try:
        with any_georeference():
            dataset = rasterio.open(
                path,
                "w",
                driver="GTiff",
                height=grid.height,
                width=grid.width,
                count=len(bands),
                dtype="float32",
                nodata=math.nan,
                crs=grid.crs,
                transform=grid.transform,
                tiled=True,
                blockxsize=_TILE,
                # A window fills its tiles, so that none is compressed twice.
                blockysize=min(_TILE, window_height),
                interleave="band",
                # The one codec that every GIS reads.
                compress="deflate",
                zlevel=1,
                bigtiff="if_safer",
                num_threads=cores(),
            )
        with small_cache(), dataset:
            dataset.descriptions = tuple(bands)
            dataset.update_tags(**(tags or {}))
            yield lambda window, values: dataset.write(values.reshape(-1, window.height, window.width), window=window)
        _check_whole(path)
    except (RasterioError, CPLE_BaseError) as error:
        raise OSError(f"{error.__cause__ or error}".rstrip(".")) from None


def _check_whole(path: Path) -> None:
    """GDAL only logs a write that fails on another thread or on closing."""
    size = path.stat().st_size
    with any_georeference(), rasterio.open(path) as dataset:
        for band in dataset.indexes:
            for (row, column), _ in dataset.block_windows(band):
                start, length = (
                    int(dataset.get_tag_item(f"BLOCK_{item}_{column}_{row}", "TIFF", bidx=band) or 0)
                    for item in ("OFFSET", "SIZE")
                )
                if not length or start + length > size:
                    raise OSError("part of a map was not saved, perhaps because the disk is full")


def forget_old_views(path: StrPath) -> None:
    """Remove the overviews and statistics that a GIS kept for an earlier file, and would show for this one."""
    for suffix in (".ovr", ".aux.xml"):
        Path(f"{path}{suffix}").unlink(missing_ok=True)
