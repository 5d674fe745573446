import numpy as np

from tests.support import item_names, logistic_exam, write_scores


def plain(folder):
    scores, *_ = logistic_exam(400, 10)
    scores[1::4, 3] = 0
    return [write_scores(folder / "exam.csv", scores, item_names(10, True), sex=["f", "m"] * 200), "--group", "sex"]


def everything(folder):
    scores, *_ = logistic_exam(600, 11)
    scores = np.column_stack([scores[:, :9], scores[:, 9] + scores[:, 10]])
    scores[:300, 0] = scores[300:, 1] = scores[::17, 5] = -1
    people = {"region": ["age<18", "=A1", "007"] * 200, "w": [1, 2, 3, 2] * 150}
    path = write_scores(folder / "exam.csv", scores, item_names(10, awkward=True), **people)
    return [path, "--group", "region", "--weight", "w"]
