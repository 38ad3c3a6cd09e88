"""Compiling premises to a flat list of steps over the rows of one matrix.

NOT is moved down to the atoms, so that every gate is a min, a max or a weighted mean, and rises with its parts.
Gates of one height and kind are worked by one step.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any, NamedTuple, Protocol

import numpy as np

from plausibly.arrays import Array, Index, Segments, column
from plausibly.language.network import Network
from plausibly.methods.interface import PLAIN, ROUNDING, Stage, View, Work
from plausibly.model import And, Atom, Not, Premise, Weighted


class Producer(Protocol):
    """Where atoms come from: the inputs, or a stage."""

    atoms: list[Atom]

    def signal(self, work: Work[Any], view: View) -> Array: ...


class Step(Protocol):
    def __call__(self, rows: Array, works: list[Work[Any]]) -> None:
        """Fill some of `rows`, or add to `works`, which has one entry for each producer so far."""


class Signal(NamedTuple):
    """Writes one view of all the atoms of the producer at `position`."""

    producer: Producer
    position: int
    view: View
    target: slice

    def __call__(self, rows: Array, works: list[Work[Any]]) -> None:
        rows[self.target] = self.producer.signal(works[self.position], self.view)


class Constant(NamedTuple):
    row: int
    value: float

    def __call__(self, rows: Array, works: list[Work[Any]]) -> None:
        rows[self.row] = self.value


class Gates(NamedTuple):
    operation: np.ufunc
    parts: Index
    weights: Array | None
    segments: Segments
    target: slice

    def __call__(self, rows: Array, works: list[Work[Any]]) -> None:
        parts, out = rows.take(self.parts, 0), rows[self.target]
        if self.weights is None:
            self.segments.reduce(self.operation, parts, out)
            return
        parts *= self.weights
        self.segments.reduce(np.add, parts, out)
        out *= np.abs(out) > ROUNDING * self.segments.reduce(np.add, np.abs(parts))
        out /= self.segments.reduce(np.add, np.broadcast_to(self.weights, parts.shape))


class Conclude(NamedTuple):
    stage: Stage[Any]

    def __call__(self, rows: Array, works: list[Work[Any]]) -> None:
        works.append(self.stage.work(rows))


@dataclass(eq=False)
class _Node:
    """A row of the matrix, or a gate that is waiting for one."""

    row: int = -1
    height: int = 0
    kind: str = ""
    parts: tuple["_Node", ...] = ()
    weights: tuple[float, ...] = ()


_OPERATIONS: dict[str, np.ufunc] = {"min": np.minimum, "max": np.maximum, "mean": np.add}


class Wiring:
    """Grows `steps` as premises are asked for. `height` is the number of rows that they need."""

    def __init__(self, network: Network, inputs: Producer) -> None:
        self._lets = network.lets
        self.steps: list[Step] = []
        self.height = 0
        self._producers: list[Producer] = []
        self._places: dict[Atom, tuple[int, int]] = {}
        self._signals: dict[tuple[int, View], int] = {}
        self._nodes: dict[object, _Node] = {}
        self._waiting: list[_Node] = []
        self.offer(inputs)

    @property
    def chained(self) -> bool:
        return len(self._producers) > 1

    def offer(self, producer: Producer) -> None:
        """Let later premises read a producer's atoms."""
        self._places |= {atom: (len(self._producers), i) for i, atom in enumerate(producer.atoms)}
        self._producers.append(producer)

    def conclude(self, stage: Stage[Any]) -> None:
        """Run a stage next."""
        self.steps.append(Conclude(stage))
        self.offer(stage)

    def rows(self, premises: Sequence[Premise | None], view: View = PLAIN) -> Index:
        nodes = [self._node(premise, view) for premise in premises]
        self._waiting.sort(key=lambda gate: (gate.height, gate.kind, len(gate.parts)))
        for (_, kind), group in groupby(self._waiting, key=lambda gate: (gate.height, gate.kind)):
            self._place(kind, list(group))
        self._waiting = []
        return np.array([node.row for node in nodes], dtype=np.intp)

    def _reserve(self, count: int) -> slice:
        self.height += count
        return slice(self.height - count, self.height)

    def _place(self, kind: str, gates: list[_Node]) -> None:
        target = self._reserve(len(gates))
        for row, gate in enumerate(gates, target.start):
            gate.row, gate.height = row, 0
        parts = np.array([part.row for gate in gates for part in gate.parts], dtype=np.intp)
        weights = column([weight for gate in gates for weight in gate.weights]) if kind == "mean" else None
        segments = Segments([len(gate.parts) for gate in gates])
        self.steps.append(Gates(_OPERATIONS[kind], parts, weights, segments, target))

    def _node(self, premise: Premise | None, view: View) -> _Node:
        if isinstance(premise, Not):
            return self._node(premise.part, View(not view.negated, view.shortfall))
        if premise is None or isinstance(premise, Atom):
            if (node := self._nodes.get((premise, view))) is None:
                node = self._nodes[premise, view] = self._leaf(premise, view)
            return node
        parts = tuple(self._node(part, view) for part in premise.parts)
        weights = tuple(weight.value for weight in premise.weights) if isinstance(premise, Weighted) else ()
        takes_least = isinstance(premise, And) == (view.negated == view.shortfall)
        kind = "mean" if weights else "min" if takes_least else "max"
        if (key := (kind, parts, weights)) not in self._nodes:
            self._nodes[key] = _Node(-1, 1 + max(part.height for part in parts), *key)
            self._waiting.append(self._nodes[key])
        return self._nodes[key]

    def _leaf(self, atom: Atom | None, view: View) -> _Node:
        if atom is None:
            self.steps.append(Constant(row := self._reserve(1).start, 0.0 if view.shortfall else 1.0))
            return _Node(row)
        if atom.name in self._lets:
            return self._node(self._lets[atom.name].premise, view)
        position, offset = self._places[atom]
        if (position, view) not in self._signals:
            target = self._reserve(len(self._producers[position].atoms))
            self._signals[position, view] = target.start
            self.steps.append(Signal(self._producers[position], position, view, target))
        return _Node(self._signals[position, view] + offset)
