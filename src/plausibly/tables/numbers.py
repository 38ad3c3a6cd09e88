"""The one rule by which the text of a cell is a number."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal

from plausibly.errors import PlausiblyError
from plausibly.spelling import quoted

# 1,234 and 1.234: the mark may be a decimal mark or may group thousands.
TWO_WAY = r"^[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}$"

_TWO_WAY = re.compile(TWO_WAY)
_PLAIN = re.compile(r"[+-]?(?:[0-9]+(?:(?P<mark>[.,])[0-9]*)?|(?P<first>[.,])[0-9]+)(?:[eE][+-]?[0-9]{1,4})?")
_GROUPED = re.compile(
    r"[+-]?[1-9][0-9]{0,2}(?P<group>[., '’])[0-9]{3}(?:(?P=group)[0-9]{3})*"
    r"(?:(?!(?P=group))(?P<mark>[.,])[0-9]*)?"
)
_FRACTION = re.compile(r"([+-]?[0-9]{1,15}) ?/ ?([1-9][0-9]{0,14})")
_INFINITY = re.compile(r"[+-]?(?:inf|infinity|∞)", re.IGNORECASE)
_OTHER_MARK = {".": ",", ",": "."}
_LONGEST = 400


class TwoWayNumber(PlausiblyError):
    """A number such as 1,234 in a table that does not show which mark is its decimal mark."""


@dataclass(frozen=True)
class NumberStyle:
    """What a point and a comma mean in the numbers that could be read two ways.

    Each is "decimal", "thousands", or None where the table leaves it open. Every other number
    (0,76 or 1,234.5 or 76% or 9/14) has one reading, whatever the style.
    """

    point: str | None = "decimal"
    comma: str | None = None

    @classmethod
    def of(cls, cells: Iterable[str], separator: str = "", decimal: str | None = None) -> "NumberStyle":
        """The style that a table's own numbers show, unless `decimal` ("point" or "comma") states it."""
        if decimal is not None:
            return cls("decimal", "thousands") if decimal == "point" else cls("thousands", "decimal")
        shown = {_decimal_mark(cell) for cell in set(cells) if "," in cell or "." in cell}
        points, commas = "." in shown, "," in shown
        if separator == ",":
            return cls("decimal" if points or not commas else None, None)
        if commas:
            return cls(None, "decimal" if separator == ";" or not points else None)
        return cls("decimal" if points or separator != ";" else None, None)

    def read(self, cell: str) -> float | None:
        """The number in `cell`, or None if it is empty or holds anything else. Raises TwoWayNumber."""
        text = _tidy(cell)
        if len(text) > _LONGEST:
            return None
        if fraction := _FRACTION.fullmatch(text):
            return int(fraction[1]) / int(fraction[2])
        if _INFINITY.fullmatch(text):
            return float(text.replace("∞", "inf"))
        digits = self._plain(text.removesuffix("%").rstrip())
        if digits is None:
            return None
        # Decimal, so that 7.1% is the same number as 0.071.
        return float(Decimal(digits).scaleb(-2) if text.endswith("%") else digits)

    def _plain(self, text: str) -> str | None:
        if _TWO_WAY.match(text):
            mark = text[-4]
            meaning = self.point if mark == "." else self.comma
            if meaning is None:
                raise TwoWayNumber(
                    f"{quoted(text)} could be {text.replace(mark, '')} or a decimal near {text[:-4]}, "
                    f"because {mark!r} may separate thousands. Name the table's decimal mark with "
                    "--decimal point or --decimal comma."
                )
            return text.replace(mark, "." if meaning == "decimal" else "")
        if _PLAIN.fullmatch(text):
            return text.replace(",", ".")
        if grouped := _GROUPED.fullmatch(text):
            return text.replace(grouped["group"], "").replace(",", ".")
        return None


def is_percentage(cell: str) -> bool:
    """Whether a number was written with a per cent sign."""
    return _tidy(cell).endswith("%")


def _tidy(cell: str) -> str:
    if cell.isascii():
        return cell.strip()
    # Only the full-width forms and the spaces: 10² is not 102.
    letters = (unicodedata.normalize("NFKC", c) if c.isspace() or "！" <= c <= "～" else c for c in cell)
    return "".join(letters).replace("−", "-").strip()


def _decimal_mark(cell: str) -> str | None:
    text = _tidy(cell).removesuffix("%").rstrip()
    if _TWO_WAY.match(text):
        return None
    if plain := _PLAIN.fullmatch(text):
        # "1." and "2." number a list.
        return None if text[-1] in ".," else plain["mark"] or plain["first"]
    if grouped := _GROUPED.fullmatch(text):
        return grouped["mark"] or _OTHER_MARK.get(grouped["group"])
    return None
