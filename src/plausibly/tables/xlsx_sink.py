"""Writing a workbook. Text is always written as text, so no cell becomes a formula or a link."""

import datetime
import decimal
import math
import pickle
import re
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from plausibly.errors import PlausiblyError
from plausibly.tables.blocks import Block
from plausibly.tables.sinks import Columns, Write
from plausibly.tables.values import cell_text

SHEET_ROWS, SHEET_COLUMNS, CELL_CHARACTERS = 1_048_576, 16_384, 32_767

_INSTEAD = "Write .csv or .parquet instead."
_SHORT_NUMBER = re.compile(r"(?=.{1,15}$)-?[0-9]+(\.[0-9]+)?")
_DATE_FORMATS = {
    datetime.datetime: "yyyy-mm-dd hh:mm:ss",
    datetime.date: "yyyy-mm-dd",
    datetime.time: "hh:mm:ss",
    datetime.timedelta: "[h]:mm:ss",
}


@contextmanager
def xlsx_sink(path: Path, columns: Columns) -> Iterator[Write]:
    """The blocks wait in a scratch file, so that too many rows are refused before the slow part."""
    if len(columns.schema) > SHEET_COLUMNS:
        raise PlausiblyError(f"A sheet holds {SHEET_COLUMNS:,} columns, and this table has more. {_INSTEAD}")
    heights: list[int] = []
    with tempfile.TemporaryFile(dir=path.parent) as spool:

        def write(block: Block) -> None:
            heights.append(block.frame.height)
            if sum(heights) >= SHEET_ROWS:
                raise PlausiblyError(
                    f"A sheet holds {SHEET_ROWS - 1:,} rows below its header, and this table has more. " + _INSTEAD
                )
            pickle.dump(block, spool)

        yield write
        spool.seek(0)
        _write_book(path, columns, (pickle.load(spool) for _ in heights))


def _write_book(path: Path, columns: Columns, blocks: Iterable[Block]) -> None:
    import xlsxwriter
    from xlsxwriter.exceptions import FileCreateError, FileSizeError

    book = xlsxwriter.Workbook(path, {"constant_memory": True, "tmpdir": path.parent, "use_zip64": True})
    sheet = _Sheet(book)
    try:
        sheet.start(columns.header)
        numeric = set(columns.untyped)
        for block in blocks:
            values = {c.name: block.originals.get(c.name) or c.to_list() for c in block.frame}
            # A column of CSV text becomes numbers only while that changes how none of them reads.
            numeric = {name for name in numeric if all(map(_survives_as_number, values[name]))}
            for name in numeric:
                values[name] = [float(v) if v and _SHORT_NUMBER.fullmatch(v) else v for v in values[name]]
            sheet.append(list(values.values()))
        book.close()
    except (FileCreateError, FileSizeError) as error:
        raise OSError(str(error)) from None
    finally:
        sheet.release()


def _survives_as_number(text: str | None) -> bool:
    return not text or not _SHORT_NUMBER.fullmatch(text) or cell_text(float(text)) == text


class _AllDigits(float):
    """XlsxWriter formats numbers to 16 digits, and a float can need 17."""

    def __format__(self, specification: str) -> str:
        return cell_text(float(self))


class _Sheet:
    def __init__(self, book: Any) -> None:
        self._sheet = book.add_worksheet()
        self._bold = book.add_format({"bold": True})
        self._dates = {kind: book.add_format({"num_format": shown}) for kind, shown in _DATE_FORMATS.items()}
        self._row = 0
        self._header: list[str] = []

    def start(self, header: list[str]) -> None:
        self._header = header
        self._sheet.freeze_panes(1, 0)
        self._fit_widths([[] for _ in header])
        for column, name in enumerate(header):
            self._write_text(column, name, self._bold)

    def append(self, columns: list[list[Any]]) -> None:
        if self._row == 0:
            self._fit_widths(columns)
        for values in zip(*columns, strict=True):
            self._row += 1
            for column, value in enumerate(values):
                if value is not None and value == value:
                    self._write(column, value)

    def release(self) -> None:
        """Close the scratch file of rows, which Windows could not otherwise remove."""
        self._sheet.row_data_fh.close()

    def _fit_widths(self, columns: list[list[Any]]) -> None:
        for position, (name, values) in enumerate(zip(self._header, columns, strict=True)):
            texts = [name, *(cell_text(value) for value in values[:200] if not isinstance(value, float))]
            # A character outside ASCII is usually two columns wide.
            width = max((len(text) + len(text.encode())) // 2 for text in texts)
            self._sheet.set_column(position, position, min(max(width + 2, 10), 60))

    def _write(self, column: int, value: Any) -> None:
        if isinstance(value, bool):
            self._sheet.write_boolean(self._row, column, value)
        elif _fits_a_number(value):
            self._sheet.write_number(self._row, column, _AllDigits(value))
        elif type(value) in self._dates and _fits_a_date(value):
            self._sheet.write_datetime(self._row, column, value, self._dates[type(value)])
        else:
            self._write_text(column, cell_text(value))

    def _write_text(self, column: int, text: str, style: Any = None) -> None:
        if len(text) > CELL_CHARACTERS:
            raise PlausiblyError(
                f"A cell of a sheet holds {CELL_CHARACTERS:,} characters, and the one in "
                f"row {self._row + 1}, column {column + 1} has {len(text):,}. {_INSTEAD}"
            )
        if text.startswith("<r>") and text.endswith("</r>"):
            # XlsxWriter would pass this on as markup.
            self._sheet.write_rich_string(self._row, column, text[0], text[1], text[2:])
        elif text:
            self._sheet.write_string(self._row, column, text, style)


def _fits_a_number(value: Any) -> bool:
    if isinstance(value, float):
        return math.isfinite(value)
    # A spreadsheet keeps 15 digits.
    return isinstance(value, int | decimal.Decimal) and len(decimal.Decimal(value).as_tuple().digits) <= 15


def _fits_a_date(value: Any) -> bool:
    return getattr(value, "tzinfo", None) is None and getattr(value, "year", 1900) >= 1900
