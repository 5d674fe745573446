"""Simulated tests of skills. It uses none of the product's code."""

from itertools import product

import numpy as np

from tests.support import item_names, write_rows, write_scores

SKILLS = ["add", "a<b", "=carry"]
Q = np.array(3 * [[1, 0, 0], [0, 1, 0], [0, 0, 1]] + 2 * [[1, 1, 0], [1, 0, 1], [0, 1, 1]] + [[1, 1, 1]])
NAMES = item_names(len(Q), awkward=True)


def ideal(patterns, q, rule="dina"):
    return patterns @ q.T == q.sum(axis=1) if rule == "dina" else patterns @ q.T > 0


def all_patterns(attributes):
    """In the order of their binary numbers, with the first attribute as the lowest bit."""
    return np.array(list(product([0, 1], repeat=attributes)))[:, ::-1]


def skills_exam(people=600, q=Q, rule="dina", seed=0, missing=0.0):
    """Scores, and the true patterns, guesses and slips."""
    rng = np.random.default_rng(seed)
    patterns = (rng.normal(0, 0.5, (people, 1)) + rng.normal(size=(people, q.shape[1])) > 0).astype(int)
    guess, slip = np.linspace(0.08, 0.22, len(q)), np.linspace(0.2, 0.07, len(q))
    scores = (rng.random((people, len(q))) < np.where(ideal(patterns, q, rule), 1 - slip, guess)).astype(np.int8)
    scores[rng.random(scores.shape) < missing] = -1
    return scores, patterns, guess, slip


def write_q(path, q=Q, names=NAMES, skills=SKILLS, unknown=()):
    rows = [[names[j], *([""] * len(row) if j in unknown else row)] for j, row in enumerate(np.asarray(q).tolist())]
    return write_rows(path, [["item", *skills], *rows])


def write_exam(folder, people=600, **columns):
    return write_scores(folder / "exam.csv", skills_exam(people)[0], NAMES, **columns)


def draft():
    """Q with the row of q10 wrong, and the rows that are to count as unknown."""
    q = Q.copy()
    q[9] = [1, 0, 0]
    return {"q": q, "unknown": range(11, len(Q))}
