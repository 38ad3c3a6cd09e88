import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from random_bases import BASES, case, typed
from twin import TWINS, NoAnswer

import plausibly

every_method = pytest.mark.parametrize("method", BASES)
seeded = given(random=st.randoms(use_true_random=True))


def values(base, answers):
    try:
        return {name: conclusion.value for name, conclusion in base.run(answers).items()}
    except plausibly.Contradiction:
        return None


@every_method
@seeded
def test_equals_the_exact_twin(method, random):
    text = "\n".join(BASES[method](random))
    base = plausibly.parse(text)
    for _ in range(4):
        answers = case(random, base)
        try:
            expected = {name: float(value) for name, value in TWINS[method](text, answers).values().items()}
        except NoAnswer:
            assert values(base, typed(answers)) is None, (text, answers)
        else:
            assert values(base, typed(answers)) == pytest.approx(expected, abs=1e-9), (text, answers)


@every_method
@seeded
def test_statement_order_never_matters(method, random):
    lines = BASES[method](random)
    base, shuffled = (plausibly.parse("\n".join(each)) for each in (lines, random.sample(lines, len(lines))))
    answers = typed(case(random, base))
    expected = values(base, answers)
    assert values(shuffled, answers) == (expected and pytest.approx(expected, abs=1e-12))


@every_method
@seeded
def test_knowing_nothing_changes_nothing(method, random):
    result = plausibly.parse("\n".join(line for line in BASES[method](random) if "CF0" not in line)).run()
    assert [c.value for c in result.values()] == pytest.approx([c.prior for c in result.values()], rel=1e-14)
    assert not any(conclusion.fired for conclusion in result.values())


@every_method
@seeded
def test_a_batch_equals_its_single_cases(method, random):
    base = plausibly.parse("\n".join(BASES[method](random)))
    cases = [{k: v for k, v in typed(case(random, base)).items() if k in base.inputs} for _ in range(12)]
    scored = base.score({name: [each.get(name) for each in cases] for name in base.inputs}, on_contradiction="nan")
    for row, answers in enumerate(cases):
        expected = values(base, answers) or dict.fromkeys(base.conclusions, np.nan)
        assert {name: scored[name][row] for name in expected} == pytest.approx(expected, abs=1e-12, nan_ok=True)


@every_method
@seeded
def test_changed_numbers_equal_a_rewritten_file(method, random):
    text = "\n".join(BASES[method](random))
    base = plausibly.parse(text)
    links = base.plan.network.links
    written = [n for link in links for n in _numbers(getattr(link, "strength", link)) if n.text in ("0.5", "2", "0.3")]
    if not written:
        return
    span, old = (number := random.choice(written)).span, number.value
    other = plausibly.parse(text[: span.start] + str(old * 0.75) + text[span.end :])
    answers = typed(case(random, base))
    encoded = np.array([base.plan.questionnaire.encode(answers)] * 2).T
    both = base.plan.changed({span: np.array([old, old * 0.75])}).evaluate(encoded).values
    for found, source in zip(both.T, (base, other), strict=True):
        expected = values(source, answers) or dict.fromkeys(base.conclusions, np.nan)
        assert found == pytest.approx(list(expected.values()), abs=1e-12, nan_ok=True)


def _numbers(strength):
    found = [getattr(strength, field, None) for field in ("ls", "ln", "cf", "mb", "md", "probability")]
    return [number for number in (*found, *getattr(strength, "factors", ())) if number]
