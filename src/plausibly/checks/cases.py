"""The GIVEN and EXPECT lines."""

import math
from collections.abc import Iterator

from plausibly.engine.answers import Questionnaire
from plausibly.engine.inputs import Refusal
from plausibly.language import write_name
from plausibly.methods import Method
from plausibly.methods.interface import out_of_range
from plausibly.model import Expect, Given, Start
from plausibly.problems import Flaw, error, warning
from plausibly.spelling import Names, did_you_mean, listing, quoted


def flaws(method: Method, questionnaire: Questionnaire) -> Iterator[Flaw]:
    network = method.network
    answers: dict[int, tuple[str, float]] = {}
    for given in network.all(Given):
        try:
            found, row, form = questionnaire.with_form(questionnaire.slot(given.name), given.form)
            number = found.encode(given.answer, form)
        except Refusal as refusal:
            starts = given.form == "CF" and given.name in network.links_to and Start in method.shapes
            advice = f"For a starting value, write CF0({write_name(given.name)})." if starts else refusal.advice
            yield error("answer", given.span, refusal.problem, advice, given.name)
            continue
        answer = (form, math.inf if math.isnan(number) else number)
        if answers.setdefault(row, answer) != answer:
            yield error("repeated", given.span, f"{quoted(found.name)} is answered twice.", "Keep one answer.")
        elif found.is_unlisted(given.answer):
            yield warning("value", given.span, found.unlisted_note(given.answer), "Check its spelling.")

    conclusions = [output for name in network.links_to for output in method.outputs(name)]
    names = Names(conclusions)
    for expect in network.all(Expect):
        yield from out_of_range(expect.value, "The expected value", method.low, 1)
        if names.find(expect.name) is None:
            fix = f"The conclusions are {listing(conclusions)}.{did_you_mean(expect.name, conclusions)}"
            yield error("name", expect.span, f"{quoted(expect.name)} is not a conclusion.", fix, expect.name)
