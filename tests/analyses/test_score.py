import numpy as np
import pytest

import irtstudio
from irtstudio.data.decisions import Decision
from tests.support import column, item_names, logistic_exam, refusal, run_json, said, write_bank, write_scores


@pytest.mark.parametrize("model", ["rasch", "3pl", "4pl", "grm"])
@pytest.mark.parametrize("bank", ["tables/items.csv", "report.xlsx"])
def test_an_exported_items_table_scores_people_as_its_calibration_did(tmp_path, model, bank):
    scores, *_ = logistic_exam(200, 8)
    scores[:, 7] += scores[:, 0]
    path = write_scores(tmp_path / "exam.csv", scores, item_names(8, awkward=True))
    files = "--csv", tmp_path / "tables", "--out", tmp_path / "report.xlsx", "--no-item-cards"
    calibrated = run_json("calibrate", path, "--model", model, *files)
    scored = run_json("score", path, "--bank", tmp_path / bank)
    assert column(scored, "persons", "theta") == pytest.approx(column(calibrated, "persons", "theta"), abs=1e-6)


def test_one_late_candidate_in_three_conventions(tmp_path):
    """The items mirror each other around 0.5, and so do the answers."""
    a, b, names = np.array([1.7, 0.85, 0.85, 1.7]), np.array([-0.5, 0, 1, 1.5]), item_names(4)
    late = write_scores(tmp_path / "late.csv", np.array([[1, 1, 0, 0]]))
    for columns, scaling in (({"a": a, "b": b}, 1), ({"a": a / 1.7, "b": b}, 1.7), ({"a": a, "intercept": -a * b}, 1)):
        bank = irtstudio.read_bank(write_bank(tmp_path / "bank.csv", names, **columns), scaling=scaling)
        person = irtstudio.run("score", late, bank, estimator="ml").table("persons").iloc[0]
        p = 1 / (1 + np.exp(-a * (0.5 - b)))
        assert (person.theta, person.se) == pytest.approx((0.5, (a**2 * p * (1 - p)).sum() ** -0.5), abs=1e-4)


def test_a_score_beyond_the_banks_range_is_refused(tmp_path):
    bank = write_bank(tmp_path / "bank.csv", item_names(3), b=[0, 0, 0])
    assert "p0001 has 2 on q2" in refusal(
        "score", write_scores(tmp_path / "late.csv", np.array([[1, 2, 0]])), "--bank", bank
    )


def test_an_item_that_the_bank_lacks_is_named(tmp_path):
    bank = write_bank(tmp_path / "bank.csv", item_names(5), b=np.zeros(5))
    assert "q6" in said(run_json("score", write_scores(tmp_path / "exam.csv", logistic_exam(30, 6)[0]), "--bank", bank))


def test_an_item_credited_to_everyone_adds_a_mark_but_no_ability(tmp_path):
    scores, a, b, _ = logistic_exam(150, 8)
    names, path = item_names(8), write_scores(tmp_path / "exam.csv", np.where(scores, "A", "B"))
    key = write_bank(tmp_path / "key.csv", names, key=["A"] * 8, scored=["yes"] * 7 + ["everyone"])
    words = "score", path, "--key", key, "--bank", write_bank(tmp_path / "bank.csv", names, a=a, b=b)
    credited, without = run_json(*words), run_json(*words, "--leave-out-items", "q8")
    assert column(credited, "persons", "score") == (scores[:, :7].sum(axis=1) + 1).tolist()
    assert column(credited, "persons", "theta") == pytest.approx(column(without, "persons", "theta"), abs=1e-4)
    assert "q8: credited to everyone" in said(credited)


def test_a_replayed_adaptive_test_never_gives_a_credited_item(tmp_path):
    scores, a, b, _ = logistic_exam(30, 8)
    data = irtstudio.read_responses(write_scores(tmp_path / "exam.csv", scores)).deciding(Decision("q4", "credit"))
    bank = write_bank(tmp_path / "bank.csv", item_names(8), a=a, b=b)
    given = set(irtstudio.run("cat", bank, responses=data, max_items=7).table("steps")["item"])
    assert given == set(item_names(8)) - {"q4"}
