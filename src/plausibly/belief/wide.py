"""Non-negative numbers with an exponent of their own, for masses that a float would flush to zero."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

# The exponent of zero: below any real one, and safe to add to itself.
_FLOOR = -(2**60)
_LN2 = float(np.log(2))


class Wide:
    """The array `values * 2**shift`, which keeps a float's 53 bits however small it gets."""

    __slots__ = ("exponent", "mantissa")
    __array_ufunc__ = None

    def __init__(self, values: Any, shift: Any = 0) -> None:
        mantissa, exponent = np.frexp(values)
        self.mantissa: Floats = mantissa
        self.exponent: NDArray[np.int64] = np.where(mantissa == 0, _FLOOR, exponent.astype(np.int64) + shift)

    @staticmethod
    def of(values: Floats | Wide) -> Wide:
        return values if isinstance(values, Wide) else Wide(values)

    @staticmethod
    def exp(logs: Floats) -> Wide:
        shift = np.where(np.abs(logs) < 700, 0, np.rint(np.nan_to_num(logs, neginf=0) / _LN2))
        return Wide(np.exp(logs - shift * _LN2), shift.astype(np.int64))

    def rearranged(self, move: Callable[[Any], Any]) -> Wide:
        """The result of indexing, reshaping or broadcasting."""
        moved = Wide.__new__(Wide)
        moved.mantissa, moved.exponent = move(self.mantissa), move(self.exponent)
        return moved

    def __getitem__(self, index: Any) -> Wide:
        return self.rearranged(lambda part: part[index])

    def __iter__(self) -> Iterator[Wide]:
        return (self[row] for row in range(len(self.mantissa)))

    def __mul__(self, other: Wide) -> Wide:
        return Wide(self.mantissa * other.mantissa, self.exponent + other.exponent)

    def __truediv__(self, other: Wide) -> Wide:
        return Wide(self.mantissa / other.mantissa, self.exponent - other.exponent)

    def __add__(self, other: Wide) -> Wide:
        top = np.maximum(self.exponent, other.exponent)
        return Wide(self.floats(top) + other.floats(top), top)

    def total(self) -> Wide:
        """The sum over the first axis."""
        top = self.exponent.max(axis=0)
        return Wide(self.floats(top).sum(axis=0), top)

    def run_totals(self, starts: NDArray[np.intp]) -> Wide:
        """The sums of the runs of rows that begin at `starts`."""
        top = np.maximum.reduceat(self.exponent, starts)
        lengths = np.diff(starts, append=len(self.exponent))
        return Wide(np.add.reduceat(self.floats(np.repeat(top, lengths, axis=0)), starts), top)

    def floats(self, unit: Any = 0) -> Floats:
        """The nearest floats, counted in units of `2**unit`."""
        with np.errstate(under="ignore"):
            return np.asarray(np.ldexp(self.mantissa, np.maximum(self.exponent - unit, -1100).astype(np.int32)))

    def log(self) -> Floats:
        with np.errstate(divide="ignore"):
            return np.asarray(np.log(self.mantissa) + self.exponent * _LN2)

    def fits_floats(self) -> bool:
        return not ((self.exponent < -1021) & (self.mantissa > 0)).any()


def assemble(shape: tuple[int, int], parts: Iterable[tuple[Any, Floats | Wide]]) -> Floats | Wide:
    """An array, otherwise zero, from (index, part) pairs. It is wide only if a part is."""
    values = np.zeros(shape)
    shift = None
    for index, part in parts:
        if isinstance(part, Wide):
            shift = np.zeros(shape, np.int64) if shift is None else shift
            values[index], shift[index] = part.mantissa, part.exponent
        else:
            values[index] = part
    return values if shift is None else Wide(values, shift)
