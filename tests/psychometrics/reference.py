"""The models written out slowly and directly, as independent answers for the tests."""

import numpy as np
from scipy.special import expit, logsumexp, softmax

THETA = np.linspace(-10, 10, 401)


def curves(theta, a, b, c=0.0, d=1.0, graded=False):
    """Categories × points, for one item."""
    z = a * (np.atleast_1d(theta) - np.atleast_1d(b)[:, None])
    edge = np.ones((1, z.shape[1]))
    if len(z) == 1:
        right = c + (d - c) * expit(z)
        return np.vstack([1 - right, right])
    if graded:
        return -np.diff(np.vstack([edge, expit(z), 0 * edge]), axis=0)
    return softmax(np.vstack([0 * edge, z.cumsum(axis=0)]), axis=0)


def all_curves(items, theta):
    return [
        curves(theta, items.a[j], items.b[j, : items.steps[j]], items.c[j], items.d[j], items.graded[j])
        for j in range(len(items))
    ]


def log_likelihoods(scores, items, theta):
    """People × points."""
    tables = (np.log(np.maximum(each, 1e-300)) for each in all_curves(items, theta))
    return sum(np.where(own[:, None] >= 0, table[own], 0) for own, table in zip(scores.T, tables, strict=True))


def marginal_loglik(scores, items, mean=0.0, sd=1.0, weights=1.0):
    prior = -(((THETA - np.c_[mean]) / np.c_[sd]) ** 2) / 2
    prior = prior - logsumexp(prior, axis=1, keepdims=True)
    return np.sum(weights * logsumexp(log_likelihoods(scores, items, THETA) + prior, axis=1))


def gradient_and_hessian(function, at, step=2e-4):
    moves = step * np.eye(len(at))
    up, down = (np.array([function(at + sign * move) for move in moves]) for sign in (1, -1))
    middle = function(at)
    hessian = np.diag(up - 2 * middle + down)
    for i, j in zip(*np.triu_indices(len(at), 1), strict=True):
        both = function(at + moves[i] + moves[j]) + function(at - moves[i] - moves[j])
        hessian[i, j] = hessian[j, i] = (both - 2 * middle - hessian[i, i] - hessian[j, j]) / 2
    return (up - down) / (2 * step), hessian / step**2
