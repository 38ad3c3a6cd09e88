"""From areas and sites to a weight for every class of every layer."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from plausibly.arrays import Array, Index, Mask
from plausibly.errors import PlausiblyError
from plausibly.maps.classes import Codes
from plausibly.maps.kinds import Steps, thinned
from plausibly.maps.weights import Contrasts, Weight, weight

#: The sites that shrinking adds to every class.
_SHRINKAGE = 1.0
#: How firmly a layer's share is held to 1 (independence): one over the variance of that expectation.
_FIRMNESS = 8.0
_LARGEST_SHARE = 2.0
_FITTED_CELLS = 20_000


class TooManySites(PlausiblyError):
    """As many sites as unit cells, so that the prior would be 1 or more."""


@dataclass(frozen=True)
class Training:
    """All that a model may learn from. Areas are in unit cells, and a gap is the step after a layer's last."""

    steps: Sequence[Steps]
    area: float
    step_areas: Sequence[Array]
    #: Each layer's step at each site, and in each cell of an even sample.
    sites: Sequence[Codes]
    cells: Sequence[Codes]
    cell_areas: Array

    @property
    def site_count(self) -> int:
        return len(self.sites[0])

    def thinned(self, most: int) -> "Training":
        """With a smaller sample, which stands for the same area."""
        chosen = thinned(np.arange(len(self.cell_areas)), most)
        areas = self.cell_areas[chosen]
        return replace(
            self, cells=[codes[chosen] for codes in self.cells], cell_areas=areas * (self.area / areas.sum())
        )

    def part(self, sites: Mask, cells: Mask) -> "Training":
        """Only some of the ground. The sample tells how much of each step lies there."""
        kept = self.cell_areas * cells
        share = kept.sum() / self.cell_areas.sum()
        areas = []
        for whole, codes in zip(self.step_areas, self.cells, strict=True):
            here, everywhere = (np.bincount(codes, a, len(whole) + 1)[:-1] for a in (kept, self.cell_areas))
            areas.append(whole * np.divide(here, everywhere, out=np.full(len(whole), share), where=everywhere > 0))
        on_sites, on_cells = [codes[sites] for codes in self.sites], [codes[cells] for codes in self.cells]
        return Training(self.steps, self.area * share, areas, on_sites, on_cells, self.cell_areas[cells])


@dataclass(frozen=True)
class LayerModel:
    steps: Steps
    #: The class of each step, and last that of a gap.
    classes: Index
    #: For a cumulative layer: the table for its favourable side at every cut, and which cut was taken.
    curve: Contrasts | None
    cut: int | None
    #: The textbook's table; None if no site lies where the layer has data.
    counted: Contrasts | None
    areas: Array
    sites: Array
    #: The layer's own weights, and those on the map: `share` times them, and shifted.
    alone: Weight
    weights: Array
    share: float = 1.0

    def at(self, numbers: Array, steps: Codes) -> Array:
        """A number for each class, at some cells. A gap gets 0."""
        by_step: Array = np.append(numbers, 0.0)[self.classes]
        return by_step.take(steps)

    @property
    def variances(self) -> Array:
        return self.share**2 * self.alone.variance

    def mean(self, numbers: Array) -> float:
        """Over the ground where the layer has data."""
        return float(self.areas @ numbers / self.areas.sum()) if self.areas.any() else 0.0

    @property
    def spread(self) -> float:
        return math.sqrt(self.mean((self.weights - self.mean(self.weights)) ** 2))


@dataclass(frozen=True)
class Model:
    sites: int
    prior: float
    layers: list[LayerModel]

    @property
    def prior_logit(self) -> float:
        return math.log(self.prior / (1 - self.prior))

    def logits(self, steps: Sequence[Codes]) -> Array:
        logits = np.full(len(steps[0]), self.prior_logit)
        for layer, codes in zip(self.layers, steps, strict=True):
            logits += layer.at(layer.weights, codes)
        return logits

    def shifted(self, amount: float) -> "Model":
        """With weights moved by `amount` in all, which the layers bear in proportion to their spread."""
        spreads = np.array([layer.spread for layer in self.layers])
        moves = amount * spreads / (spreads.sum() or 1)
        return replace(
            self, layers=[replace(a, weights=a.weights + b) for a, b in zip(self.layers, moves, strict=True)]
        )


def probability(logits: Array) -> Array:
    with np.errstate(over="ignore"):
        chances: Array = 1 / (1 + np.exp(-logits))
    return chances


