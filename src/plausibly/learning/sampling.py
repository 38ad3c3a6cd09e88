"""Seeded folds and samples in which every class is represented."""

import numpy as np

from plausibly.arrays import Array, Index


def _by_class(labels: Index) -> Index:
    """The cases class after class, and shuffled within each."""
    shuffled = np.random.default_rng(0).permutation(len(labels))
    return shuffled[np.argsort(labels[shuffled], kind="stable")]


def folds_of(labels: Index, folds: int) -> Index:
    """Each case's fold."""
    fold = np.empty(len(labels), np.intp)
    fold[_by_class(labels)] = np.arange(len(labels)) % folds
    return fold


def sample(labels: Index, most: int) -> tuple[Index, Array]:
    """About `most` cases, in order, and how many each stands for. Rare classes are kept whole."""
    if len(labels) <= most:
        return np.arange(len(labels)), np.ones(len(labels))
    sizes = np.bincount(labels)
    ascending = np.sort(sizes)
    quota = max(1, ((most - ascending.cumsum() + ascending) // np.arange(len(sizes), 0, -1)).max())
    order = _by_class(labels)
    rank = np.arange(len(labels)) - (sizes.cumsum() - sizes)[labels[order]]
    chosen = np.sort(order[rank < quota])
    return chosen, np.maximum(sizes / quota, 1)[labels[chosen]]


def at_random(cases: int, most: int) -> Index:
    """At most `most` of the cases, in order, each as likely as any other."""
    return np.arange(cases) if cases <= most else np.sort(np.random.default_rng(0).choice(cases, most, replace=False))
