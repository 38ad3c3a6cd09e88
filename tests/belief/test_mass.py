import json
import pickle
import random
import subprocess
import sys
from contextlib import suppress
from fractions import Fraction

import numpy as np
import pytest
from belief import twin
from hypothesis import given
from hypothesis import strategies as st

from plausibly import Contradiction, PlausiblyError
from plausibly.belief import RULE_NAMES, Frame, Mass, combine

ABC = Frame(["a", "b", "c"])
M = Mass(ABC, {"a": 0.5, ("a", "b"): 0.3})
SIX = Frame(range(6))


def test_the_rest_goes_to_the_frame():
    assert M.focal() == pytest.approx({frozenset("a"): 0.5, frozenset("ab"): 0.3, frozenset("abc"): 0.2})
    assert M.class_probability({"a", "b"}) == pytest.approx(0.8 + 2 / 3 * 0.2)
    assert Mass(ABC)[...] == 1
    assert Mass(ABC, {"a": Fraction(1, 4)})[...] == 0.75
    assert type(M["a"]) is type(M.bel("a")) is float


@pytest.mark.parametrize("wrap", [lambda value: value, lambda value: [0.1, value]])
@pytest.mark.parametrize("value", [np.nan, np.inf, -0.1, -1e-300, 0.6, 0.500001, "0.4", None, 1j])
def test_invalid_masses_are_refused(wrap, value):
    with pytest.raises(PlausiblyError, match=r"[Mm]ass"):
        Mass(ABC, {"a": 0.5, "b": wrap(value)})


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Mass(ABC, {"a": 0.5, ...: 0.4}), "add to 1, not 0.9"),
        (lambda: Mass(ABC, {"a": [[0.5, 1.5]]}), r"not 1.5 in cell \(0, 1\)"),
        (lambda: Mass(ABC, {"a": np.ma.array([0.5, 0.5], mask=[0, 1])}), "nan in row 1"),
        (lambda: Mass(ABC, {"ab": 0.5}), "A string is one label"),
        (lambda: Mass(ABC, {("a", "b"): 0.1, ("b", "a"): 0.1}), "twice"),
        (lambda: Mass(ABC, [0.5, 0.5]), "dict"),
        (lambda: Mass([1, 2], {"1": 0.5}), "different labels"),
        (lambda: Frame("abc"), "list of labels"),
        (lambda: Frame(["a", "a"]), "twice"),
        (lambda: Frame([]), "from 1"),
        (lambda: Mass.from_dense(ABC, [0.5, 0.5, 0]), "last axis of 8"),
        (lambda: Mass.from_dense(ABC, np.full(8, 0.1)), "add to 1"),
        (lambda: Mass(range(32)).to_dense(), "focal sets instead"),
        (lambda: Mass.from_bel(["a", "b"], {"a": 0.6, "b": 0.6}), "No mass function has this Bel"),
        (lambda: Mass.from_pl(["a", "b"], {"a": 0.6}), r"\{b\} has none"),
        (lambda: Mass.from_q(["a", "b"], [0.5, 0.5, 0.5, 0.5]), "empty set must be 1"),
        (lambda: M.discount(1.2), "from 0 to 1"),
        (lambda: M.entropy("shannon"), "deng"),
        (lambda: M.coarsen({"x": ["a", "b"]}), "'c' is in no group"),
        (lambda: M.coarsen({"x": ["a", "b"], "y": ["b", "c"]}), "two groups"),
        (lambda: Mass(ABC, {"a": 1}).conjunctive_weights(), "whole frame"),
        (lambda: M.at(0), "Cannot index"),
        (lambda: list(M), "not a list"),
    ],
)
def test_mistakes_are_explained(call, message):
    with pytest.raises(PlausiblyError, match=message):
        call()


def test_float32_rounding_is_neither_an_error_nor_ignorance():
    rows = np.random.default_rng(0).dirichlet([1, 1, 1], 500).astype(np.float32)
    mass = Mass(ABC, dict(zip(ABC, rows.T, strict=True)))
    assert not mass[...].any()
    assert mass.to_dense().sum(axis=-1) == pytest.approx(1, abs=1e-15)


def test_a_mass_shares_no_array_with_its_caller():
    given = np.array([[0, 0.25, 0.25, 0.5]])
    mass = Mass.from_dense(["a", "b"], given)
    for array in (given, mass["a"], mass.to_dense(), *mass.focal().values()):
        array[...] = 9
    assert mass.to_dense().tolist() == [[0, 0.25, 0.25, 0.5]]


@given(twin.masses_on(st.integers(0, 63), most=9), st.sampled_from([(), (3,)]))
def test_set_functions_match_their_definitions(source, shape):
    mass = twin.as_mass(SIX, source, shape)
    tests = {"bel": lambda s, a: s and s & a == s, "pl": lambda s, a: s & a, "q": lambda s, a: s & a == a}
    for name, counts in tests.items():
        expected = [float(sum(m for s, m in source.items() if counts(s, a))) for a in range(64)]
        dense = mass.to_dense(name)
        np.testing.assert_allclose(dense, np.broadcast_to(expected, dense.shape), rtol=1e-12)
        for a in (0, 5, 30, 63):
            assert getattr(mass, name)(SIX.subset(a)) == pytest.approx(expected[a], rel=1e-12, abs=0)


