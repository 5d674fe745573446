"""Equating, linking and reported scores."""

from irtstudio.analyses.equating.compute import Equating, compute
from irtstudio.analyses.equating.grades import GRADES
from irtstudio.analyses.equating.link import LINK
from irtstudio.analyses.equating.options import EquateOptions
from irtstudio.analyses.equating.present import present
from irtstudio.analyses.equating.reporting_tables import people_grades
from irtstudio.analyses.shared.declaration import Analysis, AnyAnalysis, DataOnly
from irtstudio.analyses.shared.evidence import Grades
from irtstudio.data.bank import Bank

EQUATE = Analysis(
    "equate",
    "Equate forms",
    "Make scores on different forms comparable, and carry the pass mark from one to the next.",
    "equating",
    DataOnly,
    EquateOptions,
    Equating,
    compute,
    present,
    name=lambda _: "Equating",
    provides={Bank: lambda fit, _: fit.bank, Grades: lambda fit, options: people_grades(fit.reported, options)},
)

ANALYSES: list[AnyAnalysis] = [GRADES, EQUATE, LINK]
