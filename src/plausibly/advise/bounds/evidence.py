"""Bounds for Dempster–Shafer rules.

Whatever the other rules say, mass on a set that lies inside A, or holds all of A, raises the pignistic probability
of A, and mass on such a set for the rest of the frame lowers it. So each extreme is a single combination.
"""

from typing import Any, NamedTuple

import numpy as np

from plausibly.advise.bounds.interface import StageBounds, Swings, halves, reading, spread, swapped
from plausibly.advise.options import Options
from plausibly.arrays import Array, Mask
from plausibly.belief import kernel
from plausibly.methods.evidence import DempsterShafer, Frame, MassStage, Source
from plausibly.methods.interface import ROUNDING, TINY, View, Work
from plausibly.model import Atom, Membership


class Limits(NamedTuple):
    """For one frame: the probability of each of its targets, and of the rest; and whether any mass is committed."""

    inside: dict[int, Array]
    outside: dict[int, Array]
    committed: Mask


def _favours(support: int, target: int) -> bool:
    return support & target in (support, target)


class FrameBounds:
    """`targets` are the sets whose probability is wanted, each with columns of its own in one combination."""

    def __init__(self, frame: Frame, sources: list[Source], wanted: list[int]) -> None:
        self._frame, self._sources = frame, sources
        sets = {support for source in sources for support in source.sets}
        clear = [t for t in wanted if all(_favours(s, t) or _favours(s, frame.whole ^ t) for s in sets)]
        #: Sets that some rule cuts across. They are bounded through their elements.
        self._crossed = [target for target in wanted if target not in clear]
        self.targets = list(dict.fromkeys([*clear, *(e for t in self._crossed for e in _elements(t))]))
        # By set, target and end: whether the set's mass is then at its greatest.
        favours = {s: [[[not _favours(s, t)], [_favours(s, t)]] for t in self.targets] for s in sets}
        self._greatest = [np.array([favours[s] for s in source.sets[:-1]]) for source in sources]
        self._mixed = [bool((greatest != greatest[0]).any()) for greatest in self._greatest]
        self.cost = 2 * len(self.targets) * len(sources) * (4 + min(2 * len(sets), 2**frame.size))

    def limits(self, masses: list[Array]) -> Limits:
        combined = self._combined(masses, 0.0)
        if combined.dead.any():
            # Cases just short of the contradiction have answers.
            near = self._combined(masses, TINY)
            combined = near._replace(masses=np.where(combined.dead, near.masses, _aligned(combined, near.sets)))
        inside, outside = {}, {}
        for target, own in zip(self.targets, np.split(combined.masses, len(self.targets), axis=1), strict=True):
            inside[target] = kernel.pignistic(combined.sets, own, target)
            outside[target] = kernel.pignistic(combined.sets, own, self._frame.whole ^ target)
        for target in self._crossed:
            total = np.sum([inside[element] for element in _elements(target)], axis=0)
            margin = np.repeat([-ROUNDING, ROUNDING], len(total) // 2)
            inside[target] = np.clip(total + margin, 0, 1)
            outside[target] = 1 - inside[target]
        return Limits(inside, outside, np.any([own[:-1].any(axis=0) for own in masses], axis=0))

    def _combined(self, masses: list[Array], least_doubt: float) -> kernel.Combined:
        sources = []
        for source, own, greatest, mixed in zip(self._sources, masses, self._greatest, self._mixed, strict=True):
            weak, strong = halves(own[:, None, None])
            if least_doubt:
                strong = strong.copy()
                strong[-1] = np.maximum(strong[-1], least_doubt * (weak[-1] > 0))
            extreme = _loosened(weak, strong, greatest) if mixed else np.where(greatest[0], strong, weak)
            sources.append((source.sets, extreme.reshape(len(own), -1)))
        return kernel.dempster(self._frame.size, sources)


def _loosened(weak: Array, strong: Array, greatest: Mask) -> Array:
    """A rule that speaks both ways, with each set's mass at its own extreme in proportion to the frame's."""
    parts = np.where(greatest, strong[:-1] * weak[-1], weak[:-1] * strong[-1])
    masses = np.concatenate([parts, np.broadcast_to(weak[-1] * strong[-1], parts[:1].shape)])
    total = masses.sum(axis=0)
    plain = np.where(greatest[0], strong, weak)
    return np.where((greatest == greatest[0]).all(axis=0) | (total == 0), plain, masses / total)


def _aligned(combined: kernel.Combined, sets: list[int]) -> Array:
    masses = dict(zip(combined.sets, combined.masses, strict=True))
    return np.array([masses.get(subset, np.zeros(len(combined.dead))) for subset in sets])


def _elements(subset: int) -> list[int]:
    return [1 << i for i in range(subset.bit_length()) if subset >> i & 1]


class MassBounds(StageBounds[MassStage]):
    reads_cells = False

    def __init__(self, stage: MassStage, method: DempsterShafer, options: Options, cells: Array) -> None:
        super().__init__(stage, method, options, cells)
        wanted: list[list[int]] = [[] for _ in stage.frames]
        for i, subset in dict.fromkeys([*stage.subsets, *stage.atom_subsets]):
            wanted[i].append(subset)
        self._frames = [FrameBounds(*parts) for parts in zip(stage.frames, stage.sources, wanted, strict=True)]
        self._sources = [source for sources in stage.sources for source in sources]
        self._strengths = np.array([source.factors.sum() for source in self._sources])
        self.cost = sum(frame.cost for frame in self._frames)

    def work(self, rows: Array, open: Mask) -> Work[Any]:
        stage = self.stage
        limits = [
            frame.limits([stage.masses(rows, source) for source in sources])
            for frame, sources in zip(self._frames, stage.sources, strict=True)
        ]
        return Work(rows, np.array([limits[i].inside[subset] for i, subset in stage.subsets]), limits)

    def signal(self, work: Work[Any], view: View) -> Array:
        found = [(work.state[i], subset) for i, subset in self.stage.atom_subsets]
        flip = view.negated != view.shortfall
        degrees = np.array([(limits.outside if flip else limits.inside)[subset] for limits, subset in found])
        degrees = swapped(degrees) if view.negated else degrees
        # The engine never lets a possible degree underflow to 0.
        larger = halves(degrees)[not view.shortfall]
        larger[larger < TINY] = TINY
        return np.where([limits.committed for limits, _ in found], degrees, float(view.shortfall))

    def swings(self, work: Work[Any]) -> Swings:
        reads = reading(self.stage.premise_rows, self.stage.shortfall_rows)
        sizes = np.max([spread(work.rows[read.rows]) for read in reads], axis=0)
        return Swings([source.link for source in self._sources], sizes * self._strengths * (sizes > TINY), reads)

    @staticmethod
    def neutral(method: DempsterShafer, atom: Atom, negated: bool) -> float:
        even = 0.5
        if frame := method.frames.get(atom.name):
            subset = frame.subset(atom.values) if isinstance(atom, Membership) else frame.outputs[frame.name]
            even = subset.bit_count() / frame.size
        return 1 - even if negated else even
