"""For Dempster–Shafer rules: the frame of a conclusion, and whether a rule's sets and factors fit it."""

import math
from collections.abc import Iterable, Iterator
from functools import cached_property

from plausibly.language import write_name
from plausibly.language.vocabulary import Vocabulary
from plausibly.methods.interface import ROUNDING, out_of_range, unlisted_values
from plausibly.model import Link, Rule, Support, Value, value_text
from plausibly.problems import Flaw, error
from plausibly.spelling import quoted


def support(link: Link) -> Support:
    assert isinstance(link, Rule) and isinstance(link.strength, Support)
    return link.strength


class Frame:
    """The frame of one conclusion: its VALUES, or the elements that its rules name and others without names."""

    def __init__(self, name: str, vocabulary: Vocabulary, stated_size: int | None) -> None:
        self.name = name
        self.vocabulary = vocabulary
        self.declared = stated_size is None
        self.size = max(stated_size or 0, len(vocabulary.values))
        self.whole = (1 << self.size) - 1
        self._positions = {value: i for i, value in enumerate(vocabulary.values)}

    def subset(self, values: Iterable[Value]) -> int:
        found = {self.vocabulary.find(value) for value in values}
        return sum(1 << self._positions[value] for value in found if value is not None)

    def sets(self, link: Link) -> list[int]:
        """The sets on which a rule puts mass."""
        written = support(link)
        return [self.subset(values) ^ (self.whole if written.negated else 0) for values in written.sets]

    def labels(self, subset: int) -> list[str]:
        """A set's elements. A whole frame that has elements without names is `*`."""
        if subset == self.whole and self.size > len(self._positions):
            return ["*"]
        if subset.bit_count() == 1:
            return [value_text(self.vocabulary.values[subset.bit_length() - 1])]
        return [value_text(value) for value, i in self._positions.items() if subset >> i & 1]

    @cached_property
    def outputs(self) -> dict[str, int]:
        """The set that each reported conclusion stands for."""
        if not self.declared:
            return {self.name: (1 << len(self._positions)) - 1}
        return {f"{self.name}={value_text(value)}": 1 << i for value, i in self._positions.items()}


def rule_flaws(frame: Frame, link: Link) -> Iterator[Flaw]:
    written, sets = support(link), frame.sets(link)
    flaws = [flaw for factor in written.factors for flaw in out_of_range(factor, "The factor", 0, 1)]
    flaws += unlisted_values(frame.name, frame.vocabulary, [v for values in written.sets for v in values], written.span)
    if flaws:
        yield from flaws
    elif (total := math.fsum(factor.value for factor in written.factors)) > 1 + ROUNDING:
        yield error("range", written.span, f"The factors add to {total:.12g}.", "They may add to 1 at most.")
    elif written.negated and not frame.declared:
        fix = f"Add VALUES {write_name(frame.name)} = {{…}}."
        yield error("frame", written.span, f"The other values of {quoted(frame.name)} are not known.", fix)
    elif 0 in sets or len(set(sets)) < len(sets):
        yield error("value", written.span, "This rule supports nothing, or one value twice.", "Correct its values.")
