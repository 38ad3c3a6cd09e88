"""Deciding what each column of a table is: categories, a measurement, or no evidence at all."""

import re
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from plausibly.arrays import Array, Index
from plausibly.errors import PlausiblyError
from plausibly.language.vocabulary import UNKNOWN, truth
from plausibly.learning.cases import Cases
from plausibly.learning.columns import Categories, Column, Ranges
from plausibly.learning.counting import count
from plausibly.learning.cuts import range_codes, round_cuts, telling_cuts, without_empty_ranges
from plausibly.learning.sampling import sample
from plausibly.learning.words import as_value, read_words
from plausibly.model import value_text
from plausibly.spelling import fold, quoted
from plausibly.tables.columns import read_numbers
from plausibly.tables.numbers import TwoWayNumber, is_percentage

MAX_CATEGORIES = 1000
#: The ranges that a measurement is first cut into. Fitting then joins most of them.
_FINE_RANGES = 48
_CUT_CASES = 20_000
#: With fewer cases, an identifier or a recoded target cannot be told from chance.
_FEW_CASES = 16
_NAMES_AN_ID = re.compile(r"(?i:^id$|[\W_]id$|^id[\W_]|uuid|^index$|^unnamed: )|[a-z]I[Dd]$|编号|序号|学号|工号")
_WITH_A_UNIT = re.compile(r"[-+]?[$€£¥￥]\s*-?[\d.,]+|[-+]?[\d.,]+\s*[^\d.,:-]{1,8}")
_IDENTIFIER, _UNITS = "identifier", "numbers with a unit"


@dataclass
class Coded:
    """The columns that may be evidence, and why each of the others is not."""

    columns: list[Column] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    cautions: list[str] = field(default_factory=list)


def code_columns(cases: Cases, ignore: set[str], keep: set[str], categorical: set[str]) -> Coded:
    coded = Coded()
    sampled = sample(cases.labels, _CUT_CASES)[0]
    for name, cells in cases.columns.items():
        if name in ignore:
            coded.left_out[name] = "ignored"
            continue
        stated = name in categorical or cells.dtype in (pl.Categorical, pl.Enum)
        numbers = None if stated else _measurements(cases, name)
        if numbers is None:
            found: Column | str = _categories(name, cells, name in keep, coded.notes)
        else:
            found = _numeric(name, *numbers, cases.labels, sampled)
            if name not in keep and _is_identifier(found, numbers[0], coded.cautions):
                found = _IDENTIFIER
        if found is _UNITS:
            coded.cautions.append(f"{quoted(name)} was left out. To use it, write its numbers without their unit.")
        if isinstance(found, str):
            coded.left_out[name] = found
        elif found.codes.min() == found.codes.max():
            coded.left_out[name] = "empty" if found.codes[0] < 0 else "constant"
        else:
            coded.columns.append(found)
    return coded


def _measurements(cases: Cases, name: str) -> tuple[Array, bool] | None:
    """A column's numbers, and whether they are percentages. None if it holds words."""
    read = read_numbers(cases.columns[name], cases.style)
    values = read.values.copy()
    words = [word.number is None and fold(word.text) not in UNKNOWN for word in read.words]
    unread = [is_word or isinstance(word.number, TwoWayNumber) for word, is_word in zip(read.words, words, strict=True)]
    numbers = [word.number if isinstance(word.number, float) else np.nan for word in read.words]
    values[read.positions] = np.array(numbers)[read.codes]
    known = values[~np.isnan(values)]
    if any(words):
        strays = np.count_nonzero(np.array(words)[read.codes])
        # The grades 1, 2, 3 and "4+" are categories; "<0.01" among many measurements is not.
        if strays > len(known) or len(np.unique(known)) <= 12 or _NAMES_AN_ID.search(name):
            return None
    if any(unread):
        first = int(np.array(unread)[read.codes].argmax())
        word = read.words[read.codes[first]]
        problem = word.number or (
            f"{quoted(word.text)} is not a number, as most of this column is. Correct it or empty the cell; "
            "or name the column with --categorical or --ignore."
        )
        raise PlausiblyError(f"{cases.where(read.positions[first], name)}: {problem}")
    if np.isinf(known).any():
        where = cases.where(int(np.isinf(values).argmax()), name)
        raise PlausiblyError(f"{where}: the number is infinite. Give a finite number, or empty the cell.")
    return (values, any(is_percentage(word.text) for word in read.words)) if len(known) else None


