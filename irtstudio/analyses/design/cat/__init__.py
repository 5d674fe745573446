"""The simulator of computerized adaptive tests."""

from irtstudio.analyses.design.cat.compute import CatRun, compute
from irtstudio.analyses.design.cat.measures import outcome_of
from irtstudio.analyses.design.cat.options import CatInputs, CatOptions
from irtstudio.analyses.design.cat.present import present
from irtstudio.analyses.design.outcome import Outcome
from irtstudio.analyses.shared.declaration import Analysis

CAT = Analysis(
    "cat",
    "Simulate an adaptive test (CAT)",
    "See how long, how precise and how secure an adaptive test from a bank would be.",
    "adaptive-testing",
    CatInputs,
    CatOptions,
    CatRun,
    compute,
    present,
    name=lambda options: f"CAT ({options.in_brief})",
    provides={Outcome: outcome_of},
)
