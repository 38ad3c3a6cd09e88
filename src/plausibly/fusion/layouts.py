"""The three layouts of a table of masses: a row for each source, for each set, or for each single mass."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from plausibly.errors import PlausiblyError
from plausibly.fusion import sets, wording
from plausibly.fusion.columns import (
    TOLERANCE,
    Columns,
    every_row_is_whole,
    is_blank,
    is_number,
    is_summary,
    is_whole,
    role_of,
)
from plausibly.fusion.wording import Notes
from plausibly.spelling import fold, quoted
from plausibly.tables.grid import Grid
from plausibly.tables.layout import Row
from plausibly.tables.numbers import is_percentage

_TRUST = ("weight", "reliability")
_NUMBERED_SOURCE = re.compile(r"(m|source|sensor|expert|evidence|bba|bpa|传感器|证据|专家)[ _]?[0-9₀-₉]+(\([·•.*]?\))?")


class Cell(NamedTuple):
    row: Row
    column: int

    @property
    def text(self) -> str:
        return self.row.cells[self.column]

    def number(self, grid: Grid) -> float | None:
        return None if is_blank(self.text) else grid.number(self.row, self.column)


@dataclass(slots=True)
class Listed:
    """A source as the table has it."""

    item: str
    name: str
    place: str
    masses: list[tuple[Cell, Cell]] = field(default_factory=list)
    """The cell that names a set, and the cell that holds its mass."""
    trust: dict[str, Cell] = field(default_factory=dict)
    """Its "weight" and "reliability"."""


def list_sources(grid: Grid, columns: Columns, notes: Notes) -> list[Listed]:
    """Work out the layout, and find every source's cells."""
    named, numbers, texts = columns.named, columns.numbers, columns.texts
    source_stated = "source" in named
    if not numbers:
        raise PlausiblyError(f"{grid.source} has no column of masses. A header such as 'source, A, B, Θ' is needed.")
    called_mass = [column for column in numbers if role_of(grid.header[column]) == "mass"]
    mass_columns = called_mass if called_mass and "set" in named else numbers
    is_long = len(mass_columns) == 1 and len(texts) + ("set" in named) + source_stated > 1
    if "set" not in named and texts and (is_long or _sets_run_down(grid, columns)):
        named["set"] = _take(texts, _set_columns(grid, texts, mass_columns[0]) if is_long else texts)
    if not source_stated and (is_long or "set" not in named):
        if not texts and not is_long and _counts_the_rows(grid, numbers):
            texts.append(numbers.pop(0))
        if found := _name_columns(grid, columns):
            named["source"] = _take(texts, found)
    if "source" in named and "set" not in named and numbers[-1] > named["source"]:
        before = [column for column in numbers if column < named["source"] and _says_where(grid, column)]
        texts += before
        columns.numbers = [column for column in numbers if column not in before]
    if is_long:
        texts += [column for column in numbers if column not in mass_columns]
        sources = _long(grid, named, mass_columns[0], notes)
    else:
        sources = list((_sets_down if "set" in named else _sources_down)(grid, columns))
    _check_unused(grid, columns, sources, is_long, source_stated, notes)
    return [source for source in sources if _is_evidence(source, notes)]


def _take(columns: list[int], candidates: list[int]) -> int:
    chosen = candidates[0]
    columns.remove(chosen)
    return chosen


def _says_where(grid: Grid, column: int) -> bool:
    """Whether numbers that stand before the source's name say when or where it spoke, and are not masses."""
    heading = grid.header[column]
    if _is_a_set(heading) or sets.says_per_cent(heading) or every_row_is_whole(grid, column):
        return False
    if all(0 <= _total(grid, [Cell(row, column)]) <= 1 for row in grid.rows):
        raise PlausiblyError(
            f"{grid.source}: {quoted(heading)} stands before the sources' names, and may not hold masses. "
            f"If it does, head it {{{heading}}}. If not, name it with --by or --ignore."
        )
    return True


