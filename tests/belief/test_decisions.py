import pytest

from plausibly import PlausiblyError
from plausibly.belief import Mass

ABC = ["a", "b", "c"]


def test_each_criterion_can_choose_differently():
    mass = Mass(ABC, {"a": 0.4, "b": 0.1, ("b", "c"): 0.5})
    assert [mass.decide(by).choice for by in ("pignistic", "bel", "pl")] == ["a", "a", "b"]
    assert str(mass.decide("interval_dominance")) == "undecided: a, b, c"
    assert str(Mass(ABC, {"a": 0.7}).decide("interval_dominance")) == "decided: a"


def test_rounding_does_not_break_a_tie():
    decision = Mass(ABC, {"a": 0.3, "b": 0.1, ("b", "c"): 0.2}).decide("pl")
    assert (str(decision), decision.choice, decision.index) == ("tie: a, b", None, -1)


def test_tiny_scores_are_not_a_tie():
    assert Mass(ABC, {"a": 1e-30, "b": 2e-30}).decide("bel").choice == "b"


def test_a_batch():
    decision = Mass(ABC, {"a": [0.6, 0.2, 0], "c": [0.1, 0.2, 0.5]}).decide()
    assert decision.choice.tolist() == ["a", None, "c"]
    assert decision.index.tolist() == [0, -1, 2]
    assert str(decision) == "a: 1, c: 1, tie: 1"


def test_a_utility_table():
    mass = Mass(["ok", "worn"], {"ok": 0.7, "worn": 0.1})
    utilities = {"run": {"worn": -100, "ok": 10}, "repair": [-15, -5]}
    assert mass.decide(utilities=utilities).lower == pytest.approx({"run": -12, "repair": -13})
    bounds = mass.decide("interval_dominance", utilities)
    assert bounds.lower == pytest.approx({"run": -23, "repair": -14})
    assert bounds.upper == pytest.approx({"run": -1, "repair": -12})
    assert bounds.status == "undecided"
    assert mass.decide("bel", utilities).choice == "repair"


@pytest.mark.parametrize("row", [{"ok": 1}, [1], [1, float("nan")], {"ok": 1, "torn": 2}, 3])
def test_an_incomplete_utility_table_is_refused(row):
    with pytest.raises(PlausiblyError):
        Mass(["ok", "worn"]).decide(utilities={"run": row})
