"""How well a learned base does: on the cases that it has seen, and on held-out ones."""

import numpy as np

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
