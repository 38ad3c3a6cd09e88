"""The degrees of the atoms on inputs: propositions, tests and ramps."""

import numpy as np

from plausibly.arrays import Array, Segments, column
from plausibly.methods.interface import Method, View, Work
from plausibly.model import Atom, Interval, Membership, Proposition, Ramp


class InputAtoms:
    """Stands before the first stage. Its `Work.value` has each atom's degree, NaN where the input is unknown."""

    def __init__(self, method: Method) -> None:
        network = method.network
        self._low = method.low
        row_of = {name: row for row, name in enumerate(network.input_names)}
        every = [atom for name in network.input_names for atom in network.atoms[name]]
        claims = [atom for atom in every if isinstance(atom, Proposition)]
        ramps = [atom for atom in every if isinstance(atom, Ramp)]
        # An interval whose ends cross stands for a test that never holds.
        regions = {a: network.region(a) or [(1.0, 0.0)] for a in every if isinstance(a, Interval | Membership)}
        tests = sorted(regions, key=lambda test: len(regions[test]))
        self.atoms: list[Atom] = [*claims, *ramps, *tests]
        self._rows = np.array([row_of[atom.name] for atom in self.atoms], dtype=np.intp)
        self._only_claims = len(claims) == len(every)

        self._ramps = slice(len(claims), len(claims) + len(ramps)) if ramps else None
        self._zero = column([ramp.zero.value for ramp in ramps])
        self._width = column([ramp.one.value for ramp in ramps]) - self._zero

        self._tests = slice(len(claims) + len(ramps), None) if tests else None
        pieces = [(row_of[test.name], *piece) for test in tests for piece in regions[test]]
        self._piece_rows = np.array([piece[0] for piece in pieces], dtype=np.intp)
        self._starts, self._ends = (column([piece[side] for piece in pieces]) for side in (1, 2))
        self._pieces = Segments([len(regions[test]) for test in tests]) if len(pieces) > len(tests) else None

        self._unknown = {
            negated: column([method.unknown(atom, negated) for atom in self.atoms]) for negated in (False, True)
        }

    def work(self, rows: Array, answers: Array) -> Work[None]:
        if self._only_claims:
            return Work(rows, answers, None)
        degrees = answers.take(self._rows, 0)
        if self._ramps:
            np.clip((degrees[self._ramps] - self._zero) / self._width, 0, 1, out=degrees[self._ramps])
        if self._tests:
            tests = degrees[self._tests]
            measured = answers.take(self._piece_rows, 0) if self._pieces else tests
            holds = ((self._starts <= measured) & (measured <= self._ends)).astype(np.float64)
            if self._pieces:
                holds = self._pieces.reduce(np.maximum, holds)
            # Times 0 keeps NaN as it is, and clears any other number.
            tests *= 0.0
            tests += holds * (1 - self._low) + self._low if self._low else holds
        return Work(rows, degrees, None)

    def signal(self, work: Work[None], view: View) -> Array:
        known, unknown = work.value, self._unknown[view.negated]
        if view.shortfall:
            known, unknown = known - self._low if view.negated else 1 - known, 1 - unknown
        elif view.negated:
            known = (self._low + 1) - known
        missing = np.isnan(known)
        return np.where(missing, unknown, known) if np.count_nonzero(missing) else known
