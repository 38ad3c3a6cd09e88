"""A short cut for bases such as a study's, whose rules each read one layer and multiply the odds."""

from collections.abc import Callable

import numpy as np

from plausibly.arrays import Array
from plausibly.engine.plan import Plan
from plausibly.maps.classes import ClassSums, Codes
from plausibly.maps.evidence import Evidence


class OddsTables:
    """The engine works each class of each layer once, and a cell adds up the log factors of its classes."""

    def __init__(self, conclude: Callable[[Array], Array], tables: list[Array]) -> None:
        self._conclude, self._sums = conclude, ClassSums(tables)

    @classmethod
    def of(cls, plan: Plan, layers: list[Evidence]) -> "OddsTables | None":
        """None if the base is of another shape, or could contradict itself."""
        conclude, network = plan.stages[0].from_summed_effects, plan.network
        if len(plan.conclusions) > 1 or conclude is None:
            return None
        if any(len(network.atoms_under([link.premise])) > 1 for link in network.links):
            return None
        tables = []
        for layer in layers:
            if layer.class_answers is None:
                return None
            # With every other input unknown, only this layer's rules act.
            answers = np.full((len(plan.inputs), len(layer.class_answers)), np.nan)
            answers[layer.slot.row] = layer.class_answers
            blocks = np.array_split(answers, -(-answers.shape[1] // plan.block_size), axis=1)
            effects = [plan.evaluate(block).effects(plan.conclusions[0]).effect for block in blocks]
            if not all(np.isfinite(effect).all() for effect in effects):
                return None
            tables.append(np.concatenate([effect.sum(axis=0) for effect in effects]))
        return cls(conclude, tables)

    def __call__(self, classes: list[Codes]) -> Array:
        """The one band."""
        with np.errstate(under="ignore"):
            return self._conclude(self._sums(classes)[None])
