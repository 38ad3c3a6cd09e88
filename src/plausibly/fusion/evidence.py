"""A table read as mass functions: its frame, its items and each item's sources."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from math import fsum, inf
from typing import Any

from plausibly.belief import Frame
from plausibly.errors import PlausiblyError
from plausibly.files import StrPath
from plausibly.fusion import columns, layouts, sets, wording
from plausibly.fusion.columns import TOLERANCE
from plausibly.fusion.layouts import Cell, Listed
from plausibly.fusion.wording import Notes
from plausibly.spelling import Names, did_you_mean, fold, listing, quoted
from plausibly.tables.grid import Grid, parse_grid, read_grid
from plausibly.tables.layout import AUTOMATIC, ReadOptions
from plausibly.tables.numbers import is_percentage

Trust = float | Sequence[float] | Mapping[str, float]
"""One number for all sources, one for each in the table's order, or some by name."""

_LARGEST = {"reliability": 1, "weight": inf}
_ROUNDING = 1e-12


@dataclass(frozen=True, slots=True)
class Source:
    name: str
    masses: dict[int, float]
    """By bit mask. They add to 1, and the frame is among them."""
    reliability: float | None = None
    weight: float | None = None


@dataclass(frozen=True)
class Evidence:
    """The sources of each item. A table that is not grouped has the one item ""."""

    frame: Frame
    items: dict[str, list[Source]]
    by: str | None
    notes: Notes
    """What the reader had to interpret or pass over."""

    @property
    def has_weights(self) -> bool:
        return any(source.weight is not None for sources in self.items.values() for source in sources)

    def trusting(self, reliability: Trust | None = None, weight: Trust | None = None) -> "Evidence":
        """With these in place of what the table says."""
        items = self.items
        names = list(dict.fromkeys(source.name for sources in items.values() for source in sources))
        for role, given in (("reliability", reliability), ("weight", weight)):
            if given is not None:
                values: dict[str, Any] = _by_name(role, given, names)
                items = {
                    item: [replace(s, **{role: values.get(s.name, getattr(s, role))}) for s in sources]
                    for item, sources in items.items()
                }
        return replace(self, items=items)


def read_evidence(
    path: StrPath,
    *,
    by: str | None = None,
    source: str | None = None,
    frame: Sequence[str] | None = None,
    ignore: Sequence[str] = (),
    reading: ReadOptions = AUTOMATIC,
) -> Evidence:
    """Read a file. `by`, `source` and `ignore` name columns, and `frame` lists all hypotheses, where that is needed."""
    return _evidence(read_grid(path, columns.header_score, reading), by, source, frame, ignore)


def parse_evidence(
    data: str | bytes,
    name: str = "The table",
    *,
    by: str | None = None,
    source: str | None = None,
    frame: Sequence[str] | None = None,
    ignore: Sequence[str] = (),
    reading: ReadOptions = AUTOMATIC,
) -> Evidence:
    """`read_evidence` for pasted text or an uploaded file. `name` stands for it in messages."""
    return _evidence(parse_grid(data, name, columns.header_score, reading), by, source, frame, ignore)


def _evidence(
    grid: Grid, by: str | None, source: str | None, stated: Sequence[str] | None, ignore: Sequence[str]
) -> Evidence:
    notes = Notes()
    grid = columns.without(columns.tidied(grid, notes), ignore)
    roles = columns.sort_columns(grid, by, source)
    listed = layouts.list_sources(grid, roles, notes)
    if not listed:
        raise PlausiblyError(f"{grid.source} has no masses.")
    frame, masks = sets.read_sets(_set_places(grid, listed), stated, notes)
    reader = _Reader(grid, frame, masks, layouts.in_per_cent(grid, listed), notes)
    items: dict[str, dict[str, Source]] = {}
    for entry in listed:
        sources = items.setdefault(entry.item, {})
        if (key := fold(entry.name)) in sources:
            raise PlausiblyError(
                f"{entry.place}: the source {quoted(entry.name)} is there twice, and would count twice. "
                "Give each source its own name, or use --by COLUMN if they belong to different items."
            )
        sources[key] = reader.source(entry)
    heading = grid.header[roles.named["item"]] if by else None
    return Evidence(frame, {item: list(sources.values()) for item, sources in items.items()}, heading, notes)


def _set_places(grid: Grid, listed: list[Listed]) -> dict[str, str]:
    places: dict[str, str] = {}
    for entry in listed:
        for name, _ in entry.masses:
            if name.text not in places:
                places[name.text] = grid.where(*name)
    if "" in places:
        raise PlausiblyError(f"{places['']} is empty. It must name the set that the masses belong to.")
    return places


