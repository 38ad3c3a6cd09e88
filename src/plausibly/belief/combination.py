"""Combining and comparing several masses: lining them up, applying a rule, and naming total conflict."""

from collections.abc import Iterable, Mapping, Sequence
from functools import reduce
from itertools import accumulate
from operator import and_, or_
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from plausibly.belief import conjunction, measures, validation
from plausibly.belief.batch import marks
from plausibly.belief.focal import Focal
from plausibly.belief.mass import Mass
from plausibly.belief.rules import RULES, Rule
from plausibly.belief.wide import Floats
from plausibly.errors import Contradiction, PlausiblyError
from plausibly.spelling import listing, quoted

Sources = Iterable[Mass] | Mapping[str, Mass]

_AS_A_LIST = "Give the sources as a list, as in combine([m1, m2]), or one batch with axis=0."


class TotalConflict(Contradiction):
    """Sources that leave no label possible."""

    sources: tuple[int, ...] = ()
    """The positions of some sources that are enough to cause it, in the first such case."""
    cases: Any = None
    """True for each case of the batch that is in total conflict."""


def combine(
    sources: Sources | Mass,
    rule: str = "dempster",
    *,
    weights: Sequence[float] | Mapping[str, float] | None = None,
    reliabilities: float | Sequence[ArrayLike] | Mapping[str, ArrayLike] | None = None,
    axis: int | None = None,
    on_conflict: str = "raise",
) -> Mass:
    """Combine a list of masses, or a dict of named ones, by one of `RULE_NAMES`.

    Batches broadcast against each other. With `axis`, one batch is combined along that axis.
    `reliabilities` discount the sources first. `weights` are for "average", "murphy" and
    "evidential_reasoning". Total conflict raises `TotalConflict`, or with `on_conflict="mark"` is
    recorded in the result's `contradicted`.
    """
    if not isinstance(rule, str) and isinstance(sources, Mass):
        raise PlausiblyError(_AS_A_LIST)
    chosen = validation.choose(rule, RULES, "a rule of combination")
    plain = weights is None and reliabilities is None
    if plain and axis is None and on_conflict == "raise" and (result := _quickly(sources, chosen)):
        return result
    mark = marks(on_conflict)
    if axis is not None:
        batch = _axis_first(sources, axis)
        if reliabilities is not None:
            shares = _one_each(reliabilities, None, batch.shape[0], "reliabilities")
            if all(map(np.isscalar, shares)):
                batch, reliabilities = batch.discount(np.reshape(shares, (-1, *[1] * len(batch.shape[1:])))), None
        if weights is None and reliabilities is None and chosen.gathered_by:
            result = combine(_by_halves(batch, chosen.gathered_by), rule, on_conflict="mark")
            if mark or result._dead is None:
                return result
        sources = [batch.at(position) for position in range(batch.shape[0])]
    names, masses = _named(sources)
    if reliabilities is not None:
        shares = _one_each(reliabilities, names, len(masses), "reliabilities")
        masses = [mass.discount(share) for mass, share in zip(masses, shares, strict=True)]
    masses = _lined_up(masses)
    focal, dead = _apply(rule, masses, names, weights)
    earlier = _already_dead(masses)
    if dead is not None and not mark and (fresh := dead if earlier is None else dead & ~earlier).any():
        raise _total_conflict(masses, names, fresh)
    if earlier is not None:
        dead = earlier if dead is None else dead | earlier
    return masses[0]._holding(focal, dead)


def conflict(sources: Sources | Mass, *, axis: int | None = None) -> Any:
    """K: the mass that the conjunctive combination of all the sources gives to the empty set."""
    empty = combine(sources, "conjunctive", axis=axis)[()]
    return np.minimum(empty, 1) if isinstance(empty, np.ndarray) else min(empty, 1.0)


def distance(first: Mass, second: Mass) -> Any:
    """Jousselme's distance, from 0 to 1."""
    masses = _lined_up(_named([first, second])[1])
    template = masses[0]._holding(masses[0]._focal, masses[1]._dead)
    return template._out(measures.distance(masses[0]._focal, masses[1]._focal))


def credibility(sources: Sources) -> list[Any]:
    """The weight that the rule "distance_weighted" gives to each source. An outlier gets little."""
    masses = _lined_up(_named(sources)[1])
    template = masses[0]._holding(masses[0]._focal, _already_dead(masses))
    return [template._out(row) for row in measures.credibility([mass._focal for mass in masses])]


def _quickly(sources: Any, rule: Rule) -> Mass | None:
    if rule.quick is None or type(sources) not in (list, tuple) or not sources:
        return None
    frame = getattr(sources[0], "frame", None)
    items = []
    for source in sources:
        if type(source) is not Mass or source._items is None or (source.frame is not frame and source.frame != frame):
            return None
        items.append(source._items)
    frame = sources[0].frame
    result = rule.quick(len(frame.labels), items)
    if isinstance(result, dict):
        return Mass._of_items(frame, result)
    return None if result is None else Mass._of(frame, result, ())


def _named(sources: Any) -> tuple[list[str] | None, list[Mass]]:
    if isinstance(sources, Mass) or not isinstance(sources, Iterable):
        raise PlausiblyError(_AS_A_LIST)
    names = list(sources) if isinstance(sources, Mapping) else None
    masses = list(sources.values() if isinstance(sources, Mapping) else sources)
    if not masses:
        raise PlausiblyError("There are no sources to combine.")
    for position, mass in enumerate(masses):
        if not isinstance(mass, Mass):
            raise PlausiblyError(f"Each source must be a Mass, and {_name(names, position)} is {quoted(mass)}.")
    return names, masses


