"""Rasters on one grid, read window by window on every core."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from itertools import islice
from queue import SimpleQueue
from typing import NamedTuple, TypeVar

import numpy as np
import rasterio
import rasterio.features
from rasterio import Affine
from rasterio.windows import Window

from plausibly.arrays import Mask
from plausibly.engine.batch import cores
from plausibly.errors import PlausiblyError
from plausibly.files import StrPath
from plausibly.maps.gaps import Marks, with_marks
from plausibly.maps.grid import Grid, crs_name, read_crs, same_system
from plausibly.maps.layers import Cells, Layer, LayerReader, any_georeference, layers_in, shell_word, small_cache
from plausibly.maps.vectors import Shape, is_vector, read_polygons
from plausibly.spelling import fold, quoted

Done = TypeVar("Done")

#: A window has this many cells, or fewer where its layers and bands would hold more numbers than that.
_WINDOW_CELLS = 1 << 19
_WINDOW_NUMBERS = 1 << 23


class Patch(NamedTuple):
    """A window of every layer. `blank` marks the cells that are not mapped; they are gaps in each layer."""

    window: Window
    layers: list[Cells]
    blank: Mask | None


@dataclass(frozen=True)
class Stack:
    """A description that pickles small. Make one with `open_stack`."""

    grid: Grid
    layers: tuple[Layer, ...]
    mask: Layer | list[Shape] | None
    #: The files that an output must not replace.
    files: tuple[str, ...]
    #: Those of them that are resampled to the grid.
    resampled: frozenset[str]

    def only(self, layers: Iterable[Layer]) -> "Stack":
        return replace(self, layers=tuple(layers))

    def require_data(self, cells: int) -> None:
        if not cells:
            raise PlausiblyError("No cell has data in any raster" + (" inside the mask." if self.mask else "."))

    def window_shape(self, bands: int = 1) -> tuple[int, int]:
        """The shape that decodes the files' own blocks least often: wide for strips, tall for tiles."""
        most = max(1 << 12, min(_WINDOW_CELLS, _WINDOW_NUMBERS // (len(self.layers) + bands)))
        cells = 1 << (most.bit_length() - 1)

        def decodings(shape: tuple[int, int]) -> int:
            return sum(-(-layer.block[0] // shape[0]) * -(-layer.block[1] // shape[1]) for layer in self.layers)

        shapes = [(rows, cells // rows) for rows in (256, 512, 128, 64, 32, 16) if cells // rows >= 256]
        return min(shapes, key=decodings)

    @contextmanager
    def reader(self) -> Iterator[Callable[[Window], Patch]]:
        """Open the files, for one thread at a time."""
        with ExitStack() as opened:

            def open_layer(layer: Layer) -> LayerReader:
                onto = self.grid if layer.path in self.resampled else None
                return opened.enter_context(closing(LayerReader(layer, onto)))

            opened.enter_context(small_cache())
            with any_georeference():
                readers = [open_layer(layer) for layer in self.layers]
                mask = open_layer(self.mask) if isinstance(self.mask, Layer) else None
            yield lambda window: _patch(window, [r.read(window) for r in readers], self._outside(window, mask))

    def _outside(self, window: Window, mask: LayerReader | None) -> Mask | None:
        if self.mask is None:
            return None
        if mask:
            values, gaps = mask.read(window)
            outside: Mask = values == 0
            return outside if gaps is None else outside | gaps
        t = self.grid.transform
        x, y = self.grid.coordinates(window.row_off, window.col_off)
        shape = window.height, window.width
        outside = rasterio.features.geometry_mask(self.mask, shape, Affine(t.a, t.b, x, t.d, t.e, y))
        return outside.reshape(-1)

    def each(self, work: Callable[[Patch], Done], windows: Sequence[Window]) -> Iterator[Done]:
        """The result of `work` on each window, in order. Only a few are in memory at once."""
        threads = max(1, min(cores(), len(windows)))
        idle: SimpleQueue[Callable[[Window], Patch]] = SimpleQueue()

        def task(window: Window) -> Done:
            read = idle.get()
            try:
                patch = read(window)
            finally:
                idle.put(read)
            return work(patch)

        with ExitStack() as opened:
            for _ in range(threads):
                idle.put(opened.enter_context(self.reader()))
            pool = ThreadPoolExecutor(threads)
            opened.callback(pool.shutdown, cancel_futures=True)
            remaining = iter(windows)
            running: deque[Future[Done]] = deque(pool.submit(task, w) for w in islice(remaining, threads + 1))
            while running:
                done = running.popleft().result()
                running.extend(pool.submit(task, window) for window in islice(remaining, 1))
                yield done


def _patch(window: Window, layers: list[Cells], outside: Mask | None) -> Patch:
    if outside is not None and outside.any():
        layers = [Cells(values, outside if gaps is None else gaps | outside) for values, gaps in layers]
    gaps = [cells.gaps for cells in layers if cells.gaps is not None]
    blank = np.logical_and.reduce(gaps) if len(gaps) == len(layers) else None
    return Patch(window, layers, blank if blank is not None and blank.any() else None)


def open_stack(
    paths: Sequence[StrPath],
    mask: StrPath | None = None,
    align: StrPath | None = None,
    nodata: Marks = (),
    crs: str | None = None,
) -> Stack:
    """Check that rasters share a grid, or arrange to resample them to the grid of `align`."""
    system = read_crs(crs)
    layers = [layer for path in paths for layer in layers_in(path, system)]
    if not layers:
        raise PlausiblyError("Give at least one raster.")
    named: dict[str, Layer] = {}
    for layer in layers:
        if (other := named.setdefault(fold(layer.name), layer)) is not layer:
            raise PlausiblyError(f"{other.label} and {layer.label} are both called {quoted(layer.name)}. Rename one.")
    model = layers_in(align, crs=system)[0] if align else layers[0]
    area: Layer | list[Shape] | None = None
    if mask and not is_vector(mask):
        *layers, area = rasters = with_marks([*layers, layers_in(mask, system)[0]], nodata)
    else:
        layers = rasters = with_marks(layers, nodata)
        area = read_polygons(mask, model.grid.crs) if mask else None
    resampled = frozenset(layer.path for layer in rasters if _needs_resampling(layer, model, bool(align)))
    files = tuple(str(file) for file in (*paths, mask, align) if file)
    return Stack(model.grid, tuple(layers), area, files, resampled)


def _needs_resampling(layer: Layer, model: Layer, allowed: bool) -> bool:
    differences = model.grid.differences(layer.grid)
    if differences and bool(layer.grid.crs) != bool(model.grid.crs):
        lacking, other = (model, layer) if layer.grid.crs else (layer, model)
        raise PlausiblyError(
            f"{lacking.label} has no coordinate system, but {other.label} has one. Name it with --crs EPSG:CODE."
        )
    systems = layer.grid.crs, model.grid.crs
    if not same_system(*systems) and not all(crs and (crs.is_geographic or crs.is_projected) for crs in systems):
        raise PlausiblyError(
            f"{layer.label} is in {crs_name(systems[0])} and {model.label} in {crs_name(systems[1])}. A local system "
            "has no known place on the Earth, so give both files one system in your GIS."
        )
    if differences and not allowed:
        raise PlausiblyError(
            f"{layer.label} is not on the grid of {model.label}: {'; '.join(differences)}. "
            f"To resample every raster to one grid, name it: --align {shell_word(model.label)}"
        )
    return bool(differences)
