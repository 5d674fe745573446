"""Calibrations side by side."""

from irtstudio.analyses.judging.compare.compute import CompareInputs, CompareOptions, Comparison, compute
from irtstudio.analyses.judging.compare.present import present
from irtstudio.analyses.shared.declaration import Analysis

COMPARE = Analysis(
    "compare",
    "Compare calibrations",
    "See which model accounts best for the answers, and whether the items' parameters agree.",
    "comparing",
    CompareInputs,
    CompareOptions,
    Comparison,
    compute,
    present,
    name=lambda _: "Comparison",
)