def fit(training: Training, classical: bool) -> Model:
    """The textbook's model, or shrunken weights that are corrected for the overlap of layers."""
    sites = training.site_count
    layers = [_layer(training, i, 0.0 if classical else _SHRINKAGE) for i in range(len(training.steps))]
    _check_room(sites, training.area, "the study area")
    model = Model(sites, sites / training.area, layers)
    if classical:
        return model
    shares = _shares(model, training.thinned(_FITTED_CELLS))
    layers = []
    for layer, share in zip(model.layers, shares.tolist(), strict=True):
        weights = share * layer.weights
        # Centred, so that the 0 of a gap is the average over what might have been there.
        layers.append(replace(layer, share=share, weights=weights - math.log(layer.mean(np.exp(weights)) or 1)))
    return _calibrated(replace(model, layers=layers), training)


def _check_room(sites: float, area: float, where: str) -> None:
    if 0 < area * (1 - 1e-9) <= sites:
        raise TooManySites(
            f"There are {sites:,.0f} sites in {where}, but only {area:,.4g} unit cells. Give a smaller --unit-area."
        )


def _layer(training: Training, index: int, shrinkage: float) -> LayerModel:
    """A layer is weighed on the ground, and by the sites, where it has data."""
    steps, areas = training.steps[index], training.step_areas[index]
    sites = np.bincount(training.sites[index], minlength=len(areas) + 1)[:-1].astype(np.float64)
    totals = float(areas.sum()), float(sites.sum())
    _check_room(totals[1], totals[0], f"the area of {steps.layer.label}")
    classes, curve, cut = np.arange(len(areas) + 1), None, None
    if steps.cumulative and len(areas) > 1:
        cut = (len(areas) - 1) // 2
        if totals[1]:
            below = areas.cumsum()[:-1], sites.cumsum()[:-1]
            side = below if steps.kind == "ascending" else (totals[0] - below[0], totals[1] - below[1])
            curve = Contrasts.of(side[0], side[1], *totals)
            cut = int(curve.studentised.argmax())
        classes = np.r_[classes[:-1] > cut, 2]
        areas, sites = (np.bincount(classes[:-1], amounts).astype(np.float64) for amounts in (areas, sites))
    counted, alone = None, Weight(np.zeros(len(areas)), np.zeros(len(areas)))
    if totals[1]:
        counted = Contrasts.of(areas, sites, *totals)
        alone = weight(areas, sites, *totals, shrinkage) if len(areas) > 1 else alone
    return LayerModel(steps, classes, curve, cut, counted, areas, sites, alone, alone.value)


def _shares(model: Model, training: Training) -> Array:
    """How much of its own weights each layer keeps: 1 if it is independent, ½ each for two copies of one.

    The whole map must favour each layer's classes as much as that layer alone does. This is a logistic regression
    on the sites that each layer expects, not on those observed, so it gets no second look at their chance pattern.
    """
    from scipy import sparse

    from plausibly.learning.logistic import Outcomes, Regression

    cells, areas = training.cells, training.cell_areas
    own = np.array([layer.at(layer.weights, codes) for layer, codes in zip(model.layers, cells, strict=True)])
    expected = probability(own + model.prior_logit) * areas
    means = (expected * own).sum(axis=1) / expected.sum(axis=1)
    # The first row is the average site. The penalty pulls to 0, so adding it here makes it pull to 1.
    rows = np.c_[np.ones(len(areas) + 1), np.r_[[means + _FIRMNESS / model.sites], own.T]]
    outcomes = Outcomes(np.r_[model.sites, np.zeros(len(areas))][None], np.r_[0, areas])
    size = rows.shape[1]
    regression = Regression(
        sparse.csr_array(rows), sparse.eye_array(size).tocsr(), outcomes, np.array([model.prior_logit])
    )
    penalty, usable = np.r_[1e-6, np.full(size - 1, _FIRMNESS)], np.ones((size, 1), bool)
    while True:
        shares = regression.fit(penalty, usable=usable, tolerance=1e-10)[1:, 0, 0]
        if shares.min() >= 0:
            return np.minimum(shares, _LARGEST_SHARE)
        # A negative share would turn a barren class favourable.
        usable[1 + shares.argmin()] = False


def _calibrated(model: Model, training: Training) -> Model:
    """Shifted until the posterior adds up to the number of sites."""
    logits = model.logits(training.cells)
    effect = model.shifted(1).logits(training.cells) - logits
    amount, low, high = 0.0, -60.0, 60.0
    for _ in range(40):
        chances = probability(logits + amount * effect)
        expected = chances * training.cell_areas
        excess, slope = expected.sum() - model.sites, (expected * (1 - chances) * effect).sum()
        if abs(excess) < 1e-5 * model.sites or slope <= 0:
            break
        low, high = (low, amount) if excess > 0 else (amount, high)
        newton = amount - excess / slope
        amount = newton if low < newton < high else (low + high) / 2
    return model.shifted(amount)
