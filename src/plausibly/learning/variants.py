"""Running many variants of one base, each with a few numbers changed."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

import numpy as np

from plausibly.arrays import Array, Index
from plausibly.learning.trial import Trial
from plausibly.model import Span

#: Compiling a base costs about as much as running this many cases with numbers of their own.
_SHARED_CASES = 2000


class Variant(NamedTuple):
    numbers: Mapping[Span, float]
    #: The cases to run it on.
    rows: Index


def values_of(trial: Trial, common: Mapping[Span, float], variants: Iterable[Variant]) -> Iterator[Array]:
    """`Trial.values` for each variant. `common` has every number that any of them changes."""
    batch: list[Variant] = []
    for variant in variants:
        if batch and sum(len(rows) for _, rows in batch) + len(variant.rows) > _SHARED_CASES:
            yield from _together(trial, common, batch)
            batch = []
        batch.append(variant)
    if batch:
        yield from _together(trial, common, batch)


def _together(trial: Trial, common: Mapping[Span, float], batch: list[Variant]) -> list[Array]:
    if len(batch) == 1:
        numbers, rows = batch[0]
        cases = trial if len(rows) == len(trial) else trial.take(rows)
        return [cases.values(trial.plan.changed({**common, **numbers}))]
    sizes = [len(rows) for _, rows in batch]
    spans = {span for variant in batch for span in variant.numbers}
    by_case = {span: np.repeat([numbers.get(span, common[span]) for numbers, _ in batch], sizes) for span in spans}
    answers = trial.answers.take(np.concatenate([rows for _, rows in batch]), 1)
    values = trial.plan.changed({**common, **by_case}).evaluate(answers).values
    return np.split(values[[trial.plan.rows[name] for name in trial.match.conclusions]], np.cumsum(sizes)[:-1], 1)
