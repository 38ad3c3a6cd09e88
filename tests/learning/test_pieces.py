import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse, stats
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from plausibly.learning.charts import chart
from plausibly.learning.counting import independence
from plausibly.learning.cuts import range_codes, round_cuts, roundest, telling_cuts
from plausibly.learning.logistic import Outcomes, Regression, indicators
from plausibly.learning.measures import auc
from plausibly.learning.sampling import sample

FINITE = st.floats(allow_nan=False, allow_infinity=False)


@pytest.mark.parametrize(
    ("low", "high", "cut"), [(37.2, 43.9, 40), (2, 3, 3), (-1, 2, 0), (0.112, 0.119, 0.115), (-1260, -1110, -1200)]
)
def test_roundest(low, high, cut):
    assert roundest(low, high) == cut


@given(st.lists(FINITE, min_size=2, max_size=40), st.integers(2, 9), st.sampled_from([0, 0.5]))
def test_no_range_is_empty(values, ranges, by_width):
    values = np.array(values)
    cuts = round_cuts(values, ranges, by_width=by_width)
    assert len(cuts) < ranges
    assert set(range_codes(values, cuts)) == set(range(len(cuts) + 1))


def test_a_threshold_is_found_and_noise_has_none():
    random = np.random.default_rng(0)
    x = random.uniform(0, 100, 2000)
    assert telling_cuts(x, (x >= 37).astype(int)) == [37]
    assert telling_cuts(x, random.integers(0, 2, 2000)) == []


@pytest.mark.parametrize("classes", [2, 4])
def test_the_joint_fit_is_ridge_logistic_regression(classes):
    random = np.random.default_rng(1)
    columns = [random.integers(-1, 4, 400) for _ in range(3)]
    labels = (columns[0] + random.integers(0, 2, 400)) % classes
    weights = random.uniform(0.5, 2, 400)
    design = indicators(columns, [4, 4, 4])
    hits = (labels == np.arange(classes)[classes == 2 :, None]) * weights
    outcomes = Outcomes(hits, weights, exclusive=classes > 2)
    found = Regression(design, sparse.eye_array(12).tocsr(), outcomes, np.zeros(len(hits))).fit(2.0, tolerance=1e-12)
    peer = LogisticRegression(C=0.5, fit_intercept=False, tol=1e-9).fit(design, labels, weights)
    assert pytest.approx(peer.coef_, abs=1e-3) == found[:, 0].T


def test_auc_with_ties_and_chi_squared():
    random = np.random.default_rng(2)
    values, truth = random.integers(0, 5, 200).astype(float), random.random(200) < 0.3
    assert auc(values, ~truth, truth) == pytest.approx(roc_auc_score(truth, values))
    table = random.integers(1, 30, (4, 3))
    assert independence(table.astype(float)) == pytest.approx(stats.chi2_contingency(table)[:2])


def test_a_sample_keeps_a_rare_class_whole_and_the_totals():
    labels = np.repeat([0, 1, 2], [9000, 12, 3000])
    rows, weights = sample(labels, 500)
    assert np.bincount(labels[rows]).tolist() == [244, 12, 244]
    assert np.bincount(labels[rows], weights) == pytest.approx([9000, 12, 3000])


def test_a_chart_keeps_text_as_text():
    def draw(canvas):
        canvas.subplots().bar(["花岗岩 $x^$", '<b id="a">'], [1, 2])

    svg = chart(draw).svg
    assert "花岗岩 $x^$" in svg and '&lt;b id="a"&gt;' in svg and "http" not in svg
    assert svg == chart(draw).svg
