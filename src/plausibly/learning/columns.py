"""A column as evidence: each case has one of a few levels, and each level has a test."""

from dataclasses import dataclass, replace
from decimal import Decimal

import numpy as np

from plausibly.arrays import Array
from plausibly.learning.cuts import Codes, range_tests
from plausibly.model import Membership, Number, Premise, Value, Values


@dataclass(frozen=True)
class Categories:
    name: str
    codes: Codes
    values: tuple[Value, ...]

    @property
    def levels(self) -> int:
        return len(self.values)

    def tests(self) -> list[Premise]:
        return [Membership(self.name, (value,)) for value in self.values]

    def declarations(self) -> list[Values]:
        """An open list, so that a category which is met later is no evidence."""
        return [Values(self.name, self.values, open=True)]


@dataclass(frozen=True)
class Ranges:
    name: str
    codes: Codes
    cuts: list[float]
    #: The mean of each range, on any scale.
    centres: Array
    #: Those of the cuts at which the classes were seen to change.
    telling: list[float]
    in_percent: bool = False

    @property
    def levels(self) -> int:
        return len(self.cuts) + 1

    def tests(self) -> list[Premise]:
        return [*range_tests(self.name, self.cuts, _percentage if self.in_percent else Number)]

    def declarations(self) -> list[Values]:
        return []

    def coarser(self, cuts: list[float]) -> "Ranges":
        """The column with only some of its cuts."""
        merged = np.r_[0, np.isin(self.cuts, cuts).cumsum()]
        codes = np.append(merged, -1).astype(np.int16)[self.codes]
        return replace(self, codes=codes, cuts=cuts, centres=np.bincount(merged, self.centres) / np.bincount(merged))


def _percentage(cut: float) -> Number:
    return Number(cut, f"{Decimal(repr(cut)).scaleb(2).normalize():f}%")


Column = Categories | Ranges
