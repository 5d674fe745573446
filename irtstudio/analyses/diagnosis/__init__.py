"""Cognitive diagnosis, and finding the Q-matrix."""

from irtstudio.analyses.diagnosis import diagnose, diagnose_result, search, search_result
from irtstudio.analyses.diagnosis.inputs import DiagnosisInputs
from irtstudio.analyses.shared.declaration import Analysis, AnyAnalysis

DIAGNOSE = Analysis(
    "diagnose",
    "Diagnose people's skills",
    "Report which attributes each person has mastered, from a complete Q-matrix (DINA or DINO).",
    "diagnosis",
    DiagnosisInputs,
    diagnose.DiagnoseOptions,
    diagnose.Diagnosis,
    diagnose.compute,
    diagnose_result.present,
    name=lambda options: f"{options.model.upper()} diagnosis",
)
QMATRIX = Analysis(
    "qmatrix",
    "Find or check a Q-matrix",
    "Find the attributes behind the items whose rows are unknown, and check the known rows (LROE).",
    "diagnosis",
    DiagnosisInputs,
    search.SearchOptions,
    search.Search,
    search.compute,
    search_result.present,
    name=lambda options: "Q-matrix search",
)

ANALYSES: list[AnyAnalysis] = [DIAGNOSE, QMATRIX]
