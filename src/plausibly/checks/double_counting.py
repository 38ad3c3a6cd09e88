"""Evidence that reaches a conclusion through two of its rules, which every method takes to be independent."""

from collections.abc import Iterator
from functools import reduce
from operator import or_

from plausibly.checks.impossible import Analysis, exclusive
from plausibly.language.network import Network
from plausibly.model import Link, Rule, atoms_in
from plausibly.problems import Flaw, warning
from plausibly.spelling import quoted

#: How many earlier rules on the same evidence a rule is compared with.
_COMPARED = 20


def flaws(network: Network) -> Iterator[Flaw]:
    # For each name, the inputs behind it as the bits of one integer.
    behind = {name: 1 << bit for bit, name in enumerate(network.input_names)}
    for name in network.order:
        behind[name] = reduce(or_, (behind.get(other, 0) for other in network.needs[name]))
    analysis = Analysis(network)
    for conclusion, links in network.links_to.items():
        seen = reported = 0
        earlier: list[tuple[Link, int]] = []
        for rule in (link for link in links if isinstance(link, Rule)):
            inputs = reduce(or_, (behind[atom.name] for atom in atoms_in(rule.premise)))
            if inputs & seen & ~reported:
                for other, shared in _sharing(earlier, inputs & ~reported):
                    if not exclusive(analysis.demands(rule.premise), analysis.demands(other.premise)):
                        reported |= shared
                        name = quoted(network.input_names[(shared & -shared).bit_length() - 1])
                        routes = f"both {other.label} and {rule.label}"
                        message = f"{name} reaches {quoted(conclusion)} through {routes}, so it counts twice."
                        fix = "Merge the rules, or give the second only the strength that it adds to the first."
                        yield warning("double-counting", rule.premise.span, message, fix)
                        break
            seen |= inputs
            earlier.append((rule, inputs))


def _sharing(earlier: list[tuple[Link, int]], inputs: int) -> list[tuple[Link, int]]:
    """The latest earlier rules that use some of the same inputs, and which."""
    found = []
    for rule, theirs in reversed(earlier):
        if shared := theirs & inputs:
            found.append((rule, shared))
            if len(found) == _COMPARED:
                break
    return found
