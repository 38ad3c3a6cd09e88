"""Sets that do not overlap, and the frame: Dempster's rule in closed form, over all sources at once.

With odds rₛ(A) = mₛ(A)/mₛ(Θ), the result is in proportion to ∏(1 + rₛ(A)) − 1 for A, and to 1 for Θ.
This covers singletons with the frame, and simple supports on single elements.
"""

from collections.abc import Callable, Sequence
from functools import partial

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
    if runs.sets[0] == 0 or sizes(runs.sets).sum() != int(np.bitwise_or.reduce(runs.sets)).bit_count():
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


def _logs(sources: Sequence[Focal], columns: slice) -> Floats:
    if any(source.wide for source in sources):
        return np.concatenate([Wide.of(source.exact[:, columns]).log() for source in sources])
    return np.asarray(np.log(np.concatenate([source.masses[:, columns] for source in sources])))
