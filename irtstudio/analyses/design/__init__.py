"""Designing tests: adaptive testing, assembly and simulation studies."""

from irtstudio.analyses.design.assemble import ASSEMBLE
from irtstudio.analyses.design.cat import CAT
from irtstudio.analyses.design.compare import COMPARE
from irtstudio.analyses.design.generate import GENERATE
from irtstudio.analyses.design.study import STUDY
from irtstudio.analyses.shared.declaration import AnyAnalysis

ANALYSES: list[AnyAnalysis] = [GENERATE, CAT, COMPARE, ASSEMBLE, STUDY]
