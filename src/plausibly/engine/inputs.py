"""The inputs of a base. Each turns an answer into the one number that the engine reads: NaN if unknown."""

import math
import numbers
from abc import ABC, abstractmethod
from dataclasses import dataclass
from decimal import Decimal
from sys import float_info
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from plausibly.arrays import Array, Mask
from plausibly.errors import PlausiblyError
from plausibly.language import read_number, write_name
from plausibly.language.vocabulary import TRUTH, UNKNOWN, Vocabulary
from plausibly.methods.interface import Scale
from plausibly.model import Premise, Value, number_text, value_text
from plausibly.spelling import did_you_mean, fold, listing, nearest, quoted

Answer = Value | bool | None
#: The code of a word that no test names, for a variable without VALUES.
OTHER = -1.0


class Refusal(PlausiblyError):
    """A name or an answer that a base does not take."""

    def __init__(self, problem: str, advice: str) -> None:
        super().__init__(problem, advice)
        self.problem, self.advice = problem, advice.strip()

    def __str__(self) -> str:
        return f"{self.problem} {self.advice}"


class Column(NamedTuple):
    """Encoded answers. Those that are `refused` are NaN; `Input.encode` on one of them says why.

    `unlisted` marks values that the base never names. Either mask is None where it would be all false.
    """

    values: Array
    refused: Mask | None = None
    unlisted: Mask | None = None


@dataclass(frozen=True, kw_only=True)
class Input(ABC):
    """Something that a user answers. `form` is "C" for an answer on the −5…5 scale."""

    kind: ClassVar[str]
    name: str
    question: str | None = None
    cost: float = 1.0
    when: Premise | None = None
    #: False if only an `ASK … WHEN` mentions it, so that it cannot change a result.
    is_evidence: bool = True

    @abstractmethod
    def encode(self, answer: object, form: str = "") -> float:
        """The number for one answer, or a `Refusal`."""

    @abstractmethod
    def _encode_numbers(self, answers: NDArray[Any], form: str) -> Column: ...

    def is_unlisted(self, answer: object) -> bool:
        """Whether to tell the user that an answer is taken although the base never names it."""
        return False

    def unlisted_note(self, answer: object, cases: int = 1) -> str:
        """What to tell the user about such an answer, the first of several."""
        effect = "it counts as unknown" if math.isnan(self.encode(answer)) else "it equals none of the tested values"
        others = f" {cases:,} cases have such a value." if cases > 1 else ""
        return f"The base does not name {quoted(answer)} as a value of {quoted(self.name)}, so {effect}.{others}"

    def encode_column(self, answers: NDArray[Any], form: str = "") -> Column:
        """The numbers for a one-dimensional array of answers of any type."""
        if answers.dtype.kind in "fiu":
            return self._encode_numbers(answers, form)
        if answers.dtype.kind == "b":
            return self.encode_distinct([False, True], answers.astype(np.intp), form)
        if answers.dtype.kind in "mM":
            raise Refusal(f"{quoted(self.name)} holds dates or durations.", "Turn them into numbers, such as days.")
        positions: dict[tuple[type, object], int] = {}
        try:
            codes = [positions.setdefault((type(a), a), len(positions)) for a in answers.tolist()]
        except TypeError:
            raise Refusal(
                f"{quoted(self.name)} cannot be read.", "Give one word or one number for each case."
            ) from None
        return self.encode_distinct([a for _, a in positions], np.array(codes, dtype=np.intp), form)

    def encode_distinct(self, distinct: list[Any], codes: NDArray[Any], form: str = "") -> Column:
        """The numbers for a column whose answer in case i is `distinct[codes[i]]`."""
        values = np.full(len(distinct), np.nan)
        refused, unlisted = np.zeros((2, len(distinct)), dtype=bool)
        for i, answer in enumerate(distinct):
            try:
                values[i], unlisted[i] = self.encode(answer, form), self.is_unlisted(answer)
            except Refusal:
                refused[i] = True
        return Column(values[codes], if_any(refused[codes]), if_any(unlisted[codes]))

    def _plain(self, answer: object) -> Answer:
        """An answer as text, a float, a bool or None."""
        if isinstance(answer, str | bool | None):
            return answer
        if isinstance(answer, np.bool_):
            return bool(answer)
        if isinstance(answer, numbers.Real | Decimal):
            # Through text, so that a single-precision 0.1 is 0.1.
            number = float(str(answer)) if isinstance(answer, np.floating) else _as_float(answer)
            return None if math.isnan(number) else number
        if answer is np.ma.masked or type(answer).__name__ in ("NAType", "NaTType"):
            return None
        raise self._refusal(answer, "Give one word or one number.")

    def _refusal(self, answer: object, advice: str) -> Refusal:
        shown = number_text(answer) if isinstance(answer, float) else quoted(answer)
        return Refusal(f"{shown} is not an answer for {quoted(self.name)}.", advice)


