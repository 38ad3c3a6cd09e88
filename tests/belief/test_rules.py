import pickle
from fractions import Fraction
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from belief import twin
from hypothesis import given, settings
from hypothesis import strategies as st

from plausibly import Contradiction, PlausiblyError
from plausibly.belief import RULE_NAMES, Frame, Mass, TotalConflict, combine, conflict, distance

ABC = Frame(["a", "b", "c"])
SOURCES = st.lists(twin.masses_on(st.integers(1, 7), most=4), min_size=1, max_size=4)
SHAPES = st.sampled_from([(), (2, 2), (130,)])


@pytest.fixture(params=[(), (3,), (130,)], ids=["single", "few", "many"])
def mass(request):
    """Builds a Mass on a, b, c. The shapes lead down different paths."""
    return lambda **given: Mass(ABC, {tuple(k): np.full(request.param, v)[()] for k, v in given.items()})


@pytest.mark.parametrize("rule", twin.RULES)
@settings(max_examples=40)
@given(SOURCES, SHAPES)
def test_rules_match_exact_fractions(rule, sources, shape):
    expected = twin.RULES[rule](sources, 7)
    result = combine([twin.as_mass(ABC, source, shape) for source in sources], rule, on_conflict="mark")
    assert np.all(result.contradicted == (not expected))
    if expected:
        twin.assert_same(twin.last_case(result), expected)


@given(SOURCES, SHAPES)
def test_plain_dempster_conflict_and_distance_match_exact_fractions(sources, shape):
    masses = [twin.as_mass(ABC, source, shape) for source in sources]
    assert conflict(masses) == pytest.approx(float(twin.conjunctive(sources).get(0, 0)), rel=1e-9, abs=1e-307)
    assert distance(masses[0], masses[-1]) == pytest.approx(float(twin.distance(sources[0], sources[-1])))
    if expected := twin.dempster(sources):
        twin.assert_same(twin.last_case(combine(masses)), expected)
    else:
        with pytest.raises(TotalConflict):
            combine(masses)


@given(st.lists(st.tuples(twin.masses_on(st.integers(0, 6)), twin.WEIGHTS), min_size=1, max_size=3), SHAPES)
def test_cautious_and_bold_match_exact_fractions(drawn, shape):
    sources = [twin.average([source, {7: 1}], [1 / (1 + open_), open_ / (1 + open_)]) for source, open_ in drawn]
    expected = twin.cautious(sources, 7)
    for rule, flip in [("cautious", 0), ("bold", 7)]:
        found = combine([twin.as_mass(ABC, twin.complement(source, flip), shape) for source in sources], rule)
        for subset in range(8):
            assert found[ABC.subset(subset ^ flip)] == pytest.approx(float(expected.get(subset, 0)), abs=1e-11)


def test_cautious_keeps_a_tiny_mass_and_invents_none():
    first, second = Mass(ABC, {"a": 1e-40, ("a", "b"): 0.3}), Mass(ABC, {("a", "b"): 0.6})
    for order in permutations([first, second, first]):
        twin.assert_same(twin.last_case(combine(order, "cautious")), {1: 1e-40, 3: 0.6, 7: 0.4})


@pytest.mark.parametrize("rule", RULE_NAMES)
def test_a_batch_of_different_cases_equals_its_singles_in_any_order_and_frame(rule):
    rng = np.random.default_rng(1)
    dense = rng.random((3, 140, 8)) * (rng.random((3, 140, 8)) < 0.5)
    dense[..., [0, 7]] += 0.1
    batches = [Mass.from_dense(ABC, part) for part in dense / dense.sum(axis=-1, keepdims=True)]
    together = combine(batches, rule).to_dense()
    assert together.sum(axis=-1) == pytest.approx(1)
    for row in (0, 77, 139):
        singles = [batch.at(row) for batch in batches]
        singles[1] = Mass(["c", "a", "b"], singles[1].focal())
        assert combine(singles[::-1], rule).to_dense() == pytest.approx(together[row], abs=1e-13)


