"""The definitions, in exact fractions and with no thought for speed. A mass is a {bit mask: Fraction}."""

from collections import defaultdict
from fractions import Fraction
from functools import reduce
from itertools import product
from math import prod
from operator import and_, or_

import pytest
from hypothesis import strategies as st


def tuples(sources):
    """Every choice of one focal set from each source, as (sets, their masses)."""
    for choice in product(*(source.items() for source in sources)):
        yield tuple(zip(*choice, strict=True))


def gather(pairs):
    total = defaultdict(Fraction)
    for subset, mass in pairs:
        total[subset] += mass
    return {subset: mass for subset, mass in total.items() if mass}


def fold(sources, join):
    return reduce(lambda *two: gather((join(*sets), prod(masses)) for sets, masses in tuples(two)), sources)


def conjunctive(sources):
    return fold(sources, and_)


def disjunctive(sources):
    return fold(sources, or_)


def dempster(sources):
    """Empty when the conflict is total."""
    kept = {subset: mass for subset, mass in conjunctive(sources).items() if subset}
    total = sum(kept.values())
    return {subset: mass / total for subset, mass in kept.items()}


def assert_same(found, expected, rel=1e-9):
    """Every mass agrees to `rel` of its own size, however small, so a zero must be exactly zero."""
    for subset in found.keys() | expected.keys():
        assert found.get(subset, 0) == pytest.approx(float(expected.get(subset, 0)), rel=rel, abs=1e-307), (
            subset
        )


WEIGHTS = st.one_of(
    st.integers(1, 9).map(Fraction),
    st.sampled_from([5, 10, 17, 30, 160, 250]).map(lambda digits: Fraction(1, 10**digits)),
)


def masses_on(sets, weights=WEIGHTS, most=5):
    """Masses, ordinary and tiny, on a few of the sets that the strategy `sets` gives."""
    drawn = st.dictionaries(sets, weights, min_size=1, max_size=most)
    return drawn.map(lambda raw: {subset: weight / sum(raw.values()) for subset, weight in raw.items()})
