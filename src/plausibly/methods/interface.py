"""What the engine asks of a method.

Every quantity is an array with a row for each thing and a column for each case. The engine works out the
premises, as rows of one matrix; a method turns the rows of one level's premises into its conclusions.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, NamedTuple, Protocol, TypeVar

import numpy as np

from plausibly.arrays import Array, Index, Mask
from plausibly.language import write_name, write_number, write_value
from plausibly.language.network import Network
from plausibly.language.vocabulary import Vocabulary
from plausibly.model import Atom, Link, Number, Premise, Proposition, Span, Statement, Value, value_text
from plausibly.problems import Flaw, error
from plausibly.spelling import did_you_mean, listing, quoted

State = TypeVar("State")

#: A strength this near to certainty makes its rule read the shortfall of its premise.
SHARP = 1e-5
#: The least shortfall of finite evidence, so that underflow never makes it certain.
TINY = 1e-290
#: Products whose logarithm stays within this are safe from overflow and underflow.
LOG_RANGE = 600
#: What a sum of written numbers may be off by, from rounding to binary alone.
ROUNDING = 1e-14


class View(NamedTuple):
    """A way of reading a premise. The shortfall is 1 minus the degree, still exact where that rounds to 1."""

    negated: bool = False
    shortfall: bool = False


PLAIN, NEGATED, SHORTFALL = View(), View(negated=True), View(shortfall=True)


class Wires(Protocol):
    """How a stage finds its premises."""

    @property
    def chained(self) -> bool:
        """Whether conclusions come before this stage."""

    def rows(self, premises: Sequence[Premise | None], view: View = PLAIN) -> Index:
        """The rows that will hold these premises when the stage runs. None always holds."""


@dataclass(slots=True)
class Work(Generic[State]):
    """A stage's result for a block of cases. `value` is NaN where the evidence contradicts itself."""

    rows: Array
    value: Array
    state: State


class Effects(NamedTuple):
    """What each link did to one conclusion: above 0 is for it and below 0 against, on the method's own scale."""

    links: Sequence[Link]
    effect: Array
    fired: Mask


class Stage(ABC, Generic[State]):
    """One level of conclusions, compiled. An `output` below is a position in `outputs`."""

    #: The names of the rows of `Work.value`.
    outputs: list[str]
    #: The atoms that later premises may read, as the rows of `signal`.
    atoms: list[Atom]
    #: Where a value depends only on the sum of its links' effects, the function from those sums to the values.
    from_summed_effects: Callable[[Array], Array] | None = None

    @abstractmethod
    def work(self, rows: Array) -> Work[State]: ...

    @abstractmethod
    def signal(self, work: Work[State], view: View) -> Array: ...

    @abstractmethod
    def effects(self, work: Work[State], output: int) -> Effects: ...

    @abstractmethod
    def clash(self, work: Work[State], output: int, case: int) -> str:
        """Which links contradict each other."""

    @abstractmethod
    def trace(self, work: Work[State], output: int, case: int) -> Any:
        """Every intermediate number behind one conclusion, as the method's own `Trace`."""

    def fired(self, work: Work[State], output: int) -> Mask:
        """The cases in which any link acted on a conclusion."""
        return np.asarray(self.effects(work, output).fired.any(axis=0))

    def detail(self, work: Work[State], field: str) -> Array:
        """One of `Method.details`, for every output."""
        raise KeyError(field)

    def extras(self, work: Work[State], output: int, case: int) -> dict[str, Any]:
        """What a conclusion reports that is not a number."""
        return {}


class Scale(NamedTuple):
    """What an input that is true or false takes for an answer, beside yes, no and unknown."""

    #: The number that means no. Yes is 1.
    low: float
    #: The number that C(E) = 0 stands for; None where the method has no such scale.
    centre: float | None = None
    #: Whether numbers between the two ends are taken.
    graded: bool = True


class Method(ABC):
    """A calculus, bound to one base. It must construct even from a base that has errors."""

    name: ClassVar[str]
    #: The kinds of rule strength and of statement that belong to it; the first tells it from the others.
    shapes: ClassVar[tuple[type, ...]]
    example: ClassVar[str]
    #: The functions that may be written around a name in an answer, as in P(E|S) = 0.7.
    forms: ClassVar[tuple[str, ...]]
    #: The lowest value of an answer or a conclusion. The highest is 1.
    low: ClassVar[float] = 0.0
    #: The numbers that a conclusion reports beside its value, and those of them that a scored table gets.
    details: ClassVar[tuple[str, ...]] = ()
    scored_details: ClassVar[tuple[str, ...]] = ()

    def __init__(self, network: Network, changes: Mapping[Span, float | Array] | None = None) -> None:
        self.network = network
        self._changes = changes or {}

    def number(self, written: Number) -> float | Array:
        """A strength or a prior: as it is written, unless this is a plan with changed numbers."""
        return self._changes.get(written.span, written.value)

    @classmethod
    def adopt(cls, statements: Sequence[Statement]) -> Sequence[Statement]:
        """The statements, with this method's alternative spellings in their plain form."""
        return statements

    def outputs(self, name: str) -> list[str]:
        """The conclusions that are reported for a name that links lead to."""
        return [name]

    def scored_columns(self, output: str) -> list[str]:
        """What a scored table gets for one conclusion: its value, then its `scored_details`."""
        return [output, *(f"{output}_{field}" for field in self.scored_details)]

    def scale(self, name: str) -> Scale:
        return Scale(self.low)

    def unknown(self, atom: Atom, negated: bool) -> float | Array:
        """The degree of an atom, or of its negation, when its input is unknown."""
        return 0.0

    @abstractmethod
    def prior(self, output: str) -> float:
        """A conclusion's value before any of its links acts."""

    @abstractmethod
    def stage(self, names: list[str], wires: Wires) -> Stage[Any]: ...

    @abstractmethod
    def flaws(self) -> Iterator[Flaw]:
        """The errors and warnings that are particular to this method."""

    def reads(self, atom: Atom) -> bool:
        """Whether a premise may say this of a conclusion."""
        return False


def out_of_range(number: Number | None, what: str, low: float, high: float, advice: str = "") -> Iterator[Flaw]:
    """An error if a written number lies outside its closed range."""
    if number is not None and not low <= number.value <= high:
        message = f"{what} is {write_number(number)}, outside the range from {low:g} to {high:g}."
        percent = f"For a percentage, write {write_number(number)}%." if high == 1 and 5 <= number.value <= 100 else ""
        yield error("range", number.span, message, f"Give a number in that range. {advice or percent}".strip())


def unlisted_values(name: str, vocabulary: Vocabulary, values: Iterable[Value], span: Span) -> Iterator[Flaw]:
    """An error for each value that a variable lacks."""
    for value in values:
        if vocabulary.find(value) is None:
            known = [value_text(listed) for listed in vocabulary.values]
            fix = f"Its values are {listing(known)}.{did_you_mean(value_text(value), known)}"
            yield error("value", span, f"{write_value(value)} is not a value of {quoted(name)}.", fix)


def missing_priors(network: Network) -> Iterator[Flaw]:
    """An error for each conclusion that has no prior."""
    for name, links in network.links_to.items():
        if Proposition(name) not in network.priors:
            fix = f"Add a line such as P({write_name(name)}) = 0.1."
            yield error("missing-prior", links[0].conclusion_span, f"{quoted(name)} has no prior.", fix, name)
