import numpy as np

from tests.support import item_names, logistic_exam, write_scores


def plain(folder):
    return [write_scores(folder / "exam.csv", logistic_exam(300, 8)[0], item_names(8, awkward=True))]


def everything(folder):
    scores, _, _, theta = logistic_exam(300, 9)
    scores = np.column_stack([scores[:, :7], scores[:, 7] + scores[:, 8]])
    people = {"sex": ["age<18", "=B1"] * 150, "hours": (theta + np.sin(np.arange(300))).round(2), "w": [1, 2, 3] * 100}
    path = write_scores(folder / "exam.csv", scores, item_names(8, awkward=True), **people)
    return [path, "--model", "rasch", "--group", "sex", "--covariates", "hours", "--weight", "w", "--plausible", "2"]


def conditional(folder):
    scores = logistic_exam(400, 10, rasch=True)[0]
    scores[::2, 0] = scores[1::2, 9] = -1
    people = {"sex": ["age<18", "age<18", "=B1", "=B1"] * 100}
    path = write_scores(folder / "exam.csv", scores, item_names(10, awkward=True), **people)
    return [path, "--method", "cml", "--group", "sex", "--overlay", "R&D,007"]


def joint(folder):
    path = write_scores(folder / "exam.csv", logistic_exam(300, 25)[0], item_names(25, awkward=True))
    return [path, "--method", "jml", "--model", "2pl"]
