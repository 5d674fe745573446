"""Cognitive diagnosis, and finding the Q-matrix."""

from irtstudio.analyses.shared.declaration import AnyAnalysis

ANALYSES: list[AnyAnalysis] = []
