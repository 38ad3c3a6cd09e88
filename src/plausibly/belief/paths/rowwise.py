"""Few sets and many cases: a cached recipe of whole-row sums and products, run on cache-sized blocks.

Products with a common factor are gathered first. For singletons and the frame, that turns the table of
all pairs into m(a) = m₁(a)·(m₂(a) + m₂(Θ)) + m₁(Θ)·m₂(a). Nothing is ever subtracted.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from plausibly.belief.focal import blocks, whole
from plausibly.belief.wide import Floats, Wide, assemble

Sets = tuple[int, ...]

_BLOCK = 25_000


class _Step(NamedTuple):
    """How to bring in one source."""

    sets: Sets
    sums: list[tuple[int, int]]
    """Two of the source's rows whose sum becomes a further row."""
    terms: list[list[tuple[int, int]]]
    """For each resulting set, the (row so far, source row) products that add up to its mass."""


class Recipe(NamedTuple):
    sets: Sets
    steps: list[_Step]


@lru_cache(maxsize=2048)
def recipe(size: int, sources: tuple[Sets, ...], keep_empty: bool, most_pairs: int) -> Recipe | None:
    """The recipe for sources with these sets, unless a step meets more than `most_pairs` pairs."""
    sets: Sets = (whole(size),)
    steps: list[_Step] = []
    known: dict[tuple[Sets, Sets], _Step] = {}
    for source in sources:
        if (sets, source) not in known:
            if len(sets) * len(source) > most_pairs:
                return None
            known[sets, source] = _step(sets, source, keep_empty)
        steps.append(known[sets, source])
        sets = steps[-1].sets
    return Recipe(sets, steps)


def _step(before: Sets, source: Sets, keep_empty: bool) -> _Step:
    sums: list[tuple[int, int]] = []
    made: dict[Sets, int] = {(row,): row for row in range(len(source))}

    def summed(rows: Sets) -> int:
        if rows not in made:
            # Splitting at a round number lets similar sums share their halves.
            low_bits = (rows[0] ^ rows[-1]).bit_length() - 1
            middle = bisect_left(rows, rows[-1] >> low_bits << low_bits)
            sums.append((summed(rows[:middle]), summed(rows[middle:])))
            made[rows] = len(made)
        return made[rows]

    terms: dict[int, list[tuple[int, int]]] = {}
    for left, first in enumerate(before):
        meeting: dict[int, list[int]] = {}
        for right, second in enumerate(source):
            if first & second or keep_empty:
                meeting.setdefault(first & second, []).append(right)
        for subset, rows in meeting.items():
            terms.setdefault(subset, []).append((left, summed(tuple(rows))))
    sets = tuple(sorted(terms))
    return _Step(sets, sums, [terms[subset] for subset in sets])


def multiply(plan: Recipe, sources: Sequence[Floats | Wide], cases: int) -> Floats | Wide:
    """The unnormalised masses of `plan.sets`."""

    def parts() -> Iterator[tuple[Any, Floats | Wide]]:
        # NumPy's scalars are ten times quicker than its arrays of one.
        for block in [0] if cases == 1 else blocks(cases, _BLOCK):
            for row, values in enumerate(_block(plan, [source[:, block] for source in sources])):
                yield (row, block), values

    return assemble((len(plan.sets), cases), parts())


def _block(plan: Recipe, sources: list[Any]) -> list[Any]:
    if Wide not in map(type, sources):
        try:
            with np.errstate(under="raise"):
                return _follow(plan, sources)
        except FloatingPointError:
            pass
    return _follow(plan, [Wide.of(source) for source in sources])


def _follow(plan: Recipe, sources: list[Any]) -> list[Any]:
    so_far = None
    for step, source in zip(plan.steps, sources, strict=True):
        rows = list(source)
        for first, second in step.sums:
            rows.append(rows[first] + rows[second])
        if so_far is None:
            so_far = [rows[terms[0][1]] for terms in step.terms]
            continue
        result = []
        for terms in step.terms:
            total = None
            for left, right in terms:
                if total is None:
                    total = so_far[left] * rows[right]
                else:
                    total += so_far[left] * rows[right]
            result.append(total)
        so_far = result
    return so_far or []