def _name_columns(grid: Grid, columns: Columns) -> list[int]:
    """The columns that may name the sources, the likeliest first."""
    called_so = [column for column in columns.texts if role_of(grid.header[column]) == "source"]
    worded = [column for column in called_so if not is_number(grid.rows[0].cells[column])]
    return worded or called_so or [column for column in columns.texts if column < columns.numbers[-1]][::-1]


def _set_columns(grid: Grid, texts: list[int], mass: int) -> list[int]:
    """The columns that may name the sets in the long layout, the likeliest first."""

    def unlikeliness(column: int) -> tuple[bool, bool, bool, int]:
        has_sets = any(map(_is_a_set, {row.cells[column] for row in grid.rows}))
        return role_of(grid.header[column]) == "source", column > mass, not has_sets, -column

    return sorted(texts, key=unlikeliness)


def _counts_the_rows(grid: Grid, numbers: list[int]) -> bool:
    """Whether the first column runs 1, 2, 3 beside masses that are fractions."""
    first = [row.cells[numbers[0]] for row in grid.rows]
    counts = len(first) > 1 and len(numbers) > 1 and first == [str(count + 1) for count in range(len(first))]
    return counts and all(_total(grid, [Cell(row, c) for c in numbers[1:]]) <= 1 + TOLERANCE for row in grid.rows)


def _sets_run_down(grid: Grid, columns: Columns) -> bool:
    """Whether the first column of text names sets, so that each column of numbers is a source."""
    first, headings = columns.texts[0], {grid.header[column] for column in columns.numbers}
    names = {row.cells[first] for row in grid.rows}
    if columns.named.keys() - {"item"} or any(map(_is_a_set, headings)):
        return False
    if any(map(_is_a_set, names)):
        return True
    says_rows = role_of(grid.header[first]) == "source" or any(map(_is_numbered_source, names))
    says_columns = all(map(_is_numbered_source, headings))
    if says_rows and not says_columns:
        return False
    # No notation settles it, so the words and the totals must agree.
    rows = [row for row in grid.rows if not is_summary(row.cells[first]) and role_of(row.cells[first]) not in _TRUST]
    across = [_total(grid, [Cell(row, column) for column in columns.numbers]) for row in rows]
    down = [_total(grid, [Cell(row, column) for row in rows]) for column in columns.numbers]
    rows_whole, columns_whole = all(map(is_whole, across)), all(map(is_whole, down))
    if rows_whole and not columns_whole:
        return False
    if says_columns and not says_rows:
        return True
    if not says_columns and (rows_whole or not columns_whole):
        return False
    if columns_whole and max(across) > max(down) + TOLERANCE:
        return True
    raise PlausiblyError(
        f"{grid.source}: it is not clear whether the rows or the columns are the sources. "
        "Write the sets in braces, as {A} and {B}."
    )


def _is_a_set(text: str) -> bool:
    return "|" in text or (sets.take_apart(text).marked and not _is_numbered_source(text))


def _is_numbered_source(text: str) -> bool:
    return _NUMBERED_SOURCE.fullmatch(fold(text)) is not None


def _total(grid: Grid, cells: list[Cell]) -> float:
    return sum(cell.number(grid) or 0 for cell in cells)


def _filled_down(grid: Grid, column: int | None) -> Iterator[str]:
    """A column's names. An empty cell repeats the one above, as a merged cell does."""
    name = ""
    spellings: dict[str, str] = {}
    for row in grid.rows:
        if column is not None and not (name := row.cells[column] or name):
            raise PlausiblyError(f"{grid.where(row, column)} is empty. It needs a name.")
        yield spellings.setdefault(fold(name), name)


def _trust(row: Row, named: dict[str, int]) -> dict[str, Cell]:
    return {role: Cell(row, named[role]) for role in _TRUST if role in named}


def _sources_down(grid: Grid, columns: Columns) -> Iterator[Listed]:
    named, header = columns.named, Row(grid.header_number, grid.header)
    headings = [Cell(header, column) for column in columns.numbers]
    counts: Counter[str] = Counter()
    for row, item in zip(grid.rows, _filled_down(grid, named.get("item")), strict=True):
        counts[item] += 1
        name = (row.cells[named["source"]] if "source" in named else "") or f"m{counts[item]}"
        masses = [(heading, Cell(row, heading.column)) for heading in headings]
        yield Listed(item, name, grid.where(row), masses, _trust(row, named))


