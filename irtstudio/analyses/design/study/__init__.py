"""Simulation studies: how many people and anchors a calibration needs."""

from irtstudio.analyses.design.study.compute import Study, compute
from irtstudio.analyses.design.study.options import PRESETS, StudyInputs, StudyOptions
from irtstudio.analyses.design.study.present import present
from irtstudio.analyses.shared.declaration import Analysis

STUDY = Analysis(
    "study",
    "Plan a sample (simulation study)",
    "Find out how many people and anchors a calibration needs, and which estimator to trust.",
    "simulation-studies",
    StudyInputs,
    StudyOptions,
    Study,
    compute,
    present,
    name=lambda options: PRESETS[options.preset] if options.preset else "Simulation study",
)