@pytest.mark.parametrize("rule", [rule for rule in RULE_NAMES if rule != "bold"])
@pytest.mark.parametrize("size", [31, 32, 63, 64, 200])
def test_labels_that_no_source_names_change_nothing(rule, size):
    def result(labels):
        given = [{"a": 0.5, ("a", "b"): 0.2}, {"b": 0.3, ("b", "c"): 0.4}, {"c": 0.6}]
        masses = [Mass(labels, source) for source in given]
        return combine(masses[: 2 if rule == "distance_weighted" else 3], rule)

    small, large = result(["a", "b", "c", "d"]), result([*range(size - 3), "c", "b", "a"])
    for subset in ["a", "b", "c", ("a", "b"), ("a", "b", "c"), ..., ()]:
        assert large[subset] == pytest.approx(small[subset], abs=1e-15)


@pytest.mark.parametrize("size", [6, 11])
@pytest.mark.parametrize("rare", [1, 1e-30, 1e-200])
def test_dense_sources_keep_small_masses(size, rare):
    rng = np.random.default_rng(size)
    dense = rng.random((2, 2**size))
    dense[:, 1::2] *= rare
    dense[:, 2::4] = 0
    dense /= dense.sum(axis=1, keepdims=True)
    sets = np.arange(2**size)
    # Scaled up, so that the reference does not underflow.
    products = np.outer(dense[0] * 1e100, dense[1] * 1e100)
    expected = np.bincount((sets[:, None] & sets).ravel(), products.ravel())
    expected[0] = 0
    result = combine([Mass.from_dense(range(size), part) for part in dense])
    assert result.to_dense() == pytest.approx(expected / expected.sum(), rel=1e-9, abs=1e-307)
    assert result.condition(0)[0] == 1


def test_evidential_reasoning_with_all_weight_on_one_source_is_that_source():
    first, second = (Mass.from_dense(range(7), row) for row in np.random.default_rng(0).dirichlet(np.ones(128), 2))
    result = combine([first, second], "evidential_reasoning", weights=[1, 0])
    assert result.to_dense() == pytest.approx(first.normalised().to_dense())


def test_a_thousand_classes():
    source = Mass(range(1000), dict.fromkeys(range(1000), np.full(3, 0.0009)))
    k = 1000 * 999 * 0.0009**2
    assert conflict([source, source]) == pytest.approx(k)
    assert combine([source, source])[...] == pytest.approx(0.01 / (1 - k))


def test_alternating_sources_stay_even(mass):
    assert combine([mass(a=0.9), mass(b=0.9)] * 16)["a"] == pytest.approx(0.5, abs=1e-12)


@given(st.lists(twin.masses_on(st.sampled_from([1, 6, 7])), min_size=1, max_size=3))
def test_many_single_sources_match_exact_fractions(sources):
    sources = [*sources, *[{1: Fraction(1, 2), 7: Fraction(1, 2)}] * 40]
    masses = [twin.as_mass(ABC, source) for source in sources]
    if expected := twin.dempster(sources):
        twin.assert_same(twin.last_case(combine(masses)), expected)
    else:
        with pytest.raises(TotalConflict):
            combine(masses)


def test_a_label_below_the_smallest_float_recovers(mass):
    sources = [mass(a=0.9)] * 1000 + [mass(b=0.9)] * 1000
    assert combine(sources)["a"] == pytest.approx(0.5, abs=1e-11)
    assert combine(sources, "conjunctive").normalised()["a"] == pytest.approx(0.5, abs=1e-11)


def test_it_also_recovers_one_update_at_a_time_and_through_storage(mass):
    state, for_a, for_b = mass(), mass(a=0.999), mass(b=0.999)
    for _ in range(150):
        state = combine([state, for_a])
    assert state[...] == pytest.approx(0, abs=0)
    state = Mass.from_json(pickle.loads(pickle.dumps(state.discount(1))).to_json())
    for _ in range(150):
        state = combine([state, for_b])
    assert state["a"] == pytest.approx(0.5, abs=1e-11)


@pytest.mark.parametrize("e", [1e-5, 1e-12, 1e-200])
def test_the_only_survivor_gets_everything(mass, e):
    assert combine([mass(a=1 - e, c=e), mass(b=1 - e, c=e)])["c"] == pytest.approx(1, abs=0)


