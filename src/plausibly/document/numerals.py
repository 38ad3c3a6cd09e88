"""Numbers for people. Rounding never shows a small number as 0, or a large probability as 1."""

import math


def significant(number: float, digits: int = 5) -> str:
    """As in a calculation: 0.32028, 0.091, 2, 1.2e-07. Close to 1, it keeps three digits of the difference."""
    if not math.isfinite(number):
        return "—" if math.isnan(number) else "∞" if number > 0 else "-∞"
    if 1e-13 < (gap := abs(1 - abs(number))) < 0.01:
        digits = max(digits, 3 - math.floor(math.log10(gap)) - (abs(number) < 1))
    if 10**digits <= abs(number) < 1e9:
        return f"{number:.0f}"
    return f"{number + 0.0:.{digits}g}"


def fixed(number: float, places: int = 5) -> str:
    """As in a column of results: 0.17620, 1.23e-07."""
    if not math.isfinite(number) or 1e-13 < 1 - abs(number) < 10**-places:
        return significant(number)
    return f"{number:.2e}" if 0 < abs(number) < 10 ** (1 - places) else f"{number + 0.0:.{places}f}"
