"""Simulated forms with common items. None of the product's code is used."""

from dataclasses import dataclass

import numpy as np

from tests.support import write_scores


@dataclass
class Sat:
    """`numbers` are the form's items in the whole pool."""

    scores: np.ndarray
    numbers: np.ndarray
    theta: np.ndarray
    covariate: np.ndarray


def sit_forms(means, people=1000, length=20, anchors=8, model="rasch", seed=0, drift=0.0, top=1):
    """A chain: each form ends with the anchors that start the next. The first anchor drifts on the second form."""
    rng, stride, forms = np.random.default_rng(seed), length - anchors, []
    pool = stride * len(means) + anchors
    aimed_at = np.interp(np.arange(pool), stride * np.arange(len(means)) + length / 2, means)
    b = aimed_at + np.resize([-1.2, 0.4, -0.4, 1.2, 0.0, -0.8, 0.8], pool)
    a = np.ones(pool) if model == "rasch" else rng.uniform(0.9, 1.8, pool)
    for form, mean in enumerate(means):
        numbers, covariate = np.arange(length) + form * stride, rng.normal(size=people)
        theta = mean + 0.5 * covariate + np.sqrt(0.75) * rng.normal(size=people)
        logit = a[numbers] * (theta[:, None] - b[numbers] - drift * ((numbers == stride) & (form == 1)))
        if top == 1:
            guess = 0.2 * (model == "3pl")
            scores = rng.random(logit.shape) < guess + (1 - guess) / (1 + np.exp(-logit))
        else:
            odds = np.exp(np.cumsum([0 * logit, *(logit + step for step in np.linspace(0.6, -0.6, top))], axis=0))
            scores = (rng.random(logit.shape) > np.cumsum(odds / odds.sum(axis=0), axis=0)[:-1]).sum(axis=0)
        forms.append(Sat(scores.astype(np.int8), numbers, theta, covariate))
    return forms


def write_forms(folder, forms, names=None, covariate=False):
    """A file for each form: f0.csv, f1.csv, ... Items are q0, q1, ... unless `names` has another."""
    return [
        write_scores(
            folder / f"f{number}.csv",
            form.scores,
            [(names or {}).get(j, f"q{j}") for j in form.numbers],
            id=[f"p{number}-{row}" for row in range(len(form.scores))],
            **({"hours": form.covariate.round(3)} if covariate else {}),
        )
        for number, form in enumerate(forms)
    ]
