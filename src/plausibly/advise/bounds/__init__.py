"""Bounds on the conclusions over whole sets of cases, carried through the engine's own steps."""

from typing import Any, NamedTuple

import numpy as np

from plausibly.advise.bounds.bayes import BayesBounds
from plausibly.advise.bounds.certainty import CertaintyBounds
from plausibly.advise.bounds.evidence import MassBounds
from plausibly.advise.bounds.interface import Boxes, StageBounds, halves, joined
from plausibly.advise.bounds.prospector import OddsBounds
from plausibly.advise.options import Options, padded
from plausibly.arrays import Array
from plausibly.engine import Plan
from plausibly.engine.wiring import Conclude, Signal
from plausibly.methods.interface import View, Work

__all__ = ["Bounded", "Bounds", "Boxes"]

_KINDS: dict[str, type[StageBounds[Any]]] = {
    "bayes": BayesBounds,
    "prospector": OddsBounds,
    "cf": CertaintyBounds,
    "ds": MassBounds,
}


class Bounded(NamedTuple):
    """`works` has the inputs first and then each stage, as in an evaluation."""

    boxes: Boxes
    rows: Array
    works: list[Work[Any]]


class Bounds:
    """One pass costs about as much as working two cases for each box."""

    def __init__(self, plan: Plan, options: Options) -> None:
        self._plan, self._options = plan, options
        self.kind = _KINDS[plan.method.name]
        cells = options.corners if self.kind.at_corners else options.cells
        first, last = (padded([[cell[end] for cell in own] for own in cells]) for end in (0, 1))
        #: For each input, the number of pieces that it is worth splitting into, and their ends.
        self.sizes, self.cell_ends = np.array([len(own) for own in cells]), (first, last)
        self._corners = plan.input_atoms.work(first, joined(first, last))
        self._hulls: dict[View, tuple[Array, Array]] = {}
        self.stages: list[StageBounds[Any]] = []
        if self.kind.reads_cells:
            self.of(Boxes(first, last, np.zeros(first.shape, dtype=bool)))
        else:
            self.stages = [self.kind(stage, plan.method, options, first[:0]) for stage in plan.stages]
        #: Roughly how many numbers a pass computes for one box.
        self.cost = 4 * plan.wiring.height + sum(stage.cost for stage in self.stages)

    @np.errstate(all="ignore")
    def of(self, boxes: Boxes) -> Bounded:
        plan = self._plan
        rows = np.empty((plan.wiring.height, 2 * boxes.open.shape[1]))
        found = Bounded(boxes, rows, [plan.input_atoms.work(rows, joined(boxes.first, boxes.last))])
        for step in plan.wiring.steps:
            if isinstance(step, Signal):
                rows[step.target] = self.signal(found, step.position, step.view)
            elif isinstance(step, Conclude):
                if len(self.stages) < len(found.works):
                    # The first pass is over the cells, which is what a stage needs to prepare itself.
                    self.stages.append(self.kind(step.stage, plan.method, self._options, rows))
                found.works.append(self.stages[len(found.works) - 1].work(rows, boxes.open))
            else:
                step(rows, found.works)
        return found

    def signal(self, found: Bounded, position: int, view: View) -> Array:
        """Bounds on the atoms of the inputs (position 0) or of a stage."""
        if position:
            return self.stages[position - 1].signal(found.works[position], view)
        atoms = self._plan.input_atoms
        if view not in self._hulls:
            degrees = atoms.signal(self._corners, view)
            self._hulls[view] = degrees.min(axis=1, keepdims=True), degrees.max(axis=1, keepdims=True)
        (least, most), free = self._hulls[view], found.boxes.open[self._options.owners]
        ends = halves(atoms.signal(found.works[0], view))
        low, high = np.where(free, least, np.minimum(*ends)), np.where(free, most, np.maximum(*ends))
        return joined(high, low) if view.shortfall else joined(low, high)

    def values(self, found: Bounded) -> tuple[Array, Array]:
        """The lowest and the highest value, by conclusion and box. NaN where no case in a box has an answer."""
        return halves(self._plan.in_file_order([work.value for work in found.works[1:]]))
