"""Judging items and calibrations: DIF, implied precision, and runs side by side."""

from irtstudio.analyses.judging.compare import COMPARE
from irtstudio.analyses.judging.dif import DIF
from irtstudio.analyses.judging.precision import PRECISION
from irtstudio.analyses.shared.declaration import AnyAnalysis

ANALYSES: list[AnyAnalysis] = [DIF, PRECISION, COMPARE]
