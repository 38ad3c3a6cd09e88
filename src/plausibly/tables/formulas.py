"""Scripts write formulas without their values, and Calamine reads such a cell as empty."""

import re
import zipfile
from contextlib import suppress
from typing import BinaryIO
from xml.etree import ElementTree

# A formula whose value is the empty text has the type "str".
_UNCALCULATED = re.compile(
    rb'<c r="([A-Z]+[0-9]+)"(?![^<>]*t="str")[^<>]*><f[^<>]*(?:/>|>[^<]*</f>)(?:<v ?/>|<v></v>)?</c>'
)
_LONGEST_CELL = 1 << 16


def uncalculated_cell(file: BinaryIO, sheet: str) -> str | None:
    """The first cell of an xlsx sheet, such as "B2", that has a formula but no value."""
    # Older kinds of workbook have no such parts, and always hold their values.
    not_xlsx = suppress(zipfile.BadZipFile, KeyError, ElementTree.ParseError)
    with not_xlsx, zipfile.ZipFile(file) as book, book.open(_part_of(book, sheet)) as cells:
        text = b""
        while more := cells.read(1 << 22):
            text = text[-_LONGEST_CELL:] + more
            if b"><f" in text and (found := _UNCALCULATED.search(text)):
                return found[1].decode()
    return None


def _part_of(book: zipfile.ZipFile, sheet: str) -> str:
    links = ElementTree.fromstring(book.read("xl/_rels/workbook.xml.rels"))
    targets = {link.get("Id"): link.get("Target", "") for link in links}
    sheets = ElementTree.fromstring(book.read("xl/workbook.xml")).iterfind("{*}sheets/{*}sheet")
    ids = {each.get("name"): value for each in sheets for key, value in each.items() if key.endswith("}id")}
    target = targets[ids[sheet]]
    return target[1:] if target.startswith("/") else f"xl/{target}"
