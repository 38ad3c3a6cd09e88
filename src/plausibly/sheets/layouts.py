"""Recognising a table's layout, and reading it as entries: one for each rule, prior or statement."""

from dataclasses import dataclass
from typing import NamedTuple

from plausibly.errors import PlausiblyError
from plausibly.sheets.roles import NAME_ROLES, STRENGTH_ROLES, Hints, exact_role, is_code, loose_role
from plausibly.spelling import did_you_mean, fold, listing, quoted
from plausibly.tables.grid import Grid
from plausibly.tables.layout import Row
from plausibly.tables.numbers import TwoWayNumber
from plausibly.tables.values import undefused


class _MatrixKind(NamedTuple):
    role: str
    plural: str
    zero_is_a_rule: bool


_MATRIX_KINDS = {
    "cf": _MatrixKind("cf", "certainty factors", False),
    "bayes": _MatrixKind("likelihood", "likelihoods", True),
}
_OTHER = {"evidence": "conclusion", "conclusion": "evidence"}
_NO_LINK = {"", "-", "–", "—", "/"}
_DITTO = {'"', "”", "〃", "同上"}
_TOTALS = {"total", "sum", "合计", "总计", "jumlah"}


@dataclass(frozen=True)
class Cell:
    """A cell that holds something, its place for messages, and its column's heading."""

    text: str
    where: str
    heading: str


@dataclass(frozen=True)
class Entry:
    """The cells that belong together, by role."""

    where: str
    cells: dict[str, Cell]


@dataclass(frozen=True)
class Layout:
    """A table's entries, and sentences that say how it was understood."""

    entries: list[Entry]
    notes: list[str]


def read_layout(grid: Grid, hints: Hints) -> Layout:
    """Read a long, a grouped or a matrix table."""
    columns = _roles(grid, hints)
    has_strength = any(role in columns for role in (*STRENGTH_ROLES, "statement"))
    named = [role for role in NAME_ROLES if role in columns]
    spare = [c for c in range(len(grid.header)) if c not in columns.values() and not is_code(grid.header[c])]
    wordy = [column for column in spare if _holds_words(grid, column)]
    if has_strength and len(named) == 1 and len(wordy) == 1:
        columns[_OTHER[named[0]]] = wordy[0]
        return _long(grid, columns)
    if has_strength and len(named) == 2:
        return _long(grid, columns)
    rows_are = [role for role in named if _holds_words(grid, columns[role]) or columns[role] == 0]
    if len(rows_are) == 1 and not wordy and (spare or len(named) == 2):
        return _matrix(grid, rows_are[0], columns[rows_are[0]], hints)
    found = f"{grid.source}, row {grid.header_number} has the headings {listing(map(quoted, grid.header))}."
    if len(rows_are) == 2:
        raise PlausiblyError(
            f"{found} None of them is a strength: call that column CF, MB and MD, LS and LN, or Likelihood."
        )
    raise PlausiblyError(
        f"{found} They do not show which column holds the evidence and which the conclusions. Call them "
        "Evidence and Conclusion, or name them (by heading or number) with --evidence and --conclusion. "
        "For a matrix, name only the column of row names: --evidence 1."
    )


def _roles(grid: Grid, hints: Hints) -> dict[str, int]:
    """The column for each role: the stated one, or else the one whose heading is the surest sign."""
    stated = {"evidence": hints.evidence, "conclusion": hints.conclusion}
    columns = {role: _stated_column(grid, name) for role, name in stated.items() if name is not None}
    ranked: dict[str, list[tuple[int, int]]] = {}
    for column, heading in enumerate(grid.header):
        exact = exact_role(heading)
        role = exact or loose_role(heading)
        # "Heart disease" above numbers heads a column of a matrix.
        if not exact and role in NAME_ROLES and column and not (is_code(heading) or _holds_words(grid, column)):
            continue
        if role and role not in columns and column not in columns.values():
            ranked.setdefault(role, []).append((0 if exact else 2 if is_code(heading) else 1, column))
    for role, candidates in ranked.items():
        (rank, column), *others = sorted(candidates)
        if others and others[0][0] == rank and role not in ("note", "label"):
            raise PlausiblyError(
                f"{grid.source}: the columns {quoted(grid.header[column])} and "
                f"{quoted(grid.header[others[0][1]])} could both be the {role.replace('_', ' ')}. "
                "Rename or remove one."
            )
        columns[role] = column
    return columns


def _stated_column(grid: Grid, name: str) -> int:
    column = grid.column(name)
    if column is None and name.isdecimal() and 1 <= int(name) <= len(grid.header):
        return int(name) - 1
    if column is None:
        raise PlausiblyError(f"{grid.source} has no column {quoted(name)}.{did_you_mean(name, grid.header)}")
    return column


