"""What the search for ranges asks of a method.

A *box* is a set of cases. For n boxes, each array has 2n columns: first where the quantity is lowest, then where it
is highest. Rows of shortfalls follow their premise, so there the larger number comes first.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

import numpy as np

from plausibly.advise.options import Options
from plausibly.arrays import Array, Index, Mask
from plausibly.engine import Evaluation
from plausibly.methods.interface import Method, Stage, View, Work
from plausibly.model import Atom, Link, atoms_in

S = TypeVar("S", bound=Stage[Any])


class Boxes(NamedTuple):
    """By input and box: each answer lies from `first` to `last` within one cell, or is `open` and could be any."""

    first: Array
    last: Array
    open: Mask

    @classmethod
    def around(cls, answers: Array, open: Mask) -> "Boxes":
        """One case, with some of its inputs left open."""
        return cls(answers, answers, open[:, None])


class Reads(NamedTuple):
    """A row for each link, and the degrees of that row between which the link responds at all."""

    rows: Index
    floors: Array
    ceilings: Array


class Swings(NamedTuple):
    """How far links can still move their conclusions in a single box, and what they read."""

    links: Sequence[Link | None]
    sizes: Array
    reads: list[Reads]


def reading(
    rows: Index, shortfalls: Index | None = None, floors: Array | float = -np.inf, ceilings: Array | float = np.inf
) -> list[Reads]:
    """What links read: their premises, and the shortfalls of those if the stage uses them."""
    plain = Reads(rows, np.broadcast_to(floors, len(rows)), np.broadcast_to(ceilings, len(rows)))
    return [plain] if shortfalls is None else [plain, Reads(shortfalls, 1 - plain.ceilings, 1 - plain.floors)]


class StageBounds(ABC, Generic[S]):
    """Bounds on one level of conclusions. `cells` has the premises with every input in its first cell, its second…"""

    #: Whether every extreme is at an end of a cell, so that the insides need not be looked at.
    at_corners: ClassVar[bool] = False
    #: Whether `cells` is needed. Where it is not, a pass is saved.
    reads_cells: ClassVar[bool] = True

    def __init__(self, stage: S, method: Any, options: Options, cells: Array) -> None:
        self.stage = stage
        #: Roughly how many numbers `work` computes for one box, and the engine for one case beyond a few for each link.
        self.cost = self.case_cost = 0

    @abstractmethod
    def work(self, rows: Array, open: Mask) -> Work[Any]:
        """The least and the greatest value of each conclusion, among the cases that are not contradictory."""

    @abstractmethod
    def swings(self, work: Work[Any]) -> Swings: ...

    @staticmethod
    @abstractmethod
    def neutral(method: Any, atom: Atom, negated: bool) -> float:
        """The degree above which the evidence speaks for an atom, or for its negation."""

    def signal(self, work: Work[Any], view: View) -> Array:
        degrees = self.stage.signal(work, view)
        return swapped(degrees) if view.negated else degrees

    def chances(self, evaluation: Evaluation) -> Array | None:
        """How likely each definite answer now is, where the method can tell."""
        return None


def halves(both: Array) -> tuple[Array, Array]:
    boxes = both.shape[-1] // 2
    return both[..., :boxes], both[..., boxes:]


def joined(low: Array, high: Array) -> Array:
    return np.concatenate([low, high], axis=-1)


def swapped(both: Array) -> Array:
    return joined(*halves(both)[::-1])


def spread(both: Array) -> Array:
    """The distance between the two ends, in a single box. Equal infinities have none."""
    distance: Array = np.where(both[:, 0] == both[:, 1], 0.0, np.abs(both[:, 1] - both[:, 0]))
    return distance


def sole_input(method: Method, options: Options, link: Link | None) -> int | None:
    """The row of the one input that a link's premise reads, if it reads nothing else."""
    if link is None:
        return None
    names = {atom.name for atom in atoms_in(link.premise)}
    if not method.network.lets.keys().isdisjoint(names):
        names = set(method.network.atoms_under([link.premise]))
    return options.rows.get(names.pop()) if len(names) == 1 else None
