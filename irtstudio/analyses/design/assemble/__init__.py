"""Automatic assembly of fixed forms."""

from dataclasses import replace

from irtstudio.analyses.design.assemble.compute import Assembly, compute
from irtstudio.analyses.design.assemble.options import AssembleInputs, AssembleOptions
from irtstudio.analyses.design.assemble.present import present
from irtstudio.analyses.shared.declaration import Analysis
from irtstudio.data.bank import Bank


def _as_bank(fit: Assembly, options: AssembleOptions) -> Bank | None:
    return replace(fit.bank, name=f"the form assembled from {fit.bank.name}") if options.forms == 1 else None


ASSEMBLE = Analysis(
    "assemble",
    "Assemble a form",
    "Pick the fewest items that measure as well as you need, or the best form of a given length.",
    "assembly",
    AssembleInputs,
    AssembleOptions,
    Assembly,
    compute,
    present,
    name=lambda options: f"{options.forms} forms" if options.forms > 1 else "Form",
    provides={Bank: _as_bank},
)
