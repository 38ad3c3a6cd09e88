"""A whole study: from layers and known sites to a model, and from that to maps."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rasterio.windows import Window

from plausibly.arrays import Array, Mask
from plausibly.errors import PlausiblyError
from plausibly.files import StrPath
from plausibly.maps import validation
from plausibly.maps.accounts import Accounts, account, require_sites
from plausibly.maps.areas import CellAreas
from plausibly.maps.classes import Classifier
from plausibly.maps.fitting import Training, fit
from plausibly.maps.geotiff import geotiff
from plausibly.maps.kinds import MOST_CLASSES, Request, Steps, divide, read_request
from plausibly.maps.layers import Cells
from plausibly.maps.points import PointsFile, read_points
from plausibly.maps.products import PRODUCTS, Odds, Product
from plausibly.maps.stack import Patch, Stack, open_stack
from plausibly.maps.survey import Probes, Survey, class_areas, picked, survey
from plausibly.spelling import fold, listing, quoted

MOST_LAYERS = 100
#: By default the checkerboard has about this many blocks across the study area.
_BLOCKS_ACROSS = 7
#: The default model is calibrated on a sample. Its maps are drawn again if their total is further out than this.
_TOLERANCE = 0.02

Progress = Callable[[float, str], None]


def quietly(fraction: float, note: str) -> None:
    """Show no progress."""


@dataclass(frozen=True)
class Settings:
    """The choices of `plausibly map`, under the names of its options. Areas are in km² and blocks in km."""

    unit_area: float | None = None
    classical: bool = False
    method: str = Odds.name
    bins: int = 8
    block: float | None = None
    target: str = "site"
    mask: StrPath | None = None
    align: StrPath | None = None
    nodata: Sequence[float | str] = ()
    crs: str | None = None

    def __post_init__(self) -> None:
        for option, size in (("--unit-area", self.unit_area), ("--block", self.block)):
            if size is not None and not 1e-12 <= size <= 1e12:
                raise PlausiblyError(f"{option} must be a size above 0, not {size:g}.")
        if self.method not in PRODUCTS:
            raise PlausiblyError(f"A map's method is one of {listing(PRODUCTS)}, not {quoted(self.method)}.")
        if not 2 <= self.bins <= MOST_CLASSES:
            raise PlausiblyError(f"--bins must be from 2 to {MOST_CLASSES:,}.")
        if not self.target.strip():
            raise PlausiblyError("--target needs a name, such as deposit.")


class Study:
    """Reads the rasters and fits the model. `layers` are written as on the command line: "rock.tif:categorical"."""

    def __init__(
        self,
        layers: Iterable[StrPath],
        points: StrPath | PointsFile,
        settings: Settings | None = None,
        progress: Progress = quietly,
    ) -> None:
        self.settings = settings = settings or Settings()
        self.points_file = points if isinstance(points, PointsFile) else PointsFile(points)
        requests = {str(request.path): request for request in _distinct(map(read_request, layers))}
        self.stack = stack = open_stack(list(requests), settings.mask, settings.align, settings.nodata, settings.crs)
        _check_layers(stack, settings.target)
        self.areas = CellAreas(stack.grid)
        self.accounts, self.survey = self._survey(lambda done: progress(done / 3, "reading the rasters"))
        self.unit_area = settings.unit_area or self.survey.area / self.survey.cells
        steps = [divide(a, requests[a.label], self.survey, i, settings.bins) for i, a in enumerate(stack.layers)]
        self.sites = picked(self.survey.at_points, np.flatnonzero(self.accounts.is_site[self.survey.mapped]))
        self.training = self._training(steps, lambda done: progress((1 + done) / 3, "measuring the classes"))
        self.product = self._learn(self.training)
        #: The sum of the posterior over all unit cells, once the maps are drawn.
        self.predicted: float | None = None

    def _survey(self, report: Callable[[float], None]) -> tuple[Accounts, Survey]:
        grid, points = self.stack.grid, read_points(self.points_file)
        moved = points.moved(grid.crs)
        rows, columns = grid.cells(moved.x, moved.y)
        # Once before the rasters are read, because points in the wrong system are a common mistake.
        require_sites(account(points, rows, columns, rows >= 0), self.points_file, grid)
        found = survey(self.stack, self.areas, rows, columns, report)
        accounts = account(points, rows, columns, found.mapped)
        require_sites(accounts, self.points_file, grid)
        return accounts, found

    def _training(self, steps: list[Steps], report: Callable[[float], None]) -> Training:
        found, classifiers = self.survey, [Classifier(each.edges) for each in steps]
        areas: dict[int, Any] = {
            i: np.bincount(classifiers[i](Cells(tally.values, None)), tally.areas, classifiers[i].gap)
            for i, tally in enumerate(found.tallies)
            if tally
        }
        if continuous := [i for i in range(len(steps)) if i not in areas]:
            rest = self.stack.only(steps[i].layer for i in continuous)
            measured = class_areas(rest, self.areas, [classifiers[i] for i in continuous], report)
            areas |= dict(zip(continuous, measured, strict=True))
        at_sites, at_cells = (
            [classify(cells) for classify, cells in zip(classifiers, probes.layers, strict=True)]
            for probes in (self.sites, found.sample)
        )
        unit = self.unit_area
        step_areas = [areas[i] / unit for i in range(len(steps))]
        return Training(steps, found.area / unit, step_areas, at_sites, at_cells, found.sample_areas / unit)

    def _learn(self, training: Training) -> Product:
        return PRODUCTS[self.settings.method](fit(training, self.settings.classical), self.settings.target)

    def draw(self, files: Mapping[str, Path], progress: Progress = quietly) -> None:
        """Write those of `product.maps` for which `files` has a path."""
        model, amount, low, high = self.product.model, 0.0, -math.inf, math.inf
        for _ in range(12):
            predicted = self._draw(files, lambda done: progress((2 + done) / 3, "writing the maps"))
            if not self.product.predicts_sites:
                return
            self.predicted = predicted
            excess = math.log(predicted / model.sites) if predicted else -1.0
            if self.settings.classical or abs(excess) <= _TOLERANCE:
                return
            # The sample misjudged a small area that holds much of the total.
            low, high = (low, amount) if excess > 0 else (amount, high)
            amount = amount - excess if low < amount - excess < high else (low + high) / 2
            drawn, self.product = self.product, type(self.product)(model.shifted(amount), self.settings.target)
        self.product = drawn

    def _draw(self, files: Mapping[str, Path], report: Callable[[float], None]) -> float:
        product, stack = self.product, self.stack
        classifiers = [Classifier(layer.steps.edges, layer.classes[:-1]) for layer in product.model.layers]

        def work(patch: Patch) -> tuple[Window, NDArray[Any], float]:
            maps = product.values([classify(c) for classify, c in zip(classifiers, patch.layers, strict=True)])
            amounts = maps[0] * (self.areas.uniform or self.areas.within(patch.window).reshape(-1))
            if patch.blank is not None:
                amounts[patch.blank] = 0
                np.copyto(maps, np.nan, where=patch.blank)
            return patch.window, maps, float(amounts.sum())

        shape, total = stack.window_shape(len(product.maps)), 0.0
        windows = stack.grid.windows(*shape)
        with ExitStack() as opened:
            writers = {name: opened.enter_context(geotiff(files[name], stack.grid, [name], shape[0])) for name in files}
            results: Any = stack.each(work, windows)
            opened.callback(results.close)
            for done, (window, maps, amount) in enumerate(results, 1):
                for name, values in zip(product.maps, maps, strict=True):
                    if name in writers:
                        writers[name](window, values)
                total += amount
                report(done / len(windows))
        return total / self.unit_area

    @cached_property
    def block(self) -> float:
        """The side of the checkerboard's blocks, in km."""
        return self.settings.block or float(f"{math.sqrt(self.survey.area) / _BLOCKS_ACROSS:.2g}")

    def _black(self, cells: Probes) -> Mask:
        height, width = self.areas.sides
        down, across = (cells.rows + 0.5) * height // self.block, (cells.columns + 0.5) * width // self.block
        black: Mask = (down + across) % 2 == 0
        return black

    @cached_property
    def hold_out(self) -> validation.HoldOut | None:
        """Cuts, weights and corrections are all learnt anew, without the held-out blocks."""
        return validation.hold_out(self.training, self._black(self.sites), self._black(self.survey.sample), self._learn)

    @cached_property
    def success(self) -> validation.Curve:
        return validation.success(self.product, self.training)

    @cached_property
    def pairs(self) -> list[validation.Pair]:
        return validation.pairs(self.product.model, self.training)

    @cached_property
    def total(self) -> validation.Total:
        """Predicted against observed sites. Belief maps predict none, so this is of the weights behind them."""
        odds = Odds(self.product.model, self.settings.target)
        training, predicted = self.training, self.predicted
        if predicted is None:
            predicted = float(odds.values_by_step(training.cells)[0] @ training.cell_areas)
        return validation.total(odds, training, predicted, len(self.survey.sample) / self.survey.cells)

    def sampled_maps(self) -> Array:
        """Each map's values in the cells of the sample."""
        return self.product.values_by_step(self.training.cells)


def _distinct(requests: Iterable[Request]) -> list[Request]:
    every = list(requests)
    paths = [str(request.path) for request in every]
    if twice := next((path for path in paths if paths.count(path) > 1), None):
        raise PlausiblyError(f"{twice} is given twice, and its evidence would count twice. Give it once.")
    return every


def _check_layers(stack: Stack, target: str) -> None:
    if len(stack.layers) > MOST_LAYERS:
        raise PlausiblyError(f"There are {len(stack.layers):,} layers, more than the limit of {MOST_LAYERS}.")
    for layer in stack.layers:
        if fold(layer.name) == fold(target):
            raise PlausiblyError(f"{layer.label} has the name of the conclusion. Choose another with --target.")
