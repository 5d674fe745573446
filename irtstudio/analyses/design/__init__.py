"""Designing tests: adaptive testing, assembly and simulation studies."""

from irtstudio.analyses.shared.declaration import AnyAnalysis

ANALYSES: list[AnyAnalysis] = []