def _sets_down(grid: Grid, columns: Columns) -> Iterator[Listed]:
    named = columns.named
    if stray := [role for role in (*_TRUST, "source") if role in named]:
        raise PlausiblyError(
            f"{grid.source}: with a column for each source, the {stray[0]} must be a row, not a column."
        )
    sources: dict[tuple[str, int], Listed] = {}
    for row, item in zip(grid.rows, _filled_down(grid, named.get("item")), strict=True):
        role = role_of(row.cells[named["set"]])
        for count, column in enumerate(columns.numbers if role != "summary" else [], 1):
            name = grid.header[column] or f"m{count}"
            source = sources.setdefault((item, column), Listed(item, name, f"{grid.source}, column {quoted(name)}"))
            if role in _TRUST:
                source.trust[role] = Cell(row, column)
            else:
                source.masses.append((Cell(row, named["set"]), Cell(row, column)))
    yield from sources.values()


def _long(grid: Grid, named: dict[str, int], mass: int, notes: Notes) -> list[Listed]:
    sources: dict[tuple[str, str], Listed] = {}
    items, names = _filled_down(grid, named.get("item")), _filled_down(grid, named.get("source"))
    for row, item, name in zip(grid.rows, items, names, strict=True):
        if role_of(row.cells[named["set"]]) == "summary":
            notes.add(wording.ROWS_SKIPPED, str(row.number))
            continue
        source = sources.setdefault((item, name), Listed(item, name or "m1", grid.where(row)))
        source.masses.append((Cell(row, named["set"]), Cell(row, mass)))
        for role, cell in _trust(row, named).items():
            if cell.text and source.trust.setdefault(role, cell).number(grid) != cell.number(grid):
                raise PlausiblyError(f"{grid.where(*cell)}: {quoted(name)} has another {role} in an earlier row.")
    return list(sources.values())


def _check_unused(
    grid: Grid, columns: Columns, sources: list[Listed], is_long: bool, source_stated: bool, notes: Notes
) -> None:
    """A column may be passed over only if it can hold neither items nor mistyped masses."""
    for column in columns.texts:
        heading, cells = grid.header[column], [row.cells[column] for row in grid.rows]
        groups = set(cells) - {""}
        if (
            "item" not in columns.named
            and not source_stated
            and 1 < len(groups) < len(cells)
            and (column < columns.numbers[0] or all(cells))
        ):
            raise PlausiblyError(
                f"{grid.source}: the column {quoted(heading)} sorts the rows into groups. To fuse each group, add "
                f"--by {quoted(heading)}. To fuse all the rows together, name the sources' column with --source."
            )
        among_masses = not is_long and column > columns.numbers[0]
        is_time = role_of(heading) == "time"
        if (
            among_masses
            and not is_time
            and not all(is_whole(_total(grid, [cell for _, cell in s.masses])) for s in sources)
        ):
            row = next(row for row in grid.rows if not is_blank(row.cells[column]))
            raise PlausiblyError(
                f"{grid.where(row, column)}: {quoted(row.cells[column])} is not a number. "
                f"If the column holds no masses, head it 'note' or add --ignore {quoted(heading)}."
            )
        notes.add(wording.COLUMNS_SKIPPED, heading or str(column + 1))


def _is_evidence(source: Listed, notes: Notes) -> bool:
    if is_summary(source.name) or role_of(source.item) == "summary":
        notes.add(wording.SUMMARIES_SKIPPED, source.name if is_summary(source.name) else source.item)
        return False
    if all(is_blank(cell.text) for _, cell in source.masses):
        notes.add(wording.EMPTY_SKIPPED, f"{source.item} {source.name}".strip())
        return False
    return True


def in_per_cent(grid: Grid, sources: list[Listed]) -> bool:
    """Whether every source's plain numbers add to 100."""
    return all(
        abs(sum(cell.number(grid) or 0 for _, cell in source.masses if not is_percentage(cell.text)) / 100 - 1)
        <= TOLERANCE
        for source in sources
    )
