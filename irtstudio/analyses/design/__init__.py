"""Designing tests: adaptive testing, assembly and simulation studies."""

from irtstudio.analyses.design.cat import CAT
from irtstudio.analyses.design.generate import GENERATE
from irtstudio.analyses.shared.declaration import AnyAnalysis

ANALYSES: list[AnyAnalysis] = [GENERATE, CAT]
