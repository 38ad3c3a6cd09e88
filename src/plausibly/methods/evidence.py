"""Dempster–Shafer rules: each conclusion has a mass function, and its rules are the sources."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from plausibly.arrays import Array, Index, Mask, column
from plausibly.belief import kernel
from plausibly.errors import PlausiblyError
from plausibly.language import write_name
from plausibly.language.vocabulary import Vocabulary
from plausibly.methods.frames import Frame, rule_flaws, support
from plausibly.methods.interface import (
    ROUNDING,
    SHARP,
    SHORTFALL,
    TINY,
    Effects,
    Method,
    Stage,
    View,
    Wires,
    Work,
    unlisted_values,
)
from plausibly.model import Atom, FrameSize, Link, Membership, Premise, Proposition, Support
from plausibly.problems import Flaw, error, warning
from plausibly.spelling import listing, quoted

MAX_FRAME = 10_000
#: The worked solution shows every intersection of a conclusion with up to this many rules.
MAX_TRACED = 40
#: With more rules than this, it pays to leave out those that fire in no case of a block.
_FEW_RULES = 8


class DempsterShafer(Method):
    name = "ds"
    shapes = (Support, FrameSize)
    example = "IF E THEN B = {b1, b2} CF = {0.3, 0.5}"
    forms = ("CF", "CER", "F")
    details = ("bel", "pl", "conflict")
    scored_details = ("bel", "pl")

    @cached_property
    def frames(self) -> dict[str, Frame]:
        network, frames = self.network, {}
        stated = network.setting(FrameSize)
        size = int(min(stated.size.value, MAX_FRAME)) if stated else 0
        for name, links in network.links_to.items():
            if name in network.values:
                frames[name] = Frame(name, network.vocabularies[name], None)
            else:
                named = (value for link in links for values in support(link).sets for value in values)
                frames[name] = Frame(name, Vocabulary(named), size)
        return frames

    @cached_property
    def _priors(self) -> dict[str, float]:
        return {o: s.bit_count() / frame.size for frame in self.frames.values() for o, s in frame.outputs.items()}

    def outputs(self, name: str) -> list[str]:
        return list(self.frames[name].outputs)

    def prior(self, output: str) -> float:
        return self._priors[output]

    def reads(self, atom: Atom) -> bool:
        return isinstance(atom, Membership) or (isinstance(atom, Proposition) and not self.frames[atom.name].declared)

    def stage(self, names: list[str], wires: Wires) -> "MassStage":
        return MassStage(self, names, wires)

    def flaws(self) -> Iterator[Flaw]:
        for stated in self.network.all(FrameSize):
            if not (stated.size.value.is_integer() and 1 <= stated.size.value <= MAX_FRAME):
                fix = f"Give a whole number from 1 to {MAX_FRAME:,}."
                yield error("range", stated.size.span, "This cannot be the size of the frame.", fix)
        for name, frame in self.frames.items():
            links = self.network.links_to[name]
            yield from self._frame_flaws(frame, links[0])
            for link in links:
                yield from rule_flaws(frame, link)
            for atom in self.network.atoms.get(name, []):
                if isinstance(atom, Membership) and not frame.declared:
                    yield from unlisted_values(name, frame.vocabulary, atom.values, atom.span)

    def _frame_flaws(self, frame: Frame, first: Link) -> Iterator[Flaw]:
        stated, named, name = (
            self.network.setting(FrameSize),
            len(frame.vocabulary.values),
            quoted(frame.name),
        )
        if frame.declared:
            declared = self.network.values[frame.name]
            if declared.open or named > MAX_FRAME:
                fix = f"List all its values, {MAX_FRAME:,} at most, without '...'."
                yield error("frame", declared.span, f"The values of {name} are its frame.", fix)
        elif stated is None:
            fix = f"Add |U| = 20, say, or list every value: VALUES {write_name(frame.name)} = {{…}}."
            missing = frame.name
            yield error("frame", first.conclusion_span, f"The frame of {name} has no size.", fix, missing)
        elif stated.size.value < named:
            message = f"{name} has {named} elements, more than the frame holds."
            yield error("frame", stated.size.span, message, f"Make |U| larger than {named}.")
        elif stated.size.value == named:
            fix = f"Make |U| larger, or write VALUES {write_name(frame.name)} = {{…}} for a result on each element."
            yield warning("frame", stated.size.span, f"{name} is the whole frame, so its value is always 1.", fix)


class Source(NamedTuple):
    """A rule as a mass function: its sets, the whole frame last, and its factors and what they leave."""

    link: Link
    position: int
    sets: tuple[int, ...]
    factors: Array
    slack: Array


class Sources(NamedTuple):
    """Rules of several conclusions that have the same sets: a `Source` with one more axis, before the cases."""

    position: Index
    sets: tuple[int, ...]
    factors: Array
    slack: Array

    @classmethod
    def of(cls, alike: Sequence[Source]) -> "Sources":
        factors = np.stack(np.broadcast_arrays(*(source.factors for source in alike)), axis=1)
        slack = np.stack(np.broadcast_arrays(*(source.slack for source in alike)))
        return cls(np.array([source.position for source in alike]), alike[0].sets, factors, slack)


class Belief(NamedTuple):
    """One conclusion's part of a combined batch, and the cases in which one of its rules committed any mass."""

    batch: kernel.Combined
    own: slice
    committed: Mask

    @property
    def combined(self) -> kernel.Combined:
        sets, masses, conflict, dead = self.batch
        return kernel.Combined(sets, masses[:, self.own], conflict[self.own], dead[self.own])


