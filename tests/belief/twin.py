"""The definitions, in exact fractions and with no thought for speed. A mass is a {bit mask: Fraction}."""

from collections import defaultdict
from fractions import Fraction
from functools import reduce
from itertools import product
from math import isqrt, prod
from operator import and_, or_

import numpy as np
import pytest
from hypothesis import strategies as st

from plausibly.belief import Mass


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
        assert found.get(subset, 0) == pytest.approx(float(expected.get(subset, 0)), rel=rel, abs=1e-307), subset


WEIGHTS = st.one_of(
    st.integers(1, 9).map(Fraction),
    st.sampled_from([5, 10, 17, 30, 160, 250]).map(lambda digits: Fraction(1, 10**digits)),
)


def masses_on(sets, weights=WEIGHTS, most=5):
    """Masses, ordinary and tiny, on a few of the sets that the strategy `sets` gives."""
    drawn = st.dictionaries(sets, weights, min_size=1, max_size=most)
    return drawn.map(lambda raw: {subset: weight / sum(raw.values()) for subset, weight in raw.items()})


def as_mass(frame, source, shape=()):
    """The same masses as the library's type, repeated over a batch of `shape`."""
    given = {frame.subset(subset): float(mass) for subset, mass in source.items()}
    given.setdefault(frame.labels, 0.0)
    return Mass(frame, {key: np.full(shape, value) if shape else value for key, value in given.items()})


def last_case(mass):
    return {mass.frame.mask(subset): np.ravel(value)[-1] for subset, value in mass.focal().items()}


def yager(sources, frame):
    return gather((subset or frame, mass) for subset, mass in conjunctive(sources).items())


def dubois_prade(sources, _):
    return gather((reduce(and_, sets) or reduce(or_, sets), prod(masses)) for sets, masses in tuples(sources))


def pcr(sources, claim):
    def shares():
        for sets, masses in tuples(sources):
            if meet := reduce(and_, sets):
                yield meet, prod(masses)
                continue
            claims = {s: claim(m for t, m in zip(sets, masses, strict=True) if t == s) for s in sets}
            yield from ((s, prod(masses) * part / sum(claims.values())) for s, part in claims.items())

    return gather(shares())


def average(sources, weights=None):
    weights = weights or [Fraction(1, len(sources))] * len(sources)
    return gather((s, w * m) for source, w in zip(sources, weights, strict=True) for s, m in source.items())


def root(fraction):
    return Fraction(isqrt(int(fraction * 10**1400)), 10**700)


def distance(first, second):
    gap = {s: first.get(s, 0) - second.get(s, 0) for s in first.keys() | second.keys()}
    jaccard = lambda a, b: Fraction((a & b).bit_count(), (a | b).bit_count()) if a | b else 1  # noqa: E731
    return root(Fraction(sum(gap[a] * gap[b] * jaccard(a, b) for a in gap for b in gap)) / 2)


def distance_weighted(sources, _):
    support = [sum(1 - distance(a, b) for b in sources) - 1 for a in sources]
    weights = [s / sum(support) for s in support] if any(support) else None
    return dempster([average(sources, weights)] * len(sources))


def evidential_reasoning(sources, frame):
    withheld = 1 - Fraction(1, len(sources))
    kept = [gather([*((s, m * (1 - withheld)) for s, m in x.items()), (frame, withheld)]) for x in sources]
    product = gather([*conjunctive(kept).items(), (frame, -(withheld ** len(sources)))])
    return dempster([product])


def commonality(source, subset):
    return sum(mass for other, mass in source.items() if other & subset == subset)


def weights(source, frame):
    return {
        a: prod(commonality(source, b) ** -((-1) ** (a ^ b).bit_count()) for b in range(frame + 1) if b & a == a)
        for a in range(frame)
    }


def cautious(sources, frame):
    every = [weights(source, frame) for source in sources]
    least = {a: min(w[a] for w in every) for a in range(frame)}
    return conjunctive([{a: 1 - w, frame: w} for a, w in least.items()])


def complement(source, frame):
    return {frame ^ subset: mass for subset, mass in source.items()}


RULES = {
    "dempster": lambda sources, _: dempster(sources),
    "conjunctive": lambda sources, _: conjunctive(sources),
    "disjunctive": lambda sources, _: disjunctive(sources),
    "yager": yager,
    "dubois_prade": dubois_prade,
    "pcr5": lambda sources, _: pcr(sources, prod),
    "pcr6": lambda sources, _: pcr(sources, sum),
    "average": lambda sources, _: average(sources),
    "murphy": lambda sources, _: dempster([average(sources)] * len(sources)),
    "distance_weighted": distance_weighted,
    "evidential_reasoning": evidential_reasoning,
}