def _holds_words(grid: Grid, column: int) -> bool:
    """Whether most of a column's cells are not numbers, so that one typing slip does not decide."""
    cells = [row.cells[column] for row in grid.rows[:1000] if row.cells[column] not in _NO_LINK]
    return 2 * sum(not _is_number(grid, cell) for cell in cells) > len(cells)


def _is_number(grid: Grid, cell: str) -> bool:
    try:
        return grid.style.read(cell) is not None
    except TwoWayNumber:
        return True


def _cell(grid: Grid, row: Row, column: int) -> Cell:
    return Cell(undefused(row.cells[column]), grid.where(row, column), grid.header[column])


def _long(grid: Grid, columns: dict[str, int]) -> Layout:
    used = [f"{quoted(grid.header[c])} as the {role}" for role in NAME_ROLES for c in [columns[role]]]
    notes = [f"Read one rule a row, with {' and '.join(used)}."]
    notes += _left_out(grid, set(columns.values()))
    entries, lone = _long_entries(grid, columns)
    if lone:
        names = (f"{quoted(cell.text)} in row {number}" for cell, number in lone.items())
        notes.append(f"Left out these names, which have no rule: {listing(names)}.")
    return Layout(entries, notes)


def _left_out(grid: Grid, used: set[int]) -> list[str]:
    unused = [
        quoted(heading) if heading else str(column + 1)
        for column, heading in enumerate(grid.header)
        if column not in used and any(row.cells[column] for row in grid.rows)
    ]
    return [f"Left out these columns: {listing(unused)}."] if unused else []


def _long_entries(grid: Grid, columns: dict[str, int]) -> tuple[list[Entry], dict[Cell, int]]:
    """The entries, and the row of each name that stands alone and heads no group."""
    # In a grouped table, the name on the left is written only where it changes.
    group_role = min(NAME_ROLES, key=columns.__getitem__)
    group: dict[str, Cell] = {}
    above: dict[str, Cell] = {}
    entries, lone = [], {}
    for row in grid.rows:
        cells = {role: _cell(grid, row, column) for role, column in columns.items() if row.cells[column]}
        cells |= {role: above[role] for role, cell in cells.items() if role in above and fold(cell.text) in _DITTO}
        above |= cells
        if group_role in cells:
            group = {group_role: cells[group_role]}
        elif _OTHER[group_role] in cells and any(role in cells for role in STRENGTH_ROLES):
            cells |= group
        if cells.keys() - {"label"} == {group_role}:
            lone[cells[group_role]] = row.number
        else:
            entries.append(Entry(grid.where(row), cells))
    used = {entry.cells.get(group_role) for entry in entries}
    return entries, {cell: number for cell, number in lone.items() if cell not in used}


def _matrix(grid: Grid, row_role: str, names: int, hints: Hints) -> Layout:
    column_role = _OTHER[row_role]
    columns = [c for c, text in enumerate(grid.header) if c != names and not (c < names and is_code(text))]
    columns = [c for c in columns if exact_role(grid.header[c]) != "note" or not _holds_words(grid, c)]
    header = Row(grid.header_number, grid.header)
    labels = [*grid.header, *(row.cells[names] for row in grid.rows)]
    method = hints.method or ("bayes" if any(exact_role(label) == "prior" for label in labels) else "cf")
    kind, entries = _MATRIX_KINDS[method], []
    for row in grid.rows:
        for column in columns:
            ends = {row_role: _cell(grid, row, names), column_role: _cell(grid, header, column)}
            value = _cell(grid, row, column)
            if value.text in _NO_LINK or any(fold(end.text) in _TOTALS for end in ends.values()):
                continue
            if not all(end.text for end in ends.values()):
                raise PlausiblyError(f"{value.where}: {quoted(value.text)} has no name beside or above it.")
            if exact_role(ends["evidence"].text) == "prior":
                entries.append(Entry(value.where, {"conclusion": ends["conclusion"], "prior": value}))
            elif kind.zero_is_a_rule or not _is_zero(grid, value.text):
                entries.append(Entry(value.where, {**ends, kind.role: value}))
    order = dict.fromkeys(grid.header if column_role == "conclusion" else labels[len(grid.header) :])
    position = {undefused(name): index for index, name in enumerate(order)}
    entries.sort(key=lambda entry: position[entry.cells["conclusion"].text])
    note = f"Read a matrix of {kind.plural}, with the {row_role} in the rows."
    return Layout(entries, [note, *_left_out(grid, {names, *columns})])


def _is_zero(grid: Grid, text: str) -> bool:
    return not text.strip("0.,%") and grid.style.read(text) == 0
