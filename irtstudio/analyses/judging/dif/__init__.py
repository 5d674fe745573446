"""Differential item functioning: items that are harder for one group than for equally able people in another."""

from irtstudio.analyses.judging.dif.compute import Dif, DifOptions, compute
from irtstudio.analyses.judging.dif.present import present
from irtstudio.analyses.shared.declaration import Analysis, DataOnly

DIF = Analysis(
    "dif",
    "Check fairness (DIF)",
    "Find items that are harder for one group than for equally able people in another.",
    "dif",
    DataOnly,
    DifOptions,
    Dif,
    compute,
    present,
    name=lambda _: "DIF analysis",
)
