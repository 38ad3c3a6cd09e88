"""Numbers as they are written in a base or typed as an answer."""

import math
import re
from decimal import Decimal

from plausibly.language.tokens import NUMBER
from plausibly.spelling import fold

_WRITTEN = re.compile(rf"({NUMBER})(?: */ *({NUMBER}))? *(%?)")


def read_number(text: str) -> float | None:
    """A decimal, a fraction or a percentage; None for anything else, or beyond floating point."""
    match = _WRITTEN.fullmatch(text if text.isascii() and text == text.strip() else _plain(text))
    if match is None:
        return None
    top, bottom, percent = match.groups()
    try:
        value = float(Decimal(top).scaleb(-2)) if percent else float(top)
        value /= float(bottom or 1)
        vanished = value == 0 and Decimal(top) != 0
    except ArithmeticError:
        return None
    return value if math.isfinite(value) and not vanished else None


def _plain(text: str) -> str:
    # Folding would turn 10² into 102.
    return "" if re.search("[²³¹⁰-₉¼-¾⅐-⅟]", text) else fold(text).replace("−", "-")


def half_last_digit(text: str) -> float:
    """Half a unit in the last digit written. A fraction is exact."""
    if "/" in text:
        return 0.0
    exponent = int(Decimal(text.removesuffix("%")).as_tuple().exponent) - 2 * text.endswith("%")
    return float(f"5e{exponent - 1}")
