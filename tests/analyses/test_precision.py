"""Implied statistics against every possible paper, written out."""

from itertools import product

import numpy as np
import pytest
from scipy.special import expit

from tests.support import column, item_names, refusal, run_json, said, write_bank

BANK = {
    "a": [1.0, 2.5, 0.8, 1.3],
    "b": [-1, 0.5, "", ""],
    "c": [0, 0.2, "", ""],
    "d": [1, 0.9, "", ""],
    "b1": ["", "", 0.5, -1],
    "b2": ["", "", -0.5, 1],
    "model": ["2pl", "4pl", "gpcm", "grm"],
}


def chances(theta):
    first, second = expit(theta + 1), 0.2 + 0.7 * expit(2.5 * (theta - 0.5))
    credit = np.exp([0 * theta, 0.8 * (theta - 0.5), 1.6 * theta])
    low, high = expit(1.3 * (theta + 1)), expit(1.3 * (theta - 1))
    return [1 - first, first], [1 - second, second], credit / credit.sum(axis=0), [1 - low, low - high, high]


def every_paper(theta):
    papers = np.array(list(product(range(2), range(2), range(3), range(3))))
    return papers, np.prod([np.array(p)[x] for p, x in zip(chances(theta), papers.T, strict=True)], axis=0)


@pytest.fixture
def bank(tmp_path):
    return write_bank(tmp_path / "bank.csv", item_names(4), **BANK)


def test_the_statistics_are_those_of_all_papers(bank):
    nodes, weights = np.polynomial.hermite_e.hermegauss(150)
    papers, given_theta = every_paper(0.4 + 1.3 * nodes)
    weights, total = weights / weights.sum(), papers.sum(axis=1)
    share = given_theta @ weights
    covariance = np.cov([*papers.T, *(total - papers.T), total], aweights=share, bias=True)
    correlation = covariance / np.sqrt(np.outer(covariance.diagonal(), covariance.diagonal()))
    variance, error = covariance[-1, -1], (total**2 @ given_theta - (total @ given_theta) ** 2) @ weights
    result = run_json("precision", bank, "--mean", 0.4, "--sd", 1.3)
    summary = result["tables"]["summary"][0]
    alpha = 4 / 3 * (1 - covariance.diagonal()[:4].sum() / variance)
    assert [summary[key] for key in ("mean", "sd", "sem", "reliability", "alpha")] == pytest.approx(
        [total @ share, variance**0.5, error**0.5, 1 - error / variance, alpha], abs=1e-6
    )
    assert column(result, "items", "r_total") == pytest.approx(correlation[-1, :4], abs=1e-6)
    assert column(result, "items", "r_rest") == pytest.approx(correlation.diagonal(4)[:4], abs=1e-6)
    assert "too low for decisions" in said(result)


def test_the_curve_is_the_same_for_every_population(bank):
    theta = np.linspace(-4, 4, 81)
    papers, chance = every_paper(theta)
    total, slope = papers.sum(axis=1), (every_paper(theta + 1e-5)[1] - every_paper(theta - 1e-5)[1]) / 2e-5
    result, abler = run_json("precision", bank), run_json("precision", bank, "--mean", 1)
    assert column(result, "curve", "information") == pytest.approx((slope**2 / chance).sum(axis=0))
    assert column(result, "curve", "true_score") == pytest.approx(total @ chance)
    assert column(result, "curve", "true_score_sem") == pytest.approx(
        np.sqrt(total**2 @ chance - (total @ chance) ** 2)
    )
    assert abler["tables"]["curve"] == result["tables"]["curve"]
    assert column(result, "populations", "mean")[2] == column(abler, "summary", "mean")[0]


def test_items_can_be_left_out_down_to_one(bank):
    result = run_json("precision", bank, "--leave-out-items", "q2,q3,q4")
    (item,) = result["tables"]["items"]
    assert (item["r_total"], item["r_rest"], column(result, "summary", "alpha")) == (pytest.approx(1), None, [None])
    assert "no q9 to leave out" in refusal("precision", bank, "--leave-out-items", "q9")
    assert "Nothing of" in refusal("precision", bank, "--leave-out-items", "q1,q2,q3,q4")


def test_an_item_that_runs_backwards_is_named(tmp_path):
    bank = write_bank(tmp_path / "bank.csv", item_names(4), a=[1.5, 1.5, 1.5, -0.5], b=[-1, 0, 1, 0])
    assert column(run_json("precision", bank), "items", "flags") == ["", "", "", "runs backwards"]