def _is_identifier(column: Column, values: Array, cautions: list[str]) -> bool:
    """In a table that is sorted by class, an identifier seems to predict it. So a doubtful case gets a caution."""
    identifies = _numbers_the_rows(column.name, values)
    if isinstance(column, Ranges) and column.telling and not _NAMES_AN_ID.search(column.name):
        if identifies:
            cautions.append(
                f"{quoted(column.name)} looks like an identifier and was left out, yet it is strongly linked to the "
                "classes. If it is a measurement, name it with --keep."
            )
        elif len(values) >= _FEW_CASES and (values[1:] > values[:-1]).all() and (values == np.round(values)).all():
            cautions.append(
                f"{quoted(column.name)} rises with every row. If it only numbers the cases, leave it out with --ignore."
            )
    return identifies


def _numbers_the_rows(name: str, values: Array) -> bool:
    known = values[~np.isnan(values)]
    if len(known) < 3 or (known != np.round(known)).any():
        return False
    distinct = len(np.unique(known))
    if _NAMES_AN_ID.search(name):
        return distinct > len(known) / 2
    if distinct < max(len(known), _FEW_CASES):
        return False
    # Measurements that lie this close together would sometimes be equal, and they do not rise in even steps.
    return bool(known.max() / 2 - known.min() / 2 < 0.75 * distinct or np.ptp(np.diff(known / 4)) == 0)


def _numeric(name: str, values: Array, in_percent: bool, labels: Index, sampled: Index) -> Column:
    known = values[~np.isnan(values)]
    if known.min() == known.max() or (not in_percent and ((known == 0) | (known == 1)).all()):
        listed = np.unique(known)
        return Categories(name, range_codes(values, listed[1:].tolist()), tuple(listed.tolist()))
    # A column that is mostly empty, or mostly one value, may show none of its variety in a sample.
    rows = sampled if len(np.unique(values[sampled])) > 2 else slice(None)
    some = values[rows]
    telling = telling_cuts(some, labels[rows])
    fine = round_cuts(some, _FINE_RANGES, by_width=0.5)
    cuts = without_empty_ranges([*telling, *fine], np.unique(some[~np.isnan(some)]))
    codes = range_codes(values, cuts)
    places = codes[codes >= 0]
    centres = np.bincount(places, known / np.abs(known).max()) / np.bincount(places)
    return Ranges(name, codes, cuts, centres, telling, in_percent)


def _categories(name: str, cells: pl.Series, kept: bool, notes: list[str]) -> Categories | str:
    words, codes = read_words(cells)
    uses = np.bincount(codes + 1, minlength=len(words) + 1)[1:]
    few = len(codes) < _FEW_CASES and not _NAMES_AN_ID.search(name)
    if not kept and len(words) > 3 and (len(words) == len(codes) if few else len(words) > max(8, uses.sum() / 2)):
        measured = not _NAMES_AN_ID.search(name) and all(map(_WITH_A_UNIT.fullmatch, words))
        return _UNITS if measured else _IDENTIFIER
    if len(words) > MAX_CATEGORIES:
        common = np.sort(np.argsort(-uses, kind="stable")[:MAX_CATEGORIES])
        notes.append(f"Of the {len(words):,} categories of {quoted(name)}, the {MAX_CATEGORIES:,} commonest were used.")
        places = np.full(len(words) + 1, -1)
        places[common] = np.arange(MAX_CATEGORIES)
        words, codes = [words[place] for place in common], places[codes]
    return Categories(name, codes.astype(np.int16), tuple(map(as_value, words)))


def copy_of_target(column: Column, cases: Cases) -> tuple[bool, bool]:
    """Whether a column's values pair off with the classes, and whether they are the very same words."""
    table = count(column.codes, cases.labels, column.levels, len(cases.classes))[:-1] > 0
    table = table[:, np.bincount(cases.labels, minlength=len(cases.classes)) > 0]
    if (table.sum(axis=0) != 1).any() or (table.sum(axis=1) != 1).any():
        return False, False
    words = map(value_text, column.values) if isinstance(column, Categories) else [""] * column.levels
    labels = (cases.classes[label] for label in np.unique(cases.labels)[table.argmax(axis=1)])
    same = all(fold(a) == fold(b) or truth(a) is truth(b) is not None for a, b in zip(words, labels, strict=True))
    known = int((column.codes >= 0).sum())
    return known >= _FEW_CASES or (same and known > len(cases) / 2), same
