"""The numbers of a base that tuning may move, each on a scale where every value is legal.

On every scale, a step of 1 multiplies some odds by e. A number that is certain (0, 1, inf) starts just short
of it, and is written back as it was unless the cases pull it inward.
"""

import math
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np
from scipy.special import softmax

from plausibly.arrays import Array
from plausibly.document import significant
from plausibly.engine import Plan
from plausibly.errors import PlausiblyError
from plausibly.language import write_name, write_premise, write_value
from plausibly.methods.bayes import Bayes
from plausibly.model import (
    NOWHERE,
    Certainty,
    Likelihood,
    Number,
    Prior,
    Ratios,
    Rule,
    Start,
    Support,
    number_text,
)
from plausibly.spelling import did_you_mean, fold, quoted

_NEARLY_NONE = 0.002
#: A move smaller than this is not worth a changed number.
_STILL = 0.02
_PIN = re.compile(r"[^\r\n#＃]*[#＃][^\S\r\n]*(?:pin(?:ned)?\b|固定)", re.IGNORECASE)


@dataclass
class Setting:
    """One number, which may be written in several places. `owner` is its rule's label, or its subject."""

    name: str
    owner: str
    written: list[Number]
    pinned: bool = False
    likelihood: Likelihood | None = None

    @property
    def value(self) -> float:
        return self.written[0].value


@dataclass
class Knob(ABC):
    """Settings that move together. `start` has the expert's position of each."""

    #: The value that speaks neither for nor against, if there is one.
    neutral: ClassVar[float] = math.nan

    settings: list[Setting]
    start: Array = field(init=False)

    @abstractmethod
    def values(self, position: Array) -> Array: ...

    def texts(self, position: Array) -> list[str | None]:
        """The new spelling of each setting, or None where it stays."""
        if np.abs(position - self.start).max() < _STILL or self._stays_certain(position):
            return [None] * len(self.settings)
        return self._spelt(self.values(position))

    def _stays_certain(self, position: Array) -> bool:
        """Whether the expert wrote more than the start allows, and the cases only pull further."""
        written = np.array([setting.value for setting in self.settings])
        start, now = self.values(self.start), self.values(position)
        certain = np.isin(np.abs(written), (0, 1, np.inf)) & (np.abs(written - start) > 1e-9)
        return bool(certain.all() and (np.sign(written - start) == np.sign(now - start)).all())

    def _spelt(self, values: Array) -> list[str | None]:
        return [significant(value, 3) for value in values]


@dataclass
class Ratio(Knob):
    """LS or LN. It and its `partner` must lie on opposite sides of 1."""

    neutral = 1.0

    partner: Setting

    def __post_init__(self) -> None:
        value = self.settings[0].value
        self.start = np.log([value if 0 < value < math.inf else 1 / _NEARLY_NONE if value else _NEARLY_NONE])

    def values(self, position: Array) -> Array:
        return np.exp(position)

    def texts(self, position: Array) -> list[str | None]:
        crossed = self.start[0] != 0 and position[0] * self.start[0] <= 0
        return self._spelt(self.values(position)) if crossed else super().texts(position)

    def _spelt(self, values: Array) -> list[str | None]:
        return [number_text(float(f"{values[0]:.3g}"))]


class Factor(Knob):
    """A certainty factor."""

    neutral = 0.0

    def __init__(self, setting: Setting) -> None:
        super().__init__([setting])
        value = setting.value if abs(setting.value) < 1 else setting.value * 0.99
        self.start = 2 * np.arctanh([value])

    def values(self, position: Array) -> Array:
        return np.tanh(position / 2)


class Shares(Knob):
    """Probabilities or masses that share a total of 1. If `whole`, they use up all that the pinned ones leave."""

    def __init__(self, every: Sequence[Setting], whole: bool) -> None:
        super().__init__([setting for setting in every if not setting.pinned])
        self.room = 1 - math.fsum(setting.value for setting in every if setting.pinned)
        self.whole = whole
        written = np.array([setting.value for setting in self.settings])
        rest = self.room - written.sum()
        floor = _NEARLY_NONE * max(self.room, _NEARLY_NONE)
        self.start = np.log(np.where(written > 0, written, floor) / (1 if whole else rest if rest > 1e-14 else floor))

    def values(self, position: Array) -> Array:
        shares: Array = softmax(position) if self.whole else softmax(np.append(position, 0))[:-1]
        return self.room * shares

    def _spelt(self, values: Array) -> list[str | None]:
        stays_zero = np.array([s.value == 0 for s in self.settings]) & (values <= 1.02 * self.values(self.start))
        rest = 0.0 if self.whole else self.room - values.sum()
        rounded = np.array([float(significant(value, 3)) for value in values]) * ~stays_zero
        # Rounding must neither overdraw the total nor eat what is left over, so the largest share gives way.
        if len(values) > 1 or self.room < 1:
            places = 3 - math.floor(math.log10(max(rest, 1e-12))) if rest else 6
            room = self.room - rest - (rounded.sum() - rounded.max())
            if self.whole or rounded.sum() > self.room - 0.95 * rest:
                rounded[rounded.argmax()] = math.floor(room * 10**places + 1e-6) / 10**places
        return [
            None if value == s.value else number_text(value) for value, s in zip(rounded, self.settings, strict=True)
        ]


