"""Differential item functioning: do people with the same total do equally well, whatever their group?"""

from irtstudio.psychometrics.dif.contrast import FEWEST_PEOPLE, Contrast, contrast_groups
from irtstudio.psychometrics.dif.matching import Pair

__all__ = ["FEWEST_PEOPLE", "Contrast", "Pair", "contrast_groups"]
