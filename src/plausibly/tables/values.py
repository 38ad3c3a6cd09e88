"""The typed cells of workbooks, JSON and Parquet, as text."""

import datetime
import json
import re

from plausibly.tables.numbers import NumberStyle, TwoWayNumber


def cell_text(value: object, style: NumberStyle | None = None) -> str:
    """A value as text. With a `style`, a number is written so that the style reads it back the same."""
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    if isinstance(value, float):
        text = repr(float(value)).removesuffix(".0")
        return text if style is None or value != value or _reads_back(text, style) else text + "0"
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ")
    return str(value)


def _reads_back(text: str, style: NumberStyle) -> bool:
    try:
        return style.point == "decimal" or style.read(text) == float(text)
    except TwoWayNumber:
        return False


FORMULA_START = r"^[=+\-@\t\r]"


def defused(text: str) -> str:
    """Text that a spreadsheet will not take for a formula."""
    return "'" + text if re.match(FORMULA_START, text) else text


def undefused(text: str) -> str:
    """The text that `defused` was given."""
    return text[1:] if text.startswith("'") and re.match(FORMULA_START, text[1:]) else text
