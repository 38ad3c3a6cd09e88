"""What a Mass holds, and the bookkeeping of its cases: shapes, broadcasting, and marks of total conflict."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from math import prod
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from plausibly.belief import corrections, validation
from plausibly.belief.conjunction import Normalised
from plausibly.belief.focal import Focal, masks, whole
from plausibly.belief.frame import Frame, Label
from plausibly.belief.paths import small
from plausibly.belief.serial import Dead
from plausibly.belief.validation import Shape
from plausibly.belief.wide import Floats, Wide
from plausibly.errors import Contradiction, PlausiblyError
from plausibly.spelling import listing, quoted


def marks(on_conflict: str) -> bool:
    """Whether total conflict is to be marked and not raised."""
    return validation.choose(on_conflict, {"raise": False, "mark": True}, "a choice for on_conflict")


class Batch:
    """Masses on a frame, for cases of any shape.

    A case in total conflict is stored as ignorance and flagged, so that no formula ever meets a NaN.
    One case with few sets is held as a dict, and gets its arrays only when something needs them.
    """

    __slots__ = ("_arrays", "_dead", "_items", "frame", "shape")

    frame: Frame
    shape: Shape
    _items: small.Items | None
    _arrays: Focal | None
    _dead: Dead

    def __init__(self, frame: Frame | Iterable[Label], masses: Mapping[Any, ArrayLike] | None = None) -> None:
        self.frame = frame = Frame.of(frame)
        given = {} if masses is None else validation.by_mask(frame, masses)
        self.shape, self._arrays, self._dead = (), None, None
        self._items = validation.complete_as_it_is(given, whole(len(frame)))
        if self._items is None:
            self._arrays, self.shape = validation.from_mapping(frame, given)

    @classmethod
    def _of(cls, frame: Frame, focal: Focal, shape: Shape, dead: Dead = None) -> Self:
        mass = cls.__new__(cls)
        mass.frame, mass.shape, mass._items = frame, shape, None
        mass._dead = dead if dead is not None and dead.any() else None
        mass._arrays = focal
        mass._arrays = focal = mass._filled(whole(len(frame))).without_zeros()
        if not shape and len(focal.sets) <= small.MOST_SETS and not focal.wide and mass._dead is None:
            mass._items = dict(zip(focal.sets.tolist(), focal.masses[:, 0].tolist(), strict=True))
        return mass

    @classmethod
    def _of_items(cls, frame: Frame, items: small.Items) -> Self:
        mass = cls.__new__(cls)
        mass.frame, mass.shape, mass._items, mass._arrays, mass._dead = frame, (), items, None, None
        return mass

    @property
    def _focal(self) -> Focal:
        if self._arrays is None:
            items = self._items or {}
            sets = sorted(items)
            self._arrays = Focal(masks(sets, len(self.frame)), np.array([items[mask] for mask in sets])[:, None])
        return self._arrays

    @property
    def contradicted(self) -> Any:
        """Where `on_conflict="mark"` met total conflict. Every number read there is NaN."""
        dead = np.zeros(self.shape, bool) if self._dead is None else self._dead.reshape(self.shape).copy()
        return dead if self.shape else bool(dead)

    def at(self, *index: Any) -> Self:
        """Part of a batch, indexed as NumPy does: `grid.at(3, 4)` or `readings.at(slice(10))`."""
        try:
            shape = np.broadcast_to(0, self.shape)[index].shape
        except IndexError as error:
            raise PlausiblyError(f"Cannot index a batch of shape {self.shape}: {error}.") from None
        return self._moved(lambda cases: cases[index], shape)

    def _moved(self, move: Any, shape: Shape) -> Self:
        """With `move`, which takes an array of this batch's shape and gives one of `shape`, applied."""

        def each(table: Any) -> Any:
            rows = [move(row.reshape(self.shape)) for row in table]
            return np.array(rows).reshape(len(table), prod(shape))

        dead = None if self._dead is None else each([self._dead])[0]
        return self._of(self.frame, self._focal.rearranged(each), shape, dead)

    def _broadcast(self, shape: Shape) -> Self:
        if shape == self.shape:
            return self

        def each(table: Any) -> Any:
            padded = table.reshape(len(table), *(1,) * (len(shape) - len(self.shape)), *self.shape)
            return np.broadcast_to(padded, (len(table), *shape)).reshape(len(table), prod(shape))

        dead = None if self._dead is None else each(self._dead[None])[0]
        return self._of(self.frame, self._focal.rearranged(each), shape, dead)

    def _with_shares(self, reliabilities: Iterable[ArrayLike]) -> tuple[Self, list[Floats]]:
        """This batch and the reliabilities, checked and brought to one shape."""
        shares = [validation.share(value, "A reliability") for value in reliabilities]
        shape = validation.common_shape([self.shape, *(share.shape for share in shares)])
        return self._broadcast(shape), [np.broadcast_to(share, shape).ravel() for share in shares]

    def _on(self, frame: Frame) -> Self:
        """On a frame with the same labels, perhaps in another order."""
        if frame is self.frame or frame == self.frame:
            return self
        if differing := set(frame) ^ set(self.frame):
            raise PlausiblyError(
                f"The frames differ: only some sources have {listing(sorted(map(quoted, differing)))}. "
                "Build them on one frame, or use refine or coarsen."
            )
        return self._carried(frame, [frame.mask(label) for label in self.frame])

    def _carried(self, frame: Frame, images: Sequence[int]) -> Self:
        return self._of(frame, corrections.carried(self._focal, images, len(frame)), self.shape, self._dead)

    def _holding(self, focal: Focal, dead: Dead = None) -> Self:
        """Other masses for the same cases, of which `dead` are newly in total conflict."""
        if self._dead is not None:
            dead = self._dead if dead is None else dead | self._dead
        return self._of(self.frame, focal, self.shape, dead)

    def _surviving(self, result: Normalised, on_conflict: str, cause: str) -> Self:
        fresh = result.dead if self._dead is None else result.dead & ~self._dead
        if not marks(on_conflict) and fresh.any():
            raise Contradiction(f"{cause}{validation.in_cases(fresh.reshape(self.shape))}, so nothing is left.")
        return self._holding(result.focal, result.dead)

    def _filled(self, subset: int) -> Focal:
        """The masses, with all of them on `subset` in the cases that are in total conflict."""
        focal, dead = self._focal, self._dead
        if dead is None:
            return focal
        sets = np.append(focal.sets, masks([subset], len(self.frame)))
        values = np.vstack([np.where(dead, 0, focal.wide.mantissa if focal.wide else focal.masses), dead])
        if focal.wide:
            return Focal.merged(sets, Wide(values, np.pad(focal.wide.exponent, [(0, 1), (0, 0)])))
        return Focal.merged(sets, values)

    def _require_mass_on(self, subset: int, who_needs: str) -> None:
        lacking = self._filled(subset).mass_of(subset) == 0
        if lacking.any():
            place, cure = ("the whole frame", " Discount it a little.") if subset else ("the empty set", "")
            raise PlausiblyError(
                f"{who_needs} some mass on {place}, and there is none"
                f"{validation.in_cases(lacking.reshape(self.shape))}.{cure}"
            )

    def _marked(self, values: Floats) -> Floats:
        return values if self._dead is None else np.where(self._dead, np.nan, values)

    def _out(self, values: Floats) -> Any:
        """A number for each case, as the caller sees it."""
        values = self._marked(values)
        return values.reshape(self.shape) if self.shape else float(values[0])

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Batch) or set(self.frame) != set(other.frame) or self.shape != other.shape:
            return False
        mine, theirs = self._focal, other._on(self.frame)._focal
        pairs = (
            (mine.sets, theirs.sets),
            (mine.masses, theirs.masses),
            (self.contradicted, other.contradicted),
        )
        return all(np.array_equal(*pair) for pair in pairs)

    def __reduce__(self) -> tuple[Any, ...]:
        if self._items is not None:
            return _from_items, (type(self), self.frame, self._items)
        focal = self._focal
        # Sets go in the narrowest type that holds them, and not at all if every one is there.
        size = len(self.frame)
        sets = None if len(focal.sets) == 1 << size else focal.sets.astype(np.min_scalar_type(whole(size)))
        return _from_arrays, (type(self), self.frame, sets, focal.exact, self.shape, self._dead)


def _from_items(kind: type[Batch], frame: Frame, items: small.Items) -> Batch:
    return kind._of_items(frame, items)


def _from_arrays(kind: type[Batch], frame: Frame, sets: Any, masses: Any, shape: Shape, dead: Dead) -> Batch:
    sets = np.arange(1 << len(frame)) if sets is None else sets
    return kind._of(frame, Focal.of(masks(sets, len(frame)), masses), shape, dead)