def test_small_remainders_count(mass):
    assert combine([mass(a=1 - 1e-10), mass(b=1 - 1e-8)])["a"] == pytest.approx(0.990099, abs=1e-6)


def test_a_remainder_that_is_only_rounding_cannot_hide_total_conflict(mass):
    assert 0.7 + 0.2 + 0.1 < 1
    with pytest.raises(Contradiction):
        combine([mass(a=0.7, b=0.2, ab=0.1), mass(c=1.0)])


@pytest.mark.parametrize(("rule", "expected"), [("yager", 0.276), ("pcr6", 0.627916)])
def test_order_never_matters(mass, rule, expected):
    for order in permutations([mass(a=0.8), mass(b=0.7), mass(a=0.6)]):
        assert combine(order, rule)["a"] == pytest.approx(expected, abs=5e-7)


def test_total_conflict_names_the_sources_that_cause_it():
    frame = Frame(["flu", "cold"])
    sources = {"x": Mass(frame, {"flu": 0.5}), "lab": Mass(frame, {"flu": 1}), "nurse": Mass(frame, {"cold": 1})}
    with pytest.raises(Contradiction, match=r": 'lab' allows only \{flu\}, 'nurse' allows only \{cold\}\."):
        combine(sources)
    with pytest.raises(TotalConflict, match=r"source 2 .* source 3") as caught:
        combine(sources.values())
    assert pickle.loads(pickle.dumps(caught.value)).sources == (1, 2)


def test_total_conflict_in_a_batch_names_its_rows_or_marks_them():
    sources = [Mass(ABC, {"a": [0.5, 1, 0.2, 1]}), Mass(ABC, {"b": 1})]
    with pytest.raises(Contradiction, match="rows 1, 3"):
        combine(sources)
    marked = combine(sources, on_conflict="mark")
    assert marked.contradicted.tolist() == [False, True, False, True]
    later = [marked, marked.discount(0.5), marked.condition("b"), Mass.from_json(marked.to_json())]
    later += [combine([Mass(ABC, {"b": 0.5}), marked.discount(0.5)], rule) for rule in RULE_NAMES if rule != "bold"]
    for result in later:
        assert np.isnan(result.bel("c")).tolist() == [False, True, False, True]
    assert np.isnan(distance(sources[0], marked)).tolist() == [False, True, False, True]
    assert marked.decide().status.tolist() == ["decided", "contradiction"] * 2
    assert marked.at(1).contradicted


@pytest.mark.parametrize("rule", ["dempster", "disjunctive", "yager", "murphy"])
def test_combining_along_an_axis(rule):
    a, b = np.random.default_rng(0).random((2, 4, 11)) / 2
    expected = combine([Mass(ABC, {"a": a[:, i], "b": b[:, i]}) for i in range(11)], rule)
    assert combine(Mass(ABC, {"a": a, "b": b}), rule, axis=-1).to_dense() == pytest.approx(expected.to_dense())


def test_total_conflict_along_an_axis_names_the_readings():
    with pytest.raises(Contradiction, match=r"source 2 .* source 5"):
        combine(Mass(ABC, {"a": [0, 1, 0, 0, 0], "b": [0, 0, 0, 0.5, 1]}), axis=0)


def test_weights_and_reliabilities_may_go_by_name():
    sources = {"x": Mass(ABC, {"a": 1}), "y": Mass(ABC, {"b": 1})}
    assert combine(sources, "average", weights={"y": 3, "x": 1})["b"] == 0.75
    assert combine(sources, reliabilities={"y": 0.5, "x": 0.8})["a"] == pytest.approx(float(Fraction(2, 3)))


