"""One band of one raster: its description, and reading it with its gaps."""

import math
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import rasterio
from numpy.typing import NDArray
from rasterio._err import CPLE_BaseError
from rasterio.crs import CRS
from rasterio.enums import ColorInterp, MaskFlags
from rasterio.errors import NotGeoreferencedWarning, RasterioError
from rasterio.vrt import WarpedVRT
from rasterio.windows import Window

from plausibly.arrays import Mask
from plausibly.errors import PlausiblyError
from plausibly.files import StrPath
from plausibly.maps.grid import Grid
from plausibly.maps.vectors import existing
from plausibly.spelling import quoted

#: Programs mark gaps with huge numbers (Geosoft −1e32, Surfer 1.7e38), and often round or omit the tag that says so.
_HUGE = 1e30


class Cells(NamedTuple):
    """A window of one layer, flat. `gaps` is None if there are none; the values under them mean nothing."""

    values: NDArray[Any]
    gaps: Mask | None

    @property
    def known(self) -> NDArray[Any]:
        return self.values if self.gaps is None else self.values[~self.gaps]


@dataclass(frozen=True)
class Layer:
    """What a worker needs to read one band. `label` is the file as the user named it."""

    name: str
    label: str
    path: str
    size: int
    band: int
    grid: Grid
    block: tuple[int, int]
    stored: str
    #: The values that mark gaps. NaN is the user's word that no other value does.
    nodata: tuple[float, ...]
    #: Whether a mask or an alpha band in the file marks gaps.
    masked: bool
    scaling: tuple[float, float]

    @property
    def title(self) -> str:
        """As a message names it."""
        return self.label if self.name == Path(self.path).stem else f"The band {quoted(self.name)} of {self.label}"

    @property
    def dtype(self) -> np.dtype[Any]:
        """The type of the values that are read."""
        return np.dtype(self.stored if self.scaling == (1, 0) else np.float64)


def shell_word(text: str) -> str:
    """A name in a command that the user may paste. Double quotes are the only ones that every shell takes."""
    return text if re.fullmatch(r"[\w.:=/+-]+", text) else '"{}"'.format(re.sub(r'["$`]', r"\\\g<0>", text))


@contextmanager
def reading(label: StrPath) -> Iterator[None]:
    """Turn GDAL's complaints about a file into ours."""
    try:
        yield
    except (RasterioError, CPLE_BaseError) as error:
        raise PlausiblyError(f"Cannot read {label} as a raster: {error.__cause__ or error}") from None


@contextmanager
def any_georeference() -> Iterator[None]:
    """A plain image is a raster too, until areas are needed."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", NotGeoreferencedWarning)
        yield


def small_cache() -> Any:
    """Every block is used once, so GDAL's own cache, 5% of the machine's memory, would only fill up."""
    return rasterio.Env(GDAL_CACHEMAX=32 << 20)


def layers_in(path: StrPath, crs: CRS | None = None) -> list[Layer]:
    """The bands of a file. A lone band is named by the file's stem, and others by their descriptions."""
    file = existing(path)
    with reading(path), any_georeference(), rasterio.open(file) as dataset:
        bands = [i for i, meaning in enumerate(dataset.colorinterp) if meaning != ColorInterp.alpha]
        if not bands or any("complex" in dataset.dtypes[i] for i in bands) or not dataset.transform.determinant:
            raise PlausiblyError(f"{path} has no grid of real numbers. Save it as a GeoTIFF with one band.")
        return [
            Layer(
                name=file.stem if len(bands) == 1 else dataset.descriptions[i] or f"{file.stem}_{i + 1}",
                label=str(path),
                path=str(file),
                size=file.stat().st_size,
                band=i + 1,
                grid=Grid.of(dataset, crs),
                block=dataset.block_shapes[i],
                stored=dataset.dtypes[i],
                nodata=tuple(v for v in [dataset.nodatavals[i]] if v is not None and not math.isnan(v)),
                masked=MaskFlags.per_dataset in dataset.mask_flag_enums[i],
                scaling=(dataset.scales[i], dataset.offsets[i]),
            )
            for i in bands
        ]


class LayerReader:
    """An open layer, for one thread at a time. With `onto`, it is resampled to that grid."""

    def __init__(self, layer: Layer, onto: Grid | None) -> None:
        self._layer, file = layer, Path(layer.path)
        if not file.is_file() or file.stat().st_size != layer.size:
            raise PlausiblyError(
                f"{layer.path} is missing or has changed. On a cluster, every worker must see it at that path."
            )
        self._warped = None
        with reading(layer.label):
            self._dataset = rasterio.open(file)
            if onto:
                # Nearest neighbour, because a mean of class codes is no class.
                self._warped = WarpedVRT(
                    self._dataset,
                    **dict.fromkeys(("src_crs", "crs"), CRS.from_epsg(3857))
                    | ({"src_crs": layer.grid.crs, "crs": onto.crs} if onto.crs else {}),
                    transform=onto.transform,
                    height=onto.height,
                    width=onto.width,
                    dtype="float64",
                    nodata=math.nan,
                    tolerance=1e-4,
                )

    def close(self) -> None:
        if self._warped:
            self._warped.close()
        self._dataset.close()

    def read(self, window: Window) -> Cells:
        layer = self._layer
        marks: list[Mask] = []
        with reading(layer.label):
            values = (self._warped or self._dataset).read(layer.band, window=window).reshape(-1)
            if self._warped:
                marks.append(np.isnan(values))
                values = np.where(marks[0], 0, values).astype(layer.stored)
            elif layer.masked:
                marks.append(self._dataset.read_masks(layer.band, window=window).reshape(-1) == 0)
        if values.dtype.kind == "f" and not (values.min() > -_HUGE and values.max() < _HUGE):
            marks.append(~(np.abs(values) < _HUGE))
        whole = values.dtype.kind != "f"
        for mark in layer.nodata:
            if abs(mark) < _HUGE and (not whole or float(mark).is_integer()):
                marks.append(values == (int(mark) if whole else mark))
        marks = [mark for mark in marks if mark.any()]
        gaps = np.logical_or.reduce(marks) if len(marks) > 1 else marks[0] if marks else None
        if gaps is not None and not whole:
            np.copyto(values, 0, where=gaps)
        if layer.scaling != (1, 0):
            # Rounded, so that 3 × 0.1 is the 0.3 of a test.
            scale, offset = layer.scaling
            values = np.round(values.astype(np.float64) * scale + offset, 9 - math.floor(math.log10(abs(scale) or 1)))
        return Cells(values, gaps)