def _as_float(number: numbers.Real | Decimal) -> float:
    try:
        return float(number)
    except (OverflowError, ValueError):
        return math.inf


def if_any(mask: Mask) -> Mask | None:
    """A mask as a `Column` holds it: None where it is all false."""
    return mask if mask.any() else None


def _refusing(values: Array, refused: Mask) -> Column:
    return Column(np.where(refused, np.nan, values), refused) if refused.any() else Column(values)


def _comma_hint(text: str) -> str:
    return " Write decimals with a point." if read_number(text.replace(",", ".")) is not None else ""


@dataclass(frozen=True, kw_only=True)
class Claim(Input):
    """A proposition: yes, no, or a number on the method's scale."""

    kind = "claim"
    scale: Scale

    def encode(self, answer: object, form: str = "") -> float:
        plain = self._plain(answer)
        if isinstance(plain, str):
            if (word := fold(plain)) in UNKNOWN:
                return math.nan
            text, plain = plain, TRUTH[word] if word in TRUTH else read_number(plain)
            if plain is None:
                raise self._refusal(text, self._advice(form) + _comma_hint(text))
        if plain is None:
            return math.nan
        if isinstance(plain, bool):
            return 1.0 if plain else self.scale.low
        if not form and (plain in (self.scale.low, 1) or (self.scale.graded and self.scale.low < plain < 1)):
            return plain
        encoded = self._encode_numbers(np.array([plain]), form)
        if encoded.refused is not None:
            unscaled = not form and 0 < plain < 1
            request = f"A probability needs a prior: add P({write_name(self.name)}) = … to the base."
            raise self._refusal(plain, request if unscaled else self._advice(form))
        return float(encoded.values[0])

    def _advice(self, form: str) -> str:
        scale = "−5 to 5" if form else f"{self.scale.low:g} to 1"
        return f"Give yes, no, unknown or a number from {scale}."

    def _encode_numbers(self, answers: NDArray[Any], form: str) -> Column:
        values = answers.astype(np.float64, copy=False)
        if answers.dtype == np.float32:
            # A single-precision 0.7 is 0.7, and reaches a threshold of 0.7.
            typed = values.round(7)
            values = np.where(typed.astype(np.float32) == answers, typed, values)
        low, centre, graded = self.scale
        if form:
            assert centre is not None
            return _refusing(np.interp(values, (-5, 0, 5), (low, centre, 1)), np.abs(values) > 5)
        if not graded:
            return _refusing(values, np.abs(values * (1 - values)) > 0)
        if np.fmin.reduce(values, initial=1) >= low and np.fmax.reduce(values, initial=1) <= 1:
            return Column(values)
        return _refusing(values, (values < low) | (values > 1))


