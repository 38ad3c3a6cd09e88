"""How far each open question is expected to move the goals."""

import numpy as np

from plausibly.advise.survey import Survey
from plausibly.arrays import Array, Index, Mask
from plausibly.engine import Evaluation

_MOST_BACKGROUNDS = 64


def expected_effects(survey: Survey, evaluation: Evaluation, asked: Mask, open: Mask, goals: Index) -> Array:
    """By input: the expected distance between the goals with its answer and without it, summed over the goals.

    Half of it is measured on the case as it stands, and half on likely ways of answering the other `open` inputs,
    since one half of an AND shows its worth only beside the other.
    """
    numbers, chances = survey.options.numbers, survey.bounds.stages[0].chances(evaluation)
    chances = survey.options.chances() if chances is None else chances
    inputs, answers = np.nonzero(asked[:, None] & np.isfinite(numbers))
    rows = np.flatnonzero(asked)
    # Each background is tried with every answer to every question, and with each question unknown.
    changed, changes = np.concatenate([inputs, rows]), np.append(numbers[inputs, answers], np.full(len(rows), np.nan))
    count = min(_MOST_BACKGROUNDS, survey.allowance // len(changed))
    backgrounds, weights = _backgrounds(evaluation.answers, open, numbers, chances, max(1, count))

    total, without = np.zeros(len(inputs)), len(inputs) + rows.searchsorted(inputs)
    step = max(1, 4 * survey.plan.block_size // len(changed))
    for start in range(0, len(weights), step):
        cases = backgrounds[:, start : start + step, None].repeat(len(changed), axis=2)
        cases[changed, :, np.arange(len(changed))] = changes[:, None]
        values = survey.values(cases.reshape(len(cases), -1))[goals].reshape(len(goals), -1, len(changed))
        distances = np.abs(values[:, :, : len(inputs)] - values[:, :, without]).sum(axis=0)
        total += weights[start : start + step] @ np.nan_to_num(distances)
    return np.bincount(inputs, total * chances[inputs, answers], minlength=len(asked)).astype(np.float64)


def _backgrounds(case: Array, open: Mask, numbers: Array, chances: Array, count: int) -> tuple[Array, Array]:
    """The case itself, and then every way of completing it if there are few, or else `count` likely ways."""
    rows = np.flatnonzero(open)
    sizes = np.isfinite(numbers[rows]).sum(axis=1)
    if np.log(sizes).sum() <= np.log(count) + 1e-9:
        picks = np.indices(sizes.tolist()).reshape(len(rows), -1)
        weights = np.take_along_axis(chances[rows], picks, 1).prod(axis=0)
    else:
        # Stratified, so that each answer comes up as often as it should; and seeded, so that advice repeats.
        draws = np.random.default_rng(0).permuted(np.tile((np.arange(count) + 0.5) / count, (len(rows), 1)), axis=1)
        picks = (draws[:, :, None] > chances[rows].cumsum(axis=1)[:, None]).sum(axis=2)
        weights = np.full(count, 1 / count)
    completed = case.repeat(len(weights), axis=1)
    completed[rows] = np.take_along_axis(numbers[rows], picks, 1)
    return np.hstack([case, completed]), np.append(1.0, weights) / 2
