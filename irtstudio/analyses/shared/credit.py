"""Items that are credited to everyone: they add to raw scores, but are no evidence of ability."""

import numpy as np

from irtstudio.data.dataset import Dataset
from irtstudio.psychometrics.arrays import Bools


def credited_items(data: Dataset) -> Bools:
    return np.array([rule.credit_everyone for rule in data.rules.items], dtype=bool)
