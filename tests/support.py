"""Simulated exams, and ways of running the product on them."""

import csv
import json
from contextlib import redirect_stderr, redirect_stdout
from io import StringIO

import numpy as np

from irtstudio.cli import main

# Text that some layer or other would take for markup, a formula or a number.
AWKWARD = ["age<18", "=A1", "007", "R&D"]


def logistic_exam(people=400, items=10, seed=0, guess=0.0, rasch=False, mean=0.0):
    """Scores, and the true a, b and θ. It uses none of the product's code."""
    rng = np.random.default_rng(seed)
    a = np.ones(items) if rasch else rng.uniform(0.8, 2.0, items)
    b, theta = np.linspace(-1.5, 1.5, items), rng.normal(mean, 1, people)
    chance = guess + (1 - guess) / (1 + np.exp(-a * (theta[:, None] - b)))
    return (rng.random(chance.shape) < chance).astype(np.int8), a, b, theta


def item_names(count, awkward=False):
    names = [f"q{number}" for number in range(1, count + 1)]
    return names[:2] + AWKWARD + names[2 + len(AWKWARD) :] if awkward else names


def write_rows(path, rows, **dialect):
    with path.open("w", newline="", encoding=dialect.pop("encoding", "utf-8")) as stream:
        csv.writer(stream, **dialect).writerows(rows)
    return path


def score_rows(scores, names=None, **columns):
    """A header and a row for each person. A negative score is a blank."""
    names = names or item_names(scores.shape[1])
    ids = columns.pop("id", [f"p{number:04d}" for number in range(1, len(scores) + 1)])
    rows = [["id", *columns, *names]]
    for row, answers in enumerate(np.asarray(scores).tolist()):
        cells = ["" if not isinstance(value, str) and value < 0 else value for value in answers]
        rows.append([ids[row], *(values[row] for values in columns.values()), *cells])
    return rows


def write_scores(path, scores, names=None, **columns):
    return write_rows(path, score_rows(scores, names, **columns))


def write_bank(path, names, **columns):
    return write_rows(path, [["item", *columns], *zip(names, *columns.values(), strict=True)])


def command(*words):
    """The exit status, standard output and standard error of `irtstudio run`."""
    out, err = StringIO(), StringIO()
    with redirect_stdout(out), redirect_stderr(err):
        status = main(["run", *map(str, words)])
    return status, out.getvalue(), err.getvalue()


def run_json(*words):
    status, out, err = command(*words, "--json")
    assert status == 0, err
    return json.loads(out)


def refusal(*words):
    status, out, err = command(*words)
    assert (status, out) == (2, "")
    return err


def column(result, table, key):
    return [row[key] for row in result["tables"][table]]


def said(result):
    return "\n".join(finding["message"] for finding in result["findings"])
