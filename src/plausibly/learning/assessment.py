"""How good a base is on labelled cases."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from plausibly.arrays import Array, Index
from plausibly.base import Base
from plausibly.files import StrPath, write_text
from plausibly.learning import audit, measures
from plausibly.learning.cases import read_cases
from plausibly.learning.trial import Quality, Trial, as_base, trial_of
from plausibly.spelling import quoted

_WORST = 10
_CURVE_POINTS = 400


class Mistake(NamedTuple):
    """A case that the base got wrong. `value` is that of `conclusion`: the only one, or the one that led."""

    row: int
    actual: str
    predicted: str
    conclusion: str
    value: float


@dataclass(frozen=True)
class Assessment:
    """What `evaluate` found. A measure that means nothing for the method or the cases is None."""

    method: str
    cases: int
    accuracy: float
    #: With more than two classes, the mean of each against the rest.
    auc: float | None
    #: With two classes it is that of the positive one, and with more it is summed over them.
    brier: float | None
    log_loss: float | None
    #: The accuracy of always naming the commonest class.
    baseline: float
    classes: list[str]
    positive: str | None
    conclusions: list[str]
    #: A row for each actual class, and a column for each predicted one.
    confusion: list[list[int]]
    #: Of the positive class, or with more than two, of the class that leads.
    calibration: list[measures.Band] | None
    never_fired: list[audit.Part]
    harmful: list[audit.Part]
    worst: list[Mistake]
    #: Cases in which the leaders tie, and cases that have no answer and are left out of every measure.
    ties: int
    contradictions: int
    notes: list[str]
    #: For each class that has one, the false and the true positive rates.
    curves: dict[str, tuple[Array, Array]] = field(repr=False, compare=False)

    @property
    def quality(self) -> Quality:
        return Quality(self.cases, self.accuracy, self.auc, self.brier, self.log_loss)

    def to_json(self) -> dict[str, Any]:
        """What `plausibly evaluate --json` prints."""
        fields = {name: value for name, value in vars(self).items() if name != "curves"}
        lists = {name: fields[name] for name in ("calibration", "never_fired", "harmful", "worst")}
        return fields | {name: found and [item._asdict() for item in found] for name, found in lists.items()}

    def __str__(self) -> str:
        from plausibly.document import render
        from plausibly.learning.reports import assessment_document

        return render(assessment_document(self))

    def save_report(self, path: StrPath, title: str = "Evaluation") -> None:
        """Write one HTML page, with its charts inside it."""
        from plausibly.document import render
        from plausibly.learning.figures import figures_of
        from plausibly.learning.reports import assessment_document

        write_text(path, render(assessment_document(self, title, figures_of(self)), "html"))


def evaluate(
    base: Base | StrPath,
    data: Any,
    target: str,
    *,
    positive: object = None,
    conclusion: str | None = None,
    unknown: Iterable[str] = (),
) -> Assessment:
    """Measure a base against the column `target` of a table file, a frame or a dict of columns.

    The labels are the names of conclusions, or else one conclusion stands for the `positive` label.
    `conclusion` says which, where that is not plain. `unknown` names the inputs that have no column.
    """
    return assess(trial_of(as_base(base).plan, read_cases(data, target), positive, conclusion, unknown))


def assess(trial: Trial) -> Assessment:
    values, notes, match = trial.values(), list(trial.notes), trial.match
    quality = trial.quality(values)
    audited = audit.affordable(trial)
    never_fired, harmful = audit.never_fired(trial), audit.harmful(audited)
    if len(audited) < len(trial):
        notes.append(f"Rules that hurt were sought in a sample of {len(audited):,} cases; the rest is of all.")
    if contradictions := int((lost := np.isnan(values[0])).sum()):
        first = int(lost.argmax())
        notes.append(
            f"{contradictions:,} of the {len(trial):,} cases have no answer, and are left out of the measures. "
            f"Row {trial.numbers[first]}: {trial.plan.evaluate(trial.answers[:, [first]]).contradiction()}"
        )
        trial, values = trial.take(~lost), values[:, ~lost]
    chances, verdicts, size = trial.chances(values), trial.verdicts(values), len(match.classes)
    confusion = np.bincount(trial.labels * size + verdicts, minlength=size * size).reshape(size, size)
    if np.count_nonzero(confusion.sum(axis=1)) == 1:
        only = quoted(match.classes[trial.labels[0]])
        notes.append(f"There is only one class, {only}, so there is no AUC and the other measures say little.")
    leaders = chances if len(values) == 1 else values
    if ties := int(((leaders == leaders.max(axis=0)).sum(axis=0) > 1).sum()):
        notes.append(f"The leading classes tie in {ties:,} of the cases. Each went to the one that is listed first.")
    watched = np.full(len(trial), match.positive) if size == 2 else verdicts
    bands = measures.calibration(chances[watched, np.arange(len(trial))], trial.labels == watched)
    return Assessment(
        trial.plan.method.name,
        *quality,
        baseline=float(confusion.sum(axis=1).max() / len(trial)),
        classes=match.classes,
        positive=match.classes[match.positive] if size == 2 else None,
        conclusions=match.conclusions,
        confusion=confusion.tolist(),
        calibration=bands if trial.gives_probabilities else None,
        never_fired=never_fired,
        harmful=harmful,
        worst=_worst(trial, values, verdicts),
        ties=ties,
        contradictions=contradictions,
        notes=notes,
        curves=_curves(trial, chances),
    )


def _worst(trial: Trial, values: Array, verdicts: Index) -> list[Mistake]:
    wrong, match = np.flatnonzero(verdicts != trial.labels), trial.match
    mistakes = []
    # A class with no conclusion is always wrong, and would crowd out the mistakes of the rules.
    unforeseen = trial.labels[wrong] >= len(match.classes) - len(match.unforeseen)
    for case in wrong[np.lexsort((-trial.losses(values)[wrong], unforeseen))[:_WORST]]:
        leader = verdicts[case] if len(values) > 1 else 0
        actual, predicted = match.classes[trial.labels[case]], match.classes[verdicts[case]]
        row, value = int(trial.numbers[case]), float(values[leader, case])
        mistakes.append(Mistake(row, actual, predicted, match.conclusions[leader], value))
    return mistakes


def _curves(trial: Trial, chances: Array) -> dict[str, tuple[Array, Array]]:
    curves = {}
    for place in [trial.match.positive] if len(chances) == 2 else range(len(trial.match.conclusions)):
        if 0 < (truths := trial.labels == place).sum() < len(trial):
            x, y = measures.gain_curve(chances[place], ~truths, truths)
            drawn = np.unique(np.searchsorted(x + y, np.linspace(0, 2, _CURVE_POINTS)))
            curves[trial.match.classes[place]] = x[drawn], y[drawn]
    return curves
