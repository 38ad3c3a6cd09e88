"""A base compiled once, and what it gives for a block of cases. One case is a block of one."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from plausibly.arrays import Array, Mask
from plausibly.engine.answers import Questionnaire
from plausibly.engine.atoms import InputAtoms
from plausibly.engine.wiring import Wiring
from plausibly.methods.interface import Effects, Method, Stage, Work
from plausibly.model import Given, Premise, Span
from plausibly.problems import Source

#: Numbers in the matrix of one block: enough to outweigh the cost of a call, few enough to stay in cache.
_BLOCK_CELLS = 1 << 20


class Plan:
    """Immutable, and safe to evaluate from several threads. The base must have passed its checks."""

    def __init__(self, source: Source, method: Method, questionnaire: Questionnaire) -> None:
        self.source, self.method, self.questionnaire = source, method, questionnaire
        self.network = network = method.network
        self.inputs = questionnaire.inputs
        self.input_atoms = InputAtoms(method)
        self.wiring = Wiring(network, self.input_atoms)
        self.stages: list[Stage[Any]] = []
        for names in network.levels:
            stage = method.stage(sorted(names, key=lambda name: len(network.links_to[name])), self.wiring)
            self.wiring.conclude(stage)
            self.stages.append(stage)

        #: Each conclusion, in the order of the file, with the name that its links lead to.
        self.subjects = {output: name for name in network.links_to for output in method.outputs(name)}
        self.conclusions = tuple(self.subjects)
        self.rows = {output: row for row, output in enumerate(self.conclusions)}
        #: The conclusions that no rule builds on.
        self.goals = tuple(output for output, name in self.subjects.items() if name not in network.evidence)
        #: The stage of each conclusion, and its position there.
        self.places = {o: (s, i) for s, stage in enumerate(self.stages) for i, o in enumerate(stage.outputs)}
        self._stage_rows = [np.array([self.rows[output] for output in stage.outputs]) for stage in self.stages]
        #: How many cases to evaluate at once.
        self.block_size = max(64, min(16_000, _BLOCK_CELLS // (self.wiring.height + len(network.links))))

    @cached_property
    def given(self) -> dict[str, str]:
        """The case on the GIVEN lines."""
        case = {}
        for given in self.network.all(Given):
            slot = self.questionnaire.slot(given.name)
            case[f"C({slot.input.name})" if given.form == "C" else slot.input.name] = given.answer
        return case

    @cached_property
    def given_numbers(self) -> list[float]:
        """That case, encoded."""
        return self.questionnaire.encode(self.given)

    def changed(self, numbers: Mapping[Span, float | Array]) -> "Plan":
        """The plan with other strengths or priors, keyed by where each is written. They are not checked.

        A number may be an array with a value for each case of the block that is then evaluated.
        """
        method = type(self.method)(self.network, numbers)
        with np.errstate(all="ignore"):
            return Plan(self.source, method, self.questionnaire)

    def in_file_order(self, by_stage: Sequence[Array]) -> Array:
        """One array for each stage, as one with a row for each of `conclusions`."""
        ordered = np.empty((len(self.conclusions), by_stage[0].shape[1]))
        for rows, values in zip(self._stage_rows, by_stage, strict=True):
            ordered[rows] = values
        return ordered

    # Certain evidence has an infinite logarithm, and a contradiction is NaN.
    @np.errstate(all="ignore")
    def evaluate(self, answers: Array) -> "Evaluation":
        """Work encoded answers, which have a row for each input and a column for each case."""
        rows = np.empty((self.wiring.height, answers.shape[1]))
        works: list[Work[Any]] = [self.input_atoms.work(rows, answers)]
        for step in self.wiring.steps:
            step(rows, works)
        return Evaluation(self, answers, works)


class Evaluation:
    """`values` has a row for each of `plan.conclusions`. All of a contradictory case's values are NaN."""

    def __init__(self, plan: Plan, answers: Array, works: list[Work[Any]]) -> None:
        self.plan, self.answers, self.works = plan, answers, works
        self.values = self.plan.in_file_order([work.value for work in works[1:]])
        self.contradictory: Mask = np.isnan(np.add.reduce(self.values))
        if np.count_nonzero(self.contradictory):
            self.values[:, self.contradictory] = np.nan

    def _at(self, conclusion: str) -> tuple[Stage[Any], Work[Any], int]:
        stage, output = self.plan.places[conclusion]
        return self.plan.stages[stage], self.works[stage + 1], output

    def detail(self, field: str) -> Array:
        """One of the method's `details`, shaped as `values`."""
        by_stage = [stage.detail(work, field) for stage, work in zip(self.plan.stages, self.works[1:], strict=True)]
        detail = self.plan.in_file_order(by_stage)
        detail[:, self.contradictory] = np.nan
        return detail

    def extras(self, conclusion: str, case: int = 0) -> dict[str, Any]:
        stage, work, output = self._at(conclusion)
        return stage.extras(work, output, case)

    @np.errstate(all="ignore")
    def effects(self, conclusion: str) -> Effects:
        """What each link did to a conclusion, in every case."""
        stage, work, output = self._at(conclusion)
        return stage.effects(work, output)

    @np.errstate(all="ignore")
    def fired(self, conclusion: str) -> Mask:
        """The cases in which any link acted on a conclusion."""
        stage, work, output = self._at(conclusion)
        return stage.fired(work, output)

    @np.errstate(all="ignore")
    def trace(self, conclusion: str, case: int = 0) -> Any:
        """The intermediate numbers behind a conclusion, as the method's own `Trace`."""
        stage, work, output = self._at(conclusion)
        return stage.trace(work, output, case)

    @np.errstate(all="ignore")
    def degrees(self, premises: Sequence[Premise]) -> Array:
        """The degree of any premises that are made of the base's own atoms."""
        wiring = Wiring(self.plan.network, self.plan.input_atoms)
        for stage in self.plan.stages:
            wiring.offer(stage)
        wanted = wiring.rows(premises)
        rows = np.empty((wiring.height, self.answers.shape[1]))
        for step in wiring.steps:
            step(rows, self.works)
        return rows[wanted]

    @np.errstate(all="ignore")
    def contradiction(self, case: int = 0) -> str:
        """Why a contradictory case has no answer."""
        for stage, work in zip(self.plan.stages, self.works[1:], strict=True):
            for output in np.flatnonzero(np.isnan(work.value[:, case])):
                return f"The evidence contradicts itself: {stage.clash(work, int(output), case)}."
        raise ValueError(f"case {case} is not contradictory")