@pytest.mark.parametrize("rule", ["pcr5", "pcr6"])
def test_too_much_work_is_refused_with_a_rule_that_can_do_it(rule):
    sources = [Mass(ABC, {"a": 0.3, "b": 0.3})] * 2000
    with pytest.raises(PlausiblyError, match=r"too many.*'average' can do it.*'murphy' often can"):
        combine(sources, rule)
    assert combine(sources, "murphy")["a"] == pytest.approx(0.5)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda m: combine([m, m], "dempsters"), "Did you mean 'dempster'"),
        (lambda m: combine([]), "no sources"),
        (lambda m: combine(m, "yager"), "as a list"),
        (lambda m: combine([m, {"a": 1}]), "source 2"),
        (lambda m: combine([m, m], weights=[1, 2]), "takes no weights"),
        (lambda m: combine([m, m], "average", weights=[1]), "2 weights"),
        (lambda m: combine([m, m], "average", weights=[1, -1]), "at least 0"),
        (lambda m: combine([m, m], reliabilities=[1, 8.8]), "8.8"),
        (lambda m: combine([m, m], on_conflict="ignore"), "raise, mark"),
        (lambda m: combine([m, Mass(["a", "b", "d"])]), "'c', 'd'"),
        (lambda m: combine([m.discount([1, 1]), m.discount([1, 1, 1])]), "shapes"),
        (lambda m: combine([m, Mass(ABC, {"a": 1})], "cautious"), "source 2 needs some mass on the whole"),
        (lambda m: combine([m, m], "bold"), "empty set"),
        (lambda m: combine(m, axis=0), "axis"),
        (lambda m: combine(m.discount([1, 1]), axis=0.0), "axis"),
        (lambda m: combine(m, m), "as a list"),
        (lambda m: combine([m, m], "average", weights={3, 1}), "a list"),
        (lambda m: m.refine(["a"]), "as a dict"),
        (lambda m: m.coarsen(["a"]), "as a dict"),
        (lambda m: m.discount(10**400), "too large"),
    ],
)
def test_mistakes_are_explained(call, message):
    with pytest.raises(PlausiblyError, match=message):
        call(Mass(ABC, {"a": 0.5}))


def test_evidential_reasoning_on_a_thousand_classes():
    sources = [Mass(range(1000), dict.fromkeys(range(1000), share)) for share in (0.0009, 0.0005)]
    first, second, open_first, open_second = 0.00045, 0.00025, 0.55, 0.75
    label = (first + open_first) * (second + open_second) - open_first * open_second
    unassigned = open_first * open_second - 0.25
    result = combine(sources, "evidential_reasoning")
    assert [result[7], result[...]] == pytest.approx(np.array([label, unassigned]) / (1000 * label + unassigned))


def test_a_series_of_weights_or_reliabilities_goes_by_name():
    sources = {"x": Mass(ABC, {"a": 1}), "y": Mass(ABC, {"b": 1})}
    assert combine(sources, "average", weights=pd.Series({"y": 3, "x": 1}))["b"] == 0.75
    assert combine(sources, "average", weights=pd.Series([1, 3]))["b"] == 0.75
    assert combine(sources, reliabilities=pd.Series({"y": 0, "x": 1}))["a"] == 1
    with pytest.raises(PlausiblyError, match="matched by name"):
        combine(sources, reliabilities=pd.Series({"y": 0, "z": 1}))


@pytest.mark.parametrize("reliabilities", [0.5, [0.2, 0.9, 1], [[0.1, 0.2], 0.9, 1]])
def test_reliabilities_and_conflict_along_an_axis(reliabilities):
    batch = Mass(ABC, {"a": [[0.5, 0.1, 0], [0.2, 0.3, 0.4]], "b": 0.4})
    readings = [batch.at(slice(None), i) for i in range(3)]
    expected = combine(readings, reliabilities=reliabilities).to_dense()
    assert combine(batch, axis=1, reliabilities=reliabilities).to_dense() == pytest.approx(expected)
    assert conflict(batch, axis=1) == pytest.approx(conflict(readings))


@pytest.mark.parametrize(
    ("given", "rest"),
    [
        ({"a": np.float32(1 - 2**-23)}, 2**-23),
        ({"a": np.float16(1 - 2**-10)}, 2**-10),
        ({"a": 1 - 2**-30, "b": np.zeros(2, np.float32)}, 2**-30),
    ],
)
def test_a_lone_mass_in_a_narrow_float_is_not_rounded_up_to_certainty(given, rest):
    assert Mass(ABC, given)[...] == pytest.approx(rest)
    assert combine([Mass(ABC, given), Mass(ABC, {"c": 1})])["c"] == pytest.approx(1)
