"""Sets that do not overlap, and the frame: Dempster's rule in closed form, over all sources at once.

With odds rₛ(A) = mₛ(A)/mₛ(Θ), the result is in proportion to ∏(1 + rₛ(A)) − 1 for A, and to 1 for Θ.
This covers singletons with the frame, and simple supports on single elements.
"""

from collections.abc import Callable, Sequence
from functools import partial, reduce

import numpy as np

from plausibly.belief.focal import EPSILON, Focal, Masks, Runs, blocks, masks, sizes, whole
from plausibly.belief.paths.small import Items
from plausibly.belief.wide import Floats, Wide, assemble


def multiply(size: int, sources: Sequence[Focal]) -> tuple[Focal, Floats] | None:
    """Masses in proportion to the result, and the conflict; or None if the sets are not of this kind."""
    counts = [len(source.sets) for source in sources]
    if max(counts) > size + 1:
        return None
    every = np.concatenate([source.sets for source in sources])
    return _multiply(size, every, counts, sources[0].cases, partial(_logs, sources))


def multiply_items(size: int, sources: Sequence[Items]) -> tuple[Focal, Floats] | None:
    """`multiply` for one case, without making arrays for each source."""
    every = masks([subset for source in sources for subset in source], size)
    logs = np.log([mass for source in sources for mass in source.values()])[:, None]
    return _multiply(size, every, list(map(len, sources)), 1, lambda _: logs)


def _multiply(
    size: int, every: Masks, counts: list[int], cases: int, logs_of: Callable[[slice], Floats]
) -> tuple[Focal, Floats] | None:
    """`every` is the sets of all sources, end to end, and `logs_of` gives their log masses in some cases."""
    frame = whole(size)
    is_frame = every == frame
    if is_frame.all():
        return None
    runs = Runs.of(every[~is_frame])
    if runs.sets[0] == 0 or not _are_disjoint(runs.sets):
        return None
    owner = np.repeat(np.arange(len(counts)), counts)
    conflict = np.empty(cases)

    def block(columns: slice) -> Wide:
        logs = logs_of(columns)
        log_frames = np.full((len(counts), logs.shape[1]), -np.inf)
        log_frames[owner[is_frame]] = logs[is_frame]
        # A source with nothing on the frame has no odds: it multiplies by mₛ(A), and vetoes what it omits.
        dogmatic = np.isneginf(log_frames)
        log_frames[dogmatic] = 0
        log_odds = logs[~is_frame] - log_frames[owner[~is_frame]]
        from_dogmatic = dogmatic[owner[~is_frame]]
        growth = runs.add(np.where(from_dogmatic, log_odds, np.logaddexp(0, log_odds)))
        vetoes = dogmatic.sum(axis=0)
        growth[runs.add(from_dogmatic.astype(np.intp)) < vetoes] = -np.inf
        # Odds too small for log1p to tell from zero simply add up.
        faint = np.where(growth < 1e-290, np.logaddexp.reduceat(log_odds[runs.order], runs.starts), np.nan)
        less_one = np.where(np.isnan(faint), growth + np.log(-np.expm1(-growth)), faint)
        result = np.vstack([np.where(vetoes, growth, less_one), np.where(vetoes, -np.inf, 0)])
        top = np.nan_to_num(result.max(axis=0), neginf=0)
        weights = Wide.exp(result - top)
        log_scale = log_frames.sum(axis=0)
        lost = -np.expm1(weights.total().log() + top + log_scale)
        conflict[columns] = np.where(lost > 4 * EPSILON * (len(every) - log_scale), lost, 0)
        return weights

    sets = np.append(runs.sets, masks([frame], size))
    parts = (((slice(None), columns), block(columns)) for columns in blocks(cases, 2**18 // len(every)))
    with np.errstate(all="ignore"):
        return Focal.of(sets, assemble((len(sets), cases), parts)), conflict


def conjunctive(size: int, sources: Sequence[Focal]) -> Focal | None:
    """The product with its conflict on the empty set; or None if the sets are not of this kind.

    It goes a source at a time, since the closed form would lose a small conflict by subtracting from 1.
    """
    if max(len(source.sets) for source in sources) > size + 2:
        return None
    sets = Runs.of(np.concatenate([masks([0, whole(size)], size), *(source.sets for source in sources)])).sets
    if not _are_disjoint(sets[:-1]):
        return None

    def block(columns: slice) -> Wide:
        def padded(source: Focal) -> Wide:
            part = source.exact[:, columns]
            shape = len(sets), source.masses[:, columns].shape[1]
            return Wide.of(assemble(shape, [(np.searchsorted(sets, source.sets), part)]))

        return reduce(_step, map(padded, sources))

    cases = sources[0].cases
    parts = (((slice(None), columns), block(columns)) for columns in blocks(cases, 2**15 // len(sets)))
    return Focal.of(sets, assemble((len(sets), cases), parts))


def _step(first: Wide, second: Wide) -> Wide:
    """Both have the empty set in their first row and the frame in their last."""
    left, right = first.floats(), second.floats()
    with np.errstate(under="ignore"):
        clash = left[2:-1] * right[1:-2].cumsum(axis=0) + right[2:-1] * left[1:-2].cumsum(axis=0)
        empty = left[0] + right[0] * left[1:].sum(axis=0) + clash.sum(axis=0)
    inner = first[1:-1] * (second[1:-1] + second[-1]) + first[-1] * second[1:-1]
    return Wide.of(assemble(left.shape, [(0, empty), (slice(1, -1), inner), (-1, first[-1] * second[-1])]))


def _are_disjoint(sets: Masks) -> bool:
    return bool(sizes(sets).sum() == int(np.bitwise_or.reduce(sets)).bit_count())


def _logs(sources: Sequence[Focal], columns: slice) -> Floats:
    if any(source.wide for source in sources):
        return np.concatenate([Wide.of(source.exact[:, columns]).log() for source in sources])
    return np.asarray(np.log(np.concatenate([source.masses[:, columns] for source in sources])))
