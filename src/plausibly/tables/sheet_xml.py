"""What Calamine cannot tell about an xlsx sheet, read from its XML before it is loaded.

Calamine sets memory aside for every cell up to the furthest one, and reads a formula without a value as empty.
"""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple
from xml.etree import ElementTree

# A formula whose value is the empty text has the type "str".
_UNCALCULATED = re.compile(
    rb'<c r="([A-Z]+[0-9]+)"(?![^<>]*t="str")[^<>]*><f[^<>]*(?:/>|>[^<]*</f>)(?:<v ?/>|<v></v>)?</c>'
)
# A cell that only has a format is written <c r="B2" s="1"/>, and takes no memory.
_COLUMN = re.compile(rb'c r="([A-Z]{1,3})[0-9]+"[^<>/]*><[^/]')
_LAST_ROW = re.compile(rb'.*c r="[A-Z]{1,3}([0-9]{1,9})"[^<>/]*><[^/]', re.DOTALL)
_LONGEST_CELL = 1 << 16


class Survey(NamedTuple):
    """How far a sheet's cells reach, and the first one, such as "B2", that has a formula but no value."""

    rows: int
    columns: int
    uncalculated: str | None


def survey_sheet(data: bytes, sheet: str, most_cells: int) -> Survey:
    """Look through a sheet, but no further than the point where it spans more than `most_cells`."""
    rows, columns, uncalculated = 0, 0, None
    for text in _pieces(data, sheet):
        if last := _LAST_ROW.match(text):
            rows = max(rows, int(last[1]))
            columns = max(columns, *map(_column_number, set(_COLUMN.findall(text))))
        if uncalculated is None and b"><f" in text and (found := _UNCALCULATED.search(text)):
            uncalculated = found[1].decode()
        if rows * columns > most_cells:
            break
    return Survey(rows, columns, uncalculated)


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))


def _pieces(data: bytes, sheet: str) -> Iterator[bytes]:
    """The sheet's XML in pieces that overlap. Older kinds of workbook have none, and Calamine reports damage."""
    not_xlsx = suppress(zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, KeyError, ElementTree.ParseError)
    with not_xlsx, zipfile.ZipFile(io.BytesIO(data)) as book, book.open(_part_of(book, sheet)) as cells:
        text = b""
        while more := cells.read(1 << 22):
            text = text[-_LONGEST_CELL:] + more
            yield text


def _part_of(book: zipfile.ZipFile, sheet: str) -> str:
    links = ElementTree.fromstring(book.read("xl/_rels/workbook.xml.rels"))
    targets = {link.get("Id"): link.get("Target", "") for link in links}
    sheets = ElementTree.fromstring(book.read("xl/workbook.xml")).iterfind("{*}sheets/{*}sheet")
    ids = {each.get("name"): value for each in sheets for key, value in each.items() if key.endswith("}id")}
    target = targets[ids[sheet]]
    return target[1:] if target.startswith("/") else f"xl/{target}"
