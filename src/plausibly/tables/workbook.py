"""Choosing a workbook's sheet, and reading its rows."""

import io
from collections.abc import Iterator
from itertools import islice
from typing import Any

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    MergedCellsNotSupported,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from plausibly.errors import PlausiblyError
from plausibly.spelling import Names, did_you_mean, listing, quoted
from plausibly.tables.layout import HEADER_SEARCH_ROWS, HeaderTest, Row, find_header
from plausibly.tables.sheet_xml import survey_sheet
from plausibly.tables.values import cell_text

LARGEST_WORKBOOK_BYTES = 200_000_000
MOST_SHEET_CELLS = 20_000_000


def choose_sheet(data: bytes, source: str, name: str | None, test: HeaderTest | None) -> CalamineSheet:
    """The sheet called `name` (or numbered so, from 1), or else the visible one with the best header."""
    scores: dict[str, tuple[int, bool]] = {}
    chosen = None
    for sheet, uncalculated in _sheets(data, source, name):
        if head := _head(sheet):
            scores[sheet.name] = _score(head, test)
            if scores[sheet.name] == max(scores.values()):
                chosen = sheet, uncalculated
    if chosen is None:
        raise PlausiblyError(f"{source} is empty." if name is None else f"Sheet {quoted(name)} is empty.")
    sheet, uncalculated = chosen
    tied = [other for other, score in scores.items() if score == scores[sheet.name]]
    if len(tied) > 1:
        raise PlausiblyError(
            f"{source} has several sheets that could be the table: "
            f"{listing(map(quoted, tied))}. Choose one with --sheet."
        )
    if uncalculated:
        raise PlausiblyError(
            f"{source}: cell {uncalculated} has a formula that was never calculated. "
            "Open the workbook in a spreadsheet program, and save it."
        )
    return sheet


def _sheets(data: bytes, source: str, name: str | None) -> Iterator[tuple[CalamineSheet, str | None]]:
    """The sheets that could be meant, loaded one at a time, each with its first uncalculated cell."""
    try:
        with CalamineWorkbook.from_filelike(io.BytesIO(data)) as book:
            worksheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
            if name is None:
                names = [sheet.name for sheet in worksheets if sheet.visible == SheetVisibleEnum.Visible]
            else:
                names = [_find_sheet(name, [sheet.name for sheet in worksheets], source)]
            for each in names:
                survey = survey_sheet(data, each, MOST_SHEET_CELLS)
                _check_size(source, each, survey.rows, survey.columns)
                sheet = book.get_sheet_by_name(each, load_merged_cells=True)
                _check_size(source, each, sheet.height, sheet.width)
                yield sheet, survey.uncalculated
    except PasswordError:
        raise PlausiblyError(f"{source} is protected by a password. Save a copy without one.") from None
    except (CalamineError, OSError, ValueError) as error:
        raise PlausiblyError(f"{source} cannot be read as a workbook ({error}). Save it again as xlsx.") from None


def _check_size(source: str, sheet: str, rows: int, columns: int) -> None:
    if rows * columns > MOST_SHEET_CELLS:
        raise PlausiblyError(
            f"{source}: sheet {quoted(sheet)} spans at least {rows:,} rows and {columns:,} columns, more than the "
            f"limit of {MOST_SHEET_CELLS:,} cells. Clear any stray cell far from the table, save the sheet as CSV, "
            "or choose another with --sheet."
        )


def sheet_rows(sheet: CalamineSheet) -> Iterator[tuple[int, list[Any]]]:
    """The number and the values of each row that is not empty. An error cell is its text: #DIV/0!."""
    if sheet.start is None:
        return
    # iter_rows starts at the sheet's first row, but at the first column that holds something.
    left = sheet.start[1]
    merged_down = _merged_down(sheet)
    carried: dict[int, tuple[int, Any]] = {}
    for index, cells in enumerate(sheet.iter_rows(preserve_errors=True, empty_as_none=True)):
        values = [_plain(cell) for cell in cells]
        if all(value is None or (isinstance(value, str) and not value.strip()) for value in values):
            continue
        for column, (last, value) in carried.items():
            if index <= last:
                values[column] = value
        for column, last in merged_down.get(index, ()):
            if 0 <= column - left < len(values):
                carried[column - left] = last, values[column - left]
        yield index + 1, values


def _plain(cell: Any) -> Any:
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 2**53:
        return int(cell)
    return cell.value if isinstance(cell, CellError) else cell


def _merged_down(sheet: CalamineSheet) -> dict[int, list[tuple[int, int]]]:
    """For the top row of each cell that is merged over several rows, its column and its last row."""
    try:
        ranges = sheet.merged_cell_ranges
    except MergedCellsNotSupported:
        return {}
    merged: dict[int, list[tuple[int, int]]] = {}
    for (top, column), (bottom, _) in ranges:
        if bottom > top:
            merged.setdefault(top, []).append((column, bottom))
    return merged


def _find_sheet(name: str, names: list[str], source: str) -> str:
    found = Names(names).find(name) or {str(n): sheet for n, sheet in enumerate(names, 1)}.get(name)
    if found is None:
        raise PlausiblyError(
            f"{source} has no sheet {quoted(name)}. It has {listing(map(quoted, names))}." + did_you_mean(name, names)
        )
    return found


def _head(sheet: CalamineSheet) -> list[Row]:
    rows = islice(sheet_rows(sheet), HEADER_SEARCH_ROWS)
    return [Row(number, [cell_text(value) for value in values]) for number, values in rows]


def _score(head: list[Row], test: HeaderTest | None) -> tuple[int, bool]:
    """How well a sheet's header fits, and whether it is a table at all and not a page of notes."""
    position, score = find_header(head, test)
    return score, len(head) > position + 1 and sum(map(bool, head[position].cells)) > 1
