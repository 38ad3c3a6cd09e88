"""What the text of one cell says: a name, a premise, a number or a whole statement."""

import re

from plausibly.errors import PlausiblyError
from plausibly.language import parse_statements, write_name
from plausibly.model import Number, Premise, Proposition, Rule, Statement, Support
from plausibly.sheets.layouts import Cell
from plausibly.sheets.roles import is_language
from plausibly.spelling import fold, quoted
from plausibly.tables.numbers import NumberStyle, TwoWayNumber

_KEYWORD = re.compile(r"(?<!\S)(AND|OR|NOT|且|并且|或|或者)(?!\S)")
_COMPARISON = re.compile(r"[<>=≤≥≠`]|\sIN\s*\{|^RAMP\(")
_LAST_NAME = "conclusion_of_this_row"


class CellReader:
    """Reads cells, and gives a name that is typed in several letter cases its first spelling."""

    def __init__(self, style: NumberStyle) -> None:
        self._style = style
        self._spellings: dict[str, str] = {}

    def number(self, cell: Cell) -> Number:
        try:
            value = self._style.read(cell.text)
        except TwoWayNumber as error:
            raise PlausiblyError(f"{cell.where}: {error}") from None
        if value is None:
            raise PlausiblyError(f"{cell.where}: {quoted(cell.text)} is not a number.")
        return Number(value, cell.text if re.fullmatch("[0-9]+/[0-9]+", cell.text) else "")

    def name(self, cell: Cell) -> str:
        if cell.text.startswith("`") and isinstance(enclosed := _premise(cell.text), Proposition):
            return enclosed.name
        return self._spelling(cell.text, exact=is_language(cell.heading))

    def premise(self, cell: Cell) -> Premise:
        """Under a heading such as Symptom, "nausea and vomiting" is one name: keywords are in capitals."""
        exact = is_language(cell.heading)
        if exact and (whole := _premise(cell.text)):
            return whole
        pieces = [piece.strip() for piece in _KEYWORD.split(cell.text)]
        written = [
            piece
            if position % 2 or not piece or (_COMPARISON.search(piece) and (exact or _premise(piece)))
            else write_name(self._spelling(piece, exact))
            for position, piece in enumerate(pieces)
        ]
        # Taking the brackets of "(a OR b) AND c" as parts of names would change its meaning.
        balanced = all(piece.count("(") == piece.count(")") for piece in pieces)
        premise = _premise(" ".join(written) if balanced or len(pieces) == 1 else cell.text)
        if premise is None:
            raise PlausiblyError(
                f"{cell.where}: {quoted(cell.text)} cannot be read as a premise. "
                "Put a name that has spaces or signs in backticks: `body temperature` > 38."
            )
        return premise

    def _spelling(self, text: str, exact: bool) -> str:
        name = " ".join(text.split())
        return name if exact else self._spellings.setdefault(fold(name).rstrip(".。"), name)


def read_statement(cell: Cell) -> Statement:
    """A cell that holds one line of the language."""
    parsed = parse_statements(_one_line(cell.text))
    if len(parsed.statements) != 1:
        reason = f"{parsed.flaws[0].message} {parsed.flaws[0].fix}" if parsed.flaws else "It is no statement."
        raise PlausiblyError(f"{cell.where}: {quoted(cell.text)} cannot be read. {reason}")
    return parsed.statements[0]


def read_support(conclusion: Cell, masses: list[str]) -> tuple[str, Support]:
    """A Dempster–Shafer conclusion such as `fault IN {bearing, gear}`, with its factors."""
    statements = parse_statements(f"IF x THEN {_one_line(conclusion.text)} ({', '.join(masses)})").statements
    match statements:
        case [Rule(conclusion=name, strength=Support() as support)] if len(support.factors) == len(masses):
            return name, support
    raise PlausiblyError(
        f"{conclusion.where}: beside a mass, write the conclusion as fault = gear or fault IN {{gear, shaft}}; "
        "or as B = {b1, b2}, with a mass for each: {0.3; 0.5}."
    )


def _premise(text: str) -> Premise | None:
    match parse_statements(f"IF {_one_line(text)} THEN {_LAST_NAME} (1)").statements:
        case [Rule(premise, conclusion)] if conclusion == _LAST_NAME:
            return premise
    return None


def _one_line(text: str) -> str:
    return " ".join(text.splitlines())
