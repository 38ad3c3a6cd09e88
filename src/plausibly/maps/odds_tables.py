"""A short cut for bases such as a study's, whose rules each read one layer and multiply the odds."""

import numpy as np

from plausibly.arrays import Array
from plausibly.engine.plan import Plan
from plausibly.maps.classes import ClassSums, Codes
from plausibly.maps.evidence import Evidence
from plausibly.methods.prospector import OddsStage


class OddsTables:
    """The engine works each class of each layer once, and a cell adds up the log factors of its classes."""

    def __init__(self, stage: OddsStage, tables: list[Array]) -> None:
        self._stage, self._sums = stage, ClassSums(tables)

    @classmethod
    def of(cls, plan: Plan, layers: list[Evidence]) -> "OddsTables | None":
        """None if the base is of another shape, or could contradict itself."""
        stage, network = plan.stages[0], plan.network
        if len(plan.conclusions) > 1 or not isinstance(stage, OddsStage):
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
        return cls(stage, tables)

    def __call__(self, classes: list[Codes]) -> Array:
        """The one band."""
        with np.errstate(under="ignore"):
            return self._stage.conclude(np.empty(0), self._sums(classes)[None]).value