@given(twin.masses_on(st.integers(0, 63), st.integers(1, 999).map(Fraction), most=9))
def test_masses_come_back_from_each_set_function_with_no_stray_sets(source):
    mass = twin.as_mass(SIX, source, (2,))
    for name in ("bel", "pl", "q"):
        twin.assert_same(twin.last_case(getattr(Mass, f"from_{name}")(SIX, mass.to_dense(name))), source)


def test_masses_from_a_dict_of_beliefs():
    assert Mass.from_bel(["a", "b"], {"a": 0.3, "b": 0.5})[...] == pytest.approx(0.2)
    assert Mass.from_pl(["a", "b"], {"a": 0.5, "b": [0.7, 1]})["a"] == pytest.approx([0.3, 0])


def test_refining_and_coarsening():
    fine = M.refine({"a": ["a1", "a2"]})
    assert fine.frame.labels == ("a1", "a2", "b", "c")
    assert (fine["a1", "a2"], fine["a1"], fine["a1", "a2", "b"]) == (0.5, 0, 0.3)
    assert fine.coarsen({"c": "c", "a": ["a1", "a2"], "b": "b"}) == M
    assert M.coarsen({"x": ["a", "c"], "y": ["b"]})[...] == pytest.approx(0.5)
    assert M.refine({"b": range(100)})[("a", *range(100))] == 0.3


def test_conditioning_on_the_impossible():
    mass = Mass(ABC, {"a": [1, 0.5]})
    with pytest.raises(Contradiction, match=r"\{b\} has no plausibility in row 0"):
        mass.condition("b")
    assert mass.condition("b", on_conflict="mark")["b"] == pytest.approx([np.nan, 1], nan_ok=True)


def test_entropy_of_a_large_frame_does_not_overflow():
    assert Mass(range(2000)).entropy("deng") == 2000


EXAMPLES = [
    M,
    Mass(["轴承", 2, 2.5], {2: 1 / 3, (): 0.1}),
    Mass(range(200), {199: np.random.default_rng(0).random((2, 3))}),
    Mass(ABC, {"a": np.zeros((0, 2))}),
    Mass.from_dense(SIX, np.random.default_rng(0).dirichlet(np.ones(64), 3)),
    combine([Mass(ABC, {"a": [1, 0.3]}), Mass(ABC, {"b": 1})], on_conflict="mark"),
]


@pytest.mark.parametrize("mass", EXAMPLES)
def test_json_and_pickle_are_exact(mass):
    json.loads(mass.to_json(), parse_constant=pytest.fail)
    assert Mass.from_json(mass.to_json()) == mass == pickle.loads(pickle.dumps(mass))
    assert mass != mass.discount(0.5) or 0 in mass.shape


def test_pickles_hold_little_but_the_masses():
    assert len(pickle.dumps(M)) < 250
    assert len(pickle.dumps(Mass(range(200), {7: np.full(1000, 0.5)}))) < 2 * 8000 + 1200
    assert len(pickle.dumps(Mass.from_dense(range(12), np.full(4096, 1 / 4096)))) < 8 * 4096 + 500


def test_damaged_json_is_refused_cleanly():
    rng = random.Random(0)
    texts = [M.to_json(), EXAMPLES[-1].to_json(), combine([Mass(ABC, {"a": 0.9})] * 400).to_json()]
    accepted = 0
    for _ in range(1500):
        text = rng.choice(texts)
        at = rng.randrange(len(text))
        piece = rng.choice(["", "9", "-", "null", "[]", '"a"', "1e999", "{}", "[1]"])
        with suppress(PlausiblyError):
            mass = Mass.from_json(text[:at] + piece + text[at + rng.randrange(6) :])
            assert np.all((np.abs(mass.to_dense().sum(axis=-1) - 1) < 1e-8) | mass.contradicted)
            accepted += 1
    assert accepted


@pytest.mark.parametrize("rule", RULE_NAMES)
def test_an_empty_batch_is_a_batch(rule):
    empty = Mass(ABC, {"a": np.zeros(0)})
    result = combine([empty, empty], rule)
    assert result.pignistic()["a"].shape == result.entropy().shape == result.decide().index.shape == (0,)


def test_printing():
    assert repr(M) == "<Mass on a, b, c | {a}: 0.5, {a, b}: 0.3, Θ: 0.2>"
    assert "shape (2,) | {a}: 0.1 to 0.4, Θ: 0.6 to 0.9" in repr(Mass(ABC, {"a": [0.1, 0.4]}))
    assert "44 lighter sets" in repr(EXAMPLES[4])
    assert "1 in total conflict" in repr(EXAMPLES[5])
    page = Mass(["<b>", "x"], {"<b>": 0.5})._repr_html_()
    assert "<td>{&lt;b&gt;}</td><td>0.5</td>" in page
    assert "<b>" not in page


def test_importing_needs_only_numpy():
    code = "import sys, plausibly.belief; print(*{'scipy', 'polars', 'rich', 'click'} & set(sys.modules))"
    assert not subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout.strip()
