"""Classical item analysis."""

from irtstudio.analyses.classical.compute import ItemAnalysis, compute
from irtstudio.analyses.classical.options import ClassicalOptions
from irtstudio.analyses.classical.present import present
from irtstudio.analyses.shared.declaration import Analysis, DataOnly

CLASSICAL = Analysis(
    "classical",
    "Item analysis",
    "Check each item and its key, and see how reliable the total score is.",
    "item-analysis",
    DataOnly,
    ClassicalOptions,
    ItemAnalysis,
    compute,
    present,
)
