"""How well a model finds sites, and whether its layers are independent."""

import math
from collections.abc import Callable, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from plausibly.arrays import Array, Mask
from plausibly.learning.measures import gain_curve
from plausibly.maps.classes import Codes, distinct_combinations
from plausibly.maps.fitting import Model, TooManySites, Training
from plausibly.maps.products import Product

#: Weights that are correlated this much over the ground largely say the same thing.
STRONG_CORRELATION = 0.5
SIGNIFICANCE = 0.05
_CORRELATED_CELLS = 50_000


class Curve(NamedTuple):
    """The share of the sites that is found in a share of the area, taken from the highest value down."""

    area: Array
    sites: Array

    @property
    def auc(self) -> float:
        return float(np.trapezoid(self.sites, self.area))

    def auc_deviation(self, sites: int) -> float:
        """The AUC is the mean, over the sites, of the share of the ground that each outranks (DeLong, 1988)."""
        outranked = 1 - (self.area[1:] + self.area[:-1]) / 2
        return math.sqrt(np.diff(self.sites) @ (outranked - self.auc) ** 2 / max(sites - 1, 1))

    def found_in(self, area: float) -> float:
        return float(np.interp(area, self.area, self.sites))


def success(product: Product, ground: Training) -> Curve:
    at_sites, at_cells = (product.values_by_step(steps)[0] for steps in (ground.sites, ground.cells))
    nothing = np.zeros(len(at_sites)), np.zeros(len(at_cells))
    area, sites = np.r_[nothing[0], ground.cell_areas], np.r_[nothing[0] + 1, nothing[1]]
    return Curve(*gain_curve(np.r_[at_sites, at_cells], area, sites))


class HoldOut(NamedTuple):
    """The two colours of a checkerboard, each mapped by a model that saw only the other."""

    curves: list[Curve]
    sites: list[int]

    @property
    def curve(self) -> Curve:
        """Both together: the sites that are found in the same share of each colour's area."""
        area = np.linspace(0, 1, 2001)
        found = [np.interp(area, *curve) for curve in self.curves]
        return Curve(area, np.average(found, axis=0, weights=self.sites))

    @property
    def auc(self) -> float:
        return float(np.average([curve.auc for curve in self.curves], weights=self.sites))

    @property
    def auc_deviation(self) -> float:
        parts = (count * curve.auc_deviation(count) for curve, count in zip(self.curves, self.sites, strict=True))
        return math.hypot(*parts) / sum(self.sites)


def hold_out(
    training: Training, black_sites: Mask, black_cells: Mask, learn: Callable[[Training], Product]
) -> HoldOut | None:
    """None if a colour has no sites or no ground."""
    if any(mask.all() or not mask.any() for mask in (black_sites, black_cells)):
        return None
    black, white = training.part(black_sites, black_cells), training.part(~black_sites, ~black_cells)
    try:
        curves = [success(learn(white), black), success(learn(black), white)]
    except TooManySites:
        return None
    return HoldOut(curves, [black.site_count, white.site_count])


class Total(NamedTuple):
    """Agterberg and Cheng's (2002) test: independent layers predict no more sites than were observed."""

    observed: int
    predicted: float
    deviation: float

    @property
    def z(self) -> float:
        return (self.predicted - self.observed) / self.deviation

    @property
    def p(self) -> float:
        return _upper_tail(self.z)


def total(product: Product, training: Training, predicted: float, sampled_share: float) -> Total:
    """The variance of the prediction is Σ (area × deviation)² over the distinct combinations of classes."""
    layers = product.model.layers
    classes = [layer.classes.astype(np.uint16).take(codes) for layer, codes in zip(layers, training.cells, strict=True)]
    _, combination = distinct_combinations(classes, [len(layer.weights) + 1 for layer in layers])
    spread = product.values(classes)[1] * training.cell_areas
    # A sampled cell, squared, stands for more than the cells that it was drawn from.
    variance = (np.bincount(combination, spread) ** 2).sum() - (1 - sampled_share) * (spread**2).sum()
    return Total(training.site_count, predicted, math.sqrt(variance))


class Pair(NamedTuple):
    """The correlation of two layers' weights, over the ground and among the sites, with the chance of the latter."""

    first: str
    second: str
    on_ground: float
    among_sites: float
    p: float
    dependent: bool


def pairs(model: Model, training: Training) -> list[Pair]:
    """Every pair of layers, the most alike first.

    Among the sites this is the χ² test of linear association, which for two classes is the textbook's pairwise test.
    """
    layers, found = model.layers, []
    some = training.thinned(_CORRELATED_CELLS)
    ground, _ = _correlations(model, some.cells, some.cell_areas)
    sites, counts = _correlations(model, training.sites, np.ones(training.site_count))
    couples = list(combinations(range(len(layers)), 2))
    for i, j in couples:
        p = 2 * _upper_tail(abs(sites[i, j]) * math.sqrt(max(counts[i, j] - 1, 0)))
        # Among many pairs, some would pass the usual level by chance.
        dependent = p < SIGNIFICANCE / len(couples) or abs(ground[i, j]) >= STRONG_CORRELATION
        names = layers[i].steps.layer.name, layers[j].steps.layer.name
        found.append(Pair(*names, float(ground[i, j]), float(sites[i, j]), p, bool(dependent)))
    return sorted(found, key=lambda pair: (not pair.dependent, -max(abs(pair.on_ground), abs(pair.among_sites))))


def _correlations(model: Model, steps: Sequence[Codes], amounts: Array) -> tuple[Array, Array]:
    """For each pair, over the places where both layers have data; and the amount of those."""
    each = list(zip(model.layers, steps, strict=True))
    weights = np.array([layer.at(layer.alone.value, codes) for layer, codes in each])
    known = np.array([layer.at(np.ones(len(layer.weights)), codes) for layer, codes in each])
    counted = (known * amounts).T
    amount = known @ counted
    safe = np.where(amount > 0, amount, 1)
    means, squares = weights @ counted / safe, weights**2 @ counted / safe
    variances = squares - means**2
    scale = np.where(variances > 1e-9 * squares, variances, np.inf)
    covariances = weights @ (weights * amounts).T / safe - means * means.T
    return np.clip(covariances / np.sqrt(scale * scale.T), -1, 1), amount


def _upper_tail(z: float) -> float:
    return math.erfc(z / math.sqrt(2)) / 2