@dataclass(frozen=True, kw_only=True)
class Measurement(Input):
    """A number that the base tests. `cuts` are the numbers in those tests, in order."""

    kind = "measurement"
    cuts: tuple[float, ...]
    #: Whether its tests are written with %, which settles what 76% means.
    in_percent: bool = False

    def encode(self, answer: object, form: str = "") -> float:
        plain = self._plain(answer)
        if isinstance(plain, str):
            if (word := fold(plain)) in UNKNOWN:
                return math.nan
            text, plain = plain, read_number(plain)
            if plain is None:
                raise self._refusal(text, f"Give a number, or unknown.{_comma_hint(text)}")
            if word.endswith("%") and self.in_percent:
                return plain
            if word.endswith("%"):
                two_ways = f"It could be {word[:-1].strip()} or {number_text(plain)}"
                raise self._refusal(text, f"{two_ways}: leave out the %, or write % in its tests too.")
        if isinstance(plain, bool) or (plain is not None and math.isinf(plain)):
            raise self._refusal(plain, "Give a finite number, or unknown.")
        if plain is not None and abs(plain) > self._largest:
            bare = number_text(plain)
            raise self._refusal(plain, f"Its tests are written with %: give {bare}% or {plain / 100:g}.")
        return math.nan if plain is None else plain

    @property
    def _largest(self) -> float:
        """Where the tests turn at 50%, whoever gives 30 does not mean 3000%."""
        return max(1.0, *(3 * abs(cut) for cut in self.cuts)) if self.in_percent else float_info.max

    def _encode_numbers(self, answers: NDArray[Any], form: str) -> Column:
        values = widened(answers, self.cuts)
        return _refusing(values, np.abs(values) > self._largest)


@dataclass(frozen=True, kw_only=True)
class Choice(Input):
    """A variable with named values. `closed` refuses any other; `open` takes it as unknown; else its tests fail."""

    kind = "choice"
    vocabulary: Vocabulary
    closed: bool
    open: bool

    @property
    def values(self) -> tuple[Value, ...]:
        return self.vocabulary.values

    def encode(self, answer: object, form: str = "") -> float:
        plain = self._plain(answer)
        if plain is None:
            return math.nan
        found = self.vocabulary.candidates(plain)
        if len(found) == 1:
            return self.vocabulary.codes[found[0]]
        if found:
            raise self._refusal(plain, f"It could be any of {listing(map(quoted, found))}.")
        if self.open or (isinstance(plain, str) and fold(plain) in UNKNOWN):
            return math.nan
        if self.closed or not self.vocabulary.could_be_other(plain):
            known = [value_text(value) for value in self.values]
            listed = "Its values are" if self.closed else "Give a word, or list its VALUES. The rules test it for"
            raise self._refusal(plain, f"{listed} {listing(known)}.{did_you_mean(str(plain), known)}")
        return OTHER

    def is_unlisted(self, answer: object) -> bool:
        plain = self._plain(answer)
        if plain is None or self.vocabulary.candidates(plain) or (isinstance(plain, str) and fold(plain) in UNKNOWN):
            return False
        # Without VALUES, other words are ordinary, and only a likely slip is worth a mention.
        return self.open or nearest(str(plain), map(value_text, self.values), likeness=0.8) is not None

    def _encode_numbers(self, answers: NDArray[Any], form: str) -> Column:
        distinct, codes = np.unique(answers, return_inverse=True)
        return self.encode_distinct(list(distinct), codes)


def widened(answers: NDArray[Any], cuts: tuple[float, ...]) -> Array:
    """Numbers in double precision. A single-precision 0.1 becomes the 0.1 of a test, not a hair more."""
    values = answers.astype(np.float64, copy=False)
    if answers.dtype.kind == "f" and answers.dtype.itemsize < 8:
        with np.errstate(over="ignore"):
            for cut, narrow in zip(cuts, np.array(cuts).astype(answers.dtype), strict=True):
                if float(narrow) != cut == float(str(narrow)):
                    values[answers == narrow] = cut
    return values
