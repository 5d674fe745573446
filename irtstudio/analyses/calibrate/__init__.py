"""Calibration: putting items and people on one scale."""

from irtstudio.analyses.calibrate.compute import Calibration, compute
from irtstudio.analyses.calibrate.options import CalibrateInputs, CalibrateOptions
from irtstudio.analyses.calibrate.present import present
from irtstudio.analyses.shared.declaration import Analysis
from irtstudio.data.bank import Bank

CALIBRATE = Analysis(
    "calibrate",
    "Calibrate items (IRT)",
    "Put items and people on one ability scale, and see where the test measures well.",
    "calibration",
    CalibrateInputs,
    CalibrateOptions,
    Calibration,
    compute,
    present,
    name=lambda options: f"{options.model_name} calibration",
    provides={Bank: lambda fit, _: fit.bank},
)
