"""How well a learned base does: on the cases that it has seen, and on held-out ones."""

import math

import numpy as np
import polars as pl

from plausibly.errors import PlausiblyError
from plausibly.learning.cases import Cases
from plausibly.learning.joint import Report
from plausibly.learning.learner import Learned, Recipe, learn_from
from plausibly.learning.sampling import at_random, folds_of
from plausibly.learning.trial import Quality, matched_trial

_MOST_CASES = 50_000


def measured(learned: Learned, cases: Cases) -> Quality:
    """On the cases, or on a sample of very many."""
    cases = cases.take(at_random(len(cases), _MOST_CASES))
    trial = matched_trial(learned.plan, cases, learned.match(cases.classes))
    return trial.quality(trial.values())


def repeats(learned: Learned, cases: Cases) -> list[str]:
    """A caution if many rows repeat others, more than their variety explains. A held-out copy is not new."""
    frame = pl.DataFrame([cases.columns[name].alias(str(i)) for i, name in enumerate(learned.inputs)])
    frame = frame.with_columns(label=cases.labels)
    repeated = len(frame) - frame.n_unique()
    alike = math.prod(((cells.unique_counts() / len(cells)) ** 2).sum() for cells in frame)
    if repeated < len(frame) / 10 or alike * len(frame) > 0.01:
        return []
    return [
        f"{repeated:,} of the {len(frame):,} rows repeat another row. If they are copies of one case, the held-out "
        "figures are too good: remove them."
    ]


def cross_validated(cases: Cases, recipe: Recipe, folds: int, report: Report) -> Quality:
    """The mean over the folds, each measured by a base that was learned wholly without it."""
    if len(cases) < 2 * folds or np.count_nonzero(np.bincount(cases.labels) > 1) < 2:
        raise PlausiblyError(f"{cases.source} has too few cases for {folds} folds.")
    fold, results = folds_of(cases.labels, folds), []
    for turn in range(folds):
        report(turn / folds, f"fold {turn + 1} of {folds}")
        learned = learn_from(cases.take(np.flatnonzero(fold != turn)), recipe)
        results.append(measured(learned, cases.take(np.flatnonzero(fold == turn))))

    def mean(measure: str) -> float | None:
        pairs = [(value, result.cases) for result in results if (value := getattr(result, measure)) is not None]
        return sum(value * size for value, size in pairs) / sum(size for _, size in pairs) if pairs else None

    total = sum(result.cases for result in results)
    return Quality(total, mean("accuracy") or 0.0, mean("auc"), mean("brier"), mean("log_loss"))