def knobs_of(plan: Plan, pins: Iterable[str], held_priors: Iterable[str] = ()) -> list[Knob]:
    """Every number that is free to move. `pins` name numbers, or whole rules."""
    finder = _Finder(plan, pins, held_priors)
    knobs = [*finder.priors(), *finder.likelihoods(), *finder.rules()]
    finder.refuse_unknown_pins()
    return [
        knob
        for knob in knobs
        if knob.settings and not knob.settings[0].pinned and not (isinstance(knob, Shares) and knob.room < 1e-9)
    ]


def _key(name: str) -> str:
    return re.sub(r"[\s`\"]", "", fold(name))


class _Finder:
    def __init__(self, plan: Plan, pins: Iterable[str], held_priors: Iterable[str]) -> None:
        self._plan, self._network = plan, plan.network
        self._pins = {_key(str(pin)): str(pin) for pin in ([pins] if isinstance(pins, str) else pins)}
        self._held = set(map(write_name, held_priors))
        self._names: dict[str, str] = {}

    def _setting(self, name: str, owner: str, written: list[Number], ends: Iterable[int]) -> Setting:
        keys = {_key(name): name, _key(owner): owner}
        self._names |= keys
        marked = any(_PIN.match(self._plan.source.text, end) for end in ends)
        # P(NOT E) is read as P(E), which is then written nowhere.
        unwritten = any(number.span == NOWHERE for number in written)
        return Setting(name, owner, written, marked or unwritten or not self._pins.keys().isdisjoint(keys))

    def refuse_unknown_pins(self) -> None:
        for key, pin in self._pins.items():
            if key not in self._names:
                raise PlausiblyError(
                    f"There is nothing called {quoted(pin)} to pin.{did_you_mean(pin, self._names.values())} "
                    'Name a rule (r1), one of its numbers (r1.LS), or a probability ("P(flu)").'
                )

    def priors(self) -> Iterator[Knob]:
        stated: dict[str, list[Prior]] = {}
        for prior in self._network.all(Prior):
            stated.setdefault(write_premise(prior.subject), []).append(prior)
        settings = []
        for subject, priors in stated.items():
            numbers, ends = [p.probability for p in priors], [p.span.end for p in priors]
            settings.append(self._setting(f"P({subject})", subject, numbers, ends))
            settings[-1].pinned |= subject in self._held
        if isinstance(self._plan.method, Bayes):
            yield Shares(settings, whole=True)
        else:
            yield from (Shares([setting], whole=False) for setting in settings)
        starts: dict[str, list[Start]] = {}
        for start in self._network.all(Start):
            starts.setdefault(write_name(start.name), []).append(start)
        for name, every in starts.items():
            yield Factor(self._setting(f"CF0({name})", name, [s.cf for s in every], [s.span.end for s in every]))

    def likelihoods(self) -> Iterator[Knob]:
        method = self._plan.method
        for finding in method.findings if isinstance(method, Bayes) else ():
            for hypothesis in self._network.links_to:
                settings = []
                for link in (stated[hypothesis] for stated in finding.tests.values()):
                    name = f"P({link.label} | {write_name(hypothesis)})"
                    settings.append(self._setting(name, write_name(finding.name), [link.probability], [link.span.end]))
                    settings[-1].likelihood = link
                total = math.fsum(setting.value for setting in settings)
                yield Shares(settings, whole=len(settings) > 1 and total > 1 - 1e-3)

    def rules(self) -> Iterator[Knob]:
        for rule in (link for link in self._network.links if isinstance(link, Rule)):

            def setting(part: str, number: Number, rule: Rule = rule) -> Setting:
                return self._setting(f"{rule.label}.{part}", rule.label, [number], [rule.span.end])

            match rule.strength:
                case Ratios(ls, ln):
                    pair = setting("LS", ls), setting("LN", ln)
                    yield from (Ratio([own], other) for own, other in (pair, pair[::-1]))
                case Certainty(cf, mb, md):
                    yield from [Factor(setting("CF", cf))] if cf else []
                    yield from (Shares([setting(part, n)], whole=False) for part, n in (("MB", mb), ("MD", md)) if n)
                case Support(sets, factors):
                    parts = [write_value(members[0]) for members in sets] if len(sets) > 1 else ["CF"]
                    yield Shares([setting(*pair) for pair in zip(parts, factors, strict=True)], whole=False)