MassTable = dict[int, float]


@dataclass(frozen=True)
class RuleTrace:
    link: Link
    evidence: float
    fired: bool
    masses: MassTable


@dataclass(frozen=True)
class Trace:
    """`running` has the masses and the conflict of each step after the first, as the fired rules join in turn."""

    frame: Frame
    rules: list[RuleTrace]
    running: list[tuple[MassTable, float]]
    masses: MassTable


class MassStage(Stage[list[Belief]]):
    """The state has one belief for each name."""

    def __init__(self, method: DempsterShafer, names: list[str], wires: Wires) -> None:
        network = method.network
        self.frames = [method.frames[name] for name in names]
        self.outputs = [output for frame in self.frames for output in frame.outputs]
        #: The frame and the set of each output, and of each atom.
        self.subsets = [(i, subset) for i, frame in enumerate(self.frames) for subset in frame.outputs.values()]
        read = [(i, atom) for i, name in enumerate(names) for atom in network.atoms.get(name, [])]
        self.atoms = [atom for _, atom in read]
        self.atom_subsets = [(i, self._meaning(self.frames[i], atom)) for i, atom in read]

        premises: list[Premise] = []
        self.sources: list[list[Source]] = []
        for frame in self.frames:
            self.sources.append([])
            for link in network.links_to[frame.name]:
                self.sources[-1].append(self._source(method, frame, link, len(premises)))
                premises.append(link.premise)
        self.premise_rows = wires.rows(premises)
        sharp = wires.chained and any(np.any(s.slack < SHARP) for sources in self.sources for s in sources)
        self.shortfall_rows = wires.rows(premises, SHORTFALL) if sharp else None

        # Conclusions whose rules have the same sets, and of which the same sets are read, make one batch.
        asked: list[list[int]] = [[] for _ in names]
        for i, subset in (*self.subsets, *self.atom_subsets):
            asked[i].append(subset)
        alike: dict[object, list[int]] = {}
        for i, (frame, sources) in enumerate(zip(self.frames, self.sources, strict=True)):
            alike.setdefault((frame.size, frozenset(asked[i]), *(source.sets for source in sources)), []).append(i)
        self._batches = [
            (members, [Sources.of(nth) for nth in zip(*(self.sources[i] for i in members), strict=True)])
            for members in alike.values()
        ]

    @staticmethod
    def _meaning(frame: Frame, atom: Atom) -> int:
        return frame.subset(atom.values) if isinstance(atom, Membership) else frame.outputs[frame.name]

    @staticmethod
    def _source(method: DempsterShafer, frame: Frame, link: Link, position: int) -> Source:
        sets = frame.sets(link)
        # Mass that a rule gives to the whole frame commits it to nothing.
        factors = column(
            [method.number(f) * (s != frame.whole) for s, f in zip(sets, support(link).factors, strict=True)]
        )
        slack = 1 - factors.sum(axis=0)
        if len(sets) > 1:
            slack *= slack > ROUNDING
        return Source(link, position, (*sets, frame.whole), factors, slack)

    def masses(self, rows: Array, source: Source | Sources) -> Array:
        """e·c on each of a rule's sets, and the rest on the frame."""
        degree = rows[self.premise_rows[source.position]]
        exact = self.shortfall_rows
        masses = np.empty((len(source.sets), *degree.shape))
        np.multiply(source.factors, degree, out=masses[:-1])
        np.multiply(source.slack, degree, out=masses[-1])
        masses[-1] += 1 - degree if exact is None else rows[exact[source.position]]
        return masses

    def work(self, rows: Array) -> Work[list[Belief]]:
        found: dict[int, Belief] = {}
        cases = rows.shape[1]
        for members, batch in self._batches:
            frame = self.frames[members[0]]
            sets, masses, _, dead = combined = self._combined(frame, rows, batch)
            committed = masses[: len(sets) - (sets[-1] == frame.whole)].any(axis=0) & ~dead
            for start, i in zip(range(0, len(dead), cases), members, strict=True):
                own = slice(start, start + cases)
                found[i] = Belief(combined, own, committed[own])
        beliefs = [found[i] for i in range(len(self.frames))]
        return Work(rows, self._measure(kernel.pignistic, beliefs, self.subsets), beliefs)

    def _combined(self, frame: Frame, rows: Array, batch: list[Sources]) -> kernel.Combined:
        acting = [(source.sets, self.masses(rows, source).reshape(len(source.sets), -1)) for source in batch]
        if len(acting) > _FEW_RULES:
            acting = [(sets, masses) for sets, masses in acting if masses[:-1].any()] or acting[:1]
        try:
            return kernel.dempster(frame.size, acting)
        except PlausiblyError:
            raise PlausiblyError(
                f"The rules on {quoted(frame.name)} have too many different intersections to combine. "
                "Let them support single values, or fewer different sets."
            ) from None

    @staticmethod
    def _measure(measure: Any, beliefs: list[Belief], subsets: Sequence[tuple[int, int]]) -> Array:
        measured: dict[tuple[int, int], Array] = {}
        rows = []
        for i, subset in subsets:
            batch, own, _ = beliefs[i]
            if (key := (id(batch), subset)) not in measured:
                measured[key] = measure(batch.sets, batch.masses, subset)
            rows.append(measured[key][own])
        return np.array(rows)

    def signal(self, work: Work[list[Belief]], view: View) -> Array:
        flip = view.negated != view.shortfall
        subsets = [(i, subset ^ (self.frames[i].whole if flip else 0)) for i, subset in self.atom_subsets]
        degree = self._measure(kernel.pignistic, work.state, subsets)
        committed = np.array([work.state[i].committed for i, _ in subsets])
        if not degree.min() > TINY:
            possible = np.array([self._possible(work.rows, i, subset) for i, subset in subsets])
            degree = np.fmax(degree, TINY * possible)
        return np.where(committed, degree, 1.0) if view.shortfall else np.multiply(degree, committed, out=degree)

    def _possible(self, rows: Array, frame: int, subset: int) -> Mask:
        """The cases in which no rule rules out all of a set, however little mass it is left with."""
        possible = np.zeros(rows.shape[1], dtype=bool)
        masses = [(source.sets, self.masses(rows, source)) for source in self.sources[frame]]
        # Of the elements without names, one stands for all.
        for position in range(min(self.frames[frame].size, len(self.frames[frame].vocabulary.values) + 1)):
            if subset >> position & 1:
                possible |= np.all([kernel.pl(*source, 1 << position) > 0 for source in masses], axis=0)
        return possible

    def fired(self, work: Work[list[Belief]], output: int) -> Mask:
        return work.state[self.subsets[output][0]].committed

    def detail(self, work: Work[list[Belief]], field: str) -> Array:
        if field == "conflict":
            return np.array([work.state[i].combined.conflict for i, _ in self.subsets])
        return self._measure({"bel": kernel.bel, "pl": kernel.pl}[field], work.state, self.subsets)

    def extras(self, work: Work[list[Belief]], output: int, case: int) -> dict[str, Any]:
        i = self.subsets[output][0]
        masses = _table(*work.state[i].combined[:2], case)
        return {"masses": [{"set": self.frames[i].labels(s), "mass": mass} for s, mass in masses.items()]}

    def effects(self, work: Work[list[Belief]], output: int) -> Effects:
        """How far each rule alone would move the value from its prior."""
        i, subset = self.subsets[output]
        prior = subset.bit_count() / self.frames[i].size
        effects, fired = [], []
        for source in self.sources[i]:
            committed = self.masses(work.rows, source)[:-1]
            total = committed.sum(axis=0)
            effects.append(kernel.pignistic(source.sets[:-1], committed, subset) - prior * total)
            fired.append(total > 0)
        return Effects([source.link for source in self.sources[i]], np.array(effects), np.array(fired))

    def clash(self, work: Work[list[Belief]], output: int, case: int) -> str:
        i = self.subsets[output][0]
        claims: dict[int, list[str]] = {}
        for source in self.sources[i]:
            masses = _table(source.sets, self.masses(work.rows[:, case : case + 1], source), 0)
            if self.frames[i].whole not in masses:
                claims.setdefault(sum(masses), []).append(source.link.label)
        sides = (f"{{{listing(self.frames[i].labels(s))}}} by {listing(labels)}" for s, labels in claims.items())
        return f"{quoted(self.frames[i].name)} is certainly in " + ", and in ".join(sides)

    def trace(self, work: Work[list[Belief]], output: int, case: int) -> Trace:
        i = self.subsets[output][0]
        frame, rows = self.frames[i], work.rows[:, case : case + 1]
        rules, fired = [], []
        for source in self.sources[i]:
            masses = self.masses(rows, source)
            degree = float(rows[self.premise_rows[source.position], 0])
            rules.append(RuleTrace(source.link, degree, bool(masses[:-1].any()), _table(source.sets, masses, 0)))
            fired += [(source.sets, masses)] if rules[-1].fired else []
        running = []
        if 1 < len(fired) <= MAX_TRACED:
            so_far: tuple[Sequence[int], Array] = fired[0]
            for joining in fired[1:]:
                step = kernel.dempster(frame.size, [so_far, joining])
                so_far = step.sets, step.masses
                running.append((_table(*so_far, 0), float(step.conflict[0])))
        return Trace(frame, rules, running, _table(*work.state[i].combined[:2], case))


def _table(sets: Sequence[int], masses: Array, case: int) -> MassTable:
    return {subset: mass for subset, mass in zip(sets, masses[:, case].tolist(), strict=True) if mass > 0}