def _name(names: list[str] | None, position: int) -> str:
    return f"source {position + 1}" if names is None else quoted(names[position])


def _one_each(values: Any, names: list[str] | None, count: int, what: str) -> list[Any]:
    if isinstance(values, Mapping):
        if names is None or set(values) != set(names):
            raise PlausiblyError(f"A dict of {what} needs a dict of sources with the same keys.")
        return [values[name] for name in names]
    given = list(values) if np.iterable(values) else [values] * count
    if len(given) != count or isinstance(values, set | frozenset):
        raise PlausiblyError(f"Give a list of {count} {what}, one for each source.")
    # A pandas Series has names of its own.
    order = names and validation.positions(getattr(values, "index", ()), names, what)
    return [given[position] for position in order] if order else given


def _lined_up(masses: list[Mass]) -> list[Mass]:
    """On one frame, aligned by label, and of one shape."""
    frame, shape = masses[0].frame, validation.common_shape([mass.shape for mass in masses])
    return [
        mass if mass.frame is frame and mass.shape == shape else mass._on(frame)._broadcast(shape) for mass in masses
    ]


def _already_dead(masses: list[Mass]) -> Any:
    dead = [mass._dead for mass in masses if mass._dead is not None]
    return reduce(or_, dead) if dead else None


def _apply(name: str, masses: list[Mass], names: list[str] | None, weights: Any) -> tuple[Focal, Any]:
    """The combined masses, and the cases in total conflict if the rule can have any."""
    rule, size = RULES[name], len(masses[0].frame)
    if weights is not None and not rule.weighted:
        takers = [other for other in RULES if RULES[other].weighted]
        raise PlausiblyError(
            f"The rule '{name}' takes no weights; {listing(takers)} do. To trust a source less, give it a reliability."
        )
    tables = [mass._focal for mass in masses]
    if rule.needs_mass_on:
        for position, mass in enumerate(masses):
            mass._require_mass_on(rule.needs_mass_on(size), f"For this rule, {_name(names, position)} needs")
        tables = [mass._filled(rule.needs_mass_on(size)) for mass in masses]
    arguments = [_shares(weights, names, len(masses))] if rule.weighted else []
    try:
        result = rule.apply(size, tables, *arguments)
    except conjunction.TooMuchWork as error:
        others = f", and {rule.instead} often can" if rule.instead else ""
        raise conjunction.TooMuchWork(f"{error} The rule 'average' can do it{others}.") from None
    return (result, None) if isinstance(result, Focal) else (result.focal, result.dead)


def _shares(weights: Any, names: list[str] | None, count: int) -> Floats:
    given = np.ones(count) if weights is None else _one_each(weights, names, count, "weights")
    values = validation.numbers(given, "A weight").astype(float)
    if values.ndim != 1 or not (np.isfinite(values) & (values >= 0)).all() or not values.any():
        raise PlausiblyError("Each weight must be a number of at least 0, and one must be above 0.")
    values /= values.max()
    return np.asarray(values / values.sum())


def _axis_first(batch: Any, axis: Any) -> Mass:
    count = len(batch.shape) if isinstance(batch, Mass) and isinstance(axis, int | np.integer) else 0
    if not isinstance(batch, Mass) or axis not in range(-count, count) or not batch.shape[axis]:
        raise PlausiblyError(f"axis={axis} needs one batch that has such an axis, with some cases along it.")
    shape = np.moveaxis(np.broadcast_to(0, batch.shape), axis, 0).shape
    return batch._moved(lambda cases: np.moveaxis(cases, axis, 0), shape)


def _by_halves(batch: Mass, rule: str) -> list[Mass]:
    """The few sources that are left after combining along the first axis in log₂ n steps, each one batch."""
    odd = []
    while (count := batch.shape[0]) > 1:
        if count % 2:
            odd.append(batch.at(-1))
        halves = [batch.at(slice(count // 2)), batch.at(slice(count // 2, count // 2 * 2))]
        batch = combine(halves, rule, on_conflict="mark")
    return [batch.at(0), *odd]


def _total_conflict(masses: list[Mass], names: list[str] | None, dead: Any) -> TotalConflict:
    case, frame = int(dead.argmax()), masses[0].frame
    allowed = [mass._focal.possible(case) for mass in masses]
    guilty = _enough_to_conflict(allowed)
    claims = [f"{_name(names, position)} allows only {frame.name(allowed[position], 8)}" for position in guilty]
    cases = dead.reshape(masses[0].shape)
    first = "in the first, " if dead.sum() > 1 else ""
    message = f"Total conflict{validation.in_cases(cases)}: {first}{listing(claims)}."
    message += " Discount the sources that may be wrong, or use a rule such as 'yager' or 'pcr6'."
    error = TotalConflict(message + (' To mark such cases and go on, pass on_conflict="mark".' if cases.ndim else ""))
    error.sources, error.cases = tuple(guilty), cases
    return error


def _enough_to_conflict(allowed: list[int]) -> list[int]:
    """Positions of sets with nothing in common, of which none can be spared."""
    guilty: list[int] = []
    while left := reduce(and_, (allowed[position] for position in guilty), -1):
        running = accumulate(allowed, and_, initial=left)
        guilty.append(next(count for count, common in enumerate(running) if not common) - 1)
    return sorted(guilty)
