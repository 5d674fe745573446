"""Equating, linking and reported scores."""

from irtstudio.analyses.shared.declaration import AnyAnalysis

ANALYSES: list[AnyAnalysis] = []
