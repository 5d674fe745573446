"""Every analysis, in the order in which the window offers them."""

from irtstudio.analyses import design, diagnosis, equating, judging
from irtstudio.analyses.calibrate import CALIBRATE
from irtstudio.analyses.classical import CLASSICAL
from irtstudio.analyses.review import REVIEW
from irtstudio.analyses.score import SCORE
from irtstudio.analyses.shared.declaration import AnyAnalysis

_LISTED: list[AnyAnalysis] = [
    CLASSICAL,
    CALIBRATE,
    REVIEW,
    SCORE,
    *judging.ANALYSES,
    *equating.ANALYSES,
    *diagnosis.ANALYSES,
    *design.ANALYSES,
]

ANALYSES = {analysis.key: analysis for analysis in _LISTED}