class _Reader:
    """Turns a source's cells into numbers."""

    def __init__(self, grid: Grid, frame: Frame, masks: dict[str, int], per_cent: bool, notes: Notes) -> None:
        self.grid, self.frame, self.masks, self.per_cent, self.notes = grid, frame, masks, per_cent, notes
        self.whole = frame.mask(...)
        self.says_per_cent, self.spelt = cache(sets.says_per_cent), cache(sets.take_apart)
        # A long table repeats its sets and most of its numbers, so each is worked out once.
        self.known_sets: dict[tuple[str, ...], list[tuple[int, bool]]] = {}
        self.known_masses: dict[tuple[str, bool], float | None] = {}
        self.columns_per_cent = list(map(sets.says_per_cent, grid.header))

    def source(self, entry: Listed) -> Source:
        texts = tuple([row.cells[column] for (row, column), _ in entry.masses])
        if texts not in self.known_sets:
            self.known_sets[texts] = self._sets(entry)
        given, known = {}, self.known_masses
        for (mask, per_cent), (_, cell) in zip(self.known_sets[texts], entry.masses, strict=True):
            row, column = cell
            key = row.cells[column], per_cent or self.columns_per_cent[column]
            if key not in known:
                known[key] = self._number(cell, "mass", 1 + TOLERANCE, per_cent)
            given[mask] = known[key]
        trust = {role: self._number(cell, role, _LARGEST[role], False) for role, cell in entry.trust.items()}
        return Source(entry.name, self._completed(entry, given), **trust)

    def _sets(self, entry: Listed) -> list[tuple[int, bool]]:
        """Each set's mask, and whether its mass is a percentage."""
        if len({self.spelt(name.text).owner for name, _ in entry.masses} - {None}) > 1:
            raise PlausiblyError(
                f"{entry.place}: {listing(name.text for name, _ in entry.masses)} belong to different sources. "
                "Give each source a row of its own, under a header such as: source, A, B, Θ"
            )
        spellings: dict[int, str] = {}
        for name, cell in entry.masses:
            mask = self.masks[name.text]
            if mask in spellings:
                same = spellings[mask] == name.text
                raise PlausiblyError(
                    f"{self.grid.where(*cell)}: {quoted(entry.name)} has two masses for {self.frame.name(mask)}. "
                    + (
                        "Remove one, or use --by COLUMN if they belong to different items."
                        if same
                        else f"{quoted(spellings[mask])} and {quoted(name.text)} are read as one set. If they "
                        f"differ, the frame is not just {listing(map(str, self.frame))}. {sets.NAME_THE_FRAME}"
                    )
                )
            spellings[mask] = name.text
        return [(mask, self.per_cent or self.says_per_cent(text)) for mask, text in spellings.items()]

    def _number(self, cell: Cell, role: str, largest: float, per_cent: bool) -> float | None:
        value = cell.number(self.grid)
        if value is None:
            return None
        if (per_cent or self.columns_per_cent[cell.column]) and not is_percentage(cell.text):
            self.notes.add(wording.PER_CENT)
            value /= 100
        if not 0 <= value <= largest or value == inf:
            cure = " To pass over a column, name it with --ignore." if role == "mass" and 100 < value < inf else ""
            raise PlausiblyError(f"{self.grid.where(*cell)}: {_demand(role)}, not {quoted(cell.text)}.{cure}")
        return value

    def _completed(self, entry: Listed, given: dict[int, float | None]) -> dict[int, float]:
        whole, name = self.whole, f"{entry.item} {entry.name}".strip()
        masses = {mask: value or 0.0 for mask, value in given.items()}
        masses.setdefault(whole, 0.0)
        total = fsum(masses.values())
        # A lone 0.9995 is not a rounded 1: to rescale it would invent certainty.
        if given.get(whole) is None and total < 1 and (total < 1 - TOLERANCE or total == max(masses.values())):
            self.notes.add(wording.REST_TO_FRAME, name)
            return masses | {whole: 1 - total}
        if abs(total - 1) > TOLERANCE:
            cure = "Correct them" if total > 1 else "Correct them, or leave the frame's mass empty to give it the rest"
            raise PlausiblyError(
                f"{entry.place}: the masses of {quoted(entry.name)} add to {total:.6g}, not 1. {cure}."
            )
        if abs(total - 1) > _ROUNDING:
            self.notes.add(wording.RESCALED, name)
        return {mask: value / total for mask, value in masses.items()}


def _demand(role: str) -> str:
    return f"a {role} must be {'a number of at least 0' if role == 'weight' else 'from 0 to 1, or a percentage with %'}"


def _by_name(role: str, given: Trust, names: list[str]) -> dict[str, float]:
    if isinstance(given, Mapping):
        known, values = Names(names), {}
        for text, value in given.items():
            if (name := known.find(text)) is None:
                raise PlausiblyError(
                    f"There is no source {quoted(text)}.{did_you_mean(text, names)} The table has {listing(names)}."
                )
            values[name] = value
    elif not isinstance(given, Sequence):
        values = dict.fromkeys(names, given)
    elif len(given) == len(names):
        values = dict(zip(names, given, strict=True))
    else:
        raise PlausiblyError(
            f"Give a {role} for each of the {len(names)} sources ({listing(names)}), not {len(given)}."
        )
    for name, value in values.items():
        if not 0 <= value <= _LARGEST[role] or value == inf:
            raise PlausiblyError(f"For {quoted(name)}, {_demand(role)}, not {value:g}.")
    return values
