import numpy as np

from tests.support import item_names, logistic_exam, write_rows, write_scores


def keyed(folder):
    right, *_ = logistic_exam(200, 8)
    wrong = np.random.default_rng(1).choice(["A", "C", ""], right.shape, p=[0.6, 0.38, 0.02])
    names = item_names(8, awkward=True)
    key = [["item", "key", "content"], *([name, "B", "=area"] for name in names)]
    answers = write_scores(folder / "letters.csv", np.where(right, "B", wrong), names)
    return [answers, "--key", write_rows(folder / "key.csv", key)]


def booklets(folder):
    scores, *_ = logistic_exam(200, 9)
    scores[:100, :2] = scores[100:, -2:] = -1
    return [write_scores(folder / "booklets.csv", scores, item_names(9, awkward=True))]
