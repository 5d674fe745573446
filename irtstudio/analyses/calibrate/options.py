"""What can be chosen in a calibration."""

from dataclasses import dataclass, fields
from typing import Any, Literal

from irtstudio.analyses.shared.declaration import Selection, responses, seed_option, source
from irtstudio.analyses.shared.persons import estimator_option, plausible_option
from irtstudio.data.bank import Bank
from irtstudio.data.dataset import Dataset
from irtstudio.psychometrics.mml import Model, Priors
from irtstudio.psychometrics.scoring import Estimator
from irtstudio.results.options import option

MODELS: dict[Model, str] = {
    "rasch": "Rasch: items differ in difficulty",
    "1pl": "1PL: one estimated slope for all",
    "2pl": "2PL: items differ in slope too",
    "3pl": "3PL: with guessing",
    "4pl": "4PL: with guessing and slips",
    "grm": "Graded: for rating scales",
}
_WITH_SLOPES = ("2pl", "3pl", "4pl", "grm")


def _prior(name: str, label: str, help: str, limits: tuple[float, float], models: tuple[str, ...]) -> Any:
    needs = {"priors": ("weak",), "model": models}
    return option(getattr(Priors, name), label, help, limits=limits, advanced=True, only_with=needs)


@dataclass(frozen=True)
class CalibrateInputs:
    data: Dataset = responses()
    anchors: Bank | None = source(
        "Fixed items", "Items that keep their banked values, and set the scale.", default=None
    )


@dataclass(frozen=True)
class CalibrateOptions(Selection):
    model: Model = option(
        "2pl",
        "Model",
        "Rasch needs about 100 people, the 2PL 250 and the 3PL 1,000. Items with several marks get partial credit.",
        choices=MODELS,
    )
    method: Literal["mml"] = option(
        "mml",
        "Method",
        "How the items are estimated.",
        choices={"mml": "Marginal likelihood (MML)"},
        advanced=True,
    )
    estimator: Estimator = estimator_option()
    groups: bool = option(True, "A population for each group", "Lets groups differ in mean and spread.", advanced=True)
    regression: bool = option(True, "Use the covariates", "Lets ability depend on the covariates.", advanced=True)
    plausible: int = plausible_option()
    priors: Literal["weak", "none"] = option(
        "weak",
        "Priors",
        "Weak priors keep small samples and guessing finite. Rasch and 1PL items need none, and get none.",
        choices={"weak": "Weak", "none": "None"},
        advanced=True,
    )
    slope_mean: float = _prior("slope_mean", "Slope prior: mean", "A normal prior on a.", (0, 5), _WITH_SLOPES)
    slope_sd: float = _prior("slope_sd", "Slope prior: SD", "Smaller is stronger.", (0.01, 100), _WITH_SLOPES)
    intercept_sd: float = _prior(
        "intercept_sd", "Intercept prior: SD", "A normal prior around 0 on −a × b.", (0.1, 1000), _WITH_SLOPES
    )
    guess: float = _prior(
        "guess", "Guessing prior: mode", "About 1 ÷ the number of options.", (0.01, 0.55), ("3pl", "4pl")
    )
    guess_weight: float = _prior(
        "guess_weight",
        "Guessing prior: weight",
        "A beta prior worth this many answers.",
        (0, 1e6),
        ("3pl", "4pl"),
    )
    upper: float = _prior("upper", "Ceiling prior: mode", "The likeliest value of d.", (0.65, 0.999), ("4pl",))
    upper_weight: float = _prior(
        "upper_weight", "Ceiling prior: weight", "A beta prior worth this many answers.", (0, 1e6), ("4pl",)
    )
    max_iterations: int = option(
        500, "Most iterations", "The estimation gives up after this many.", limits=(1, 100_000), advanced=True
    )
    seed: int = seed_option()

    @property
    def model_name(self) -> str:
        return MODELS[self.model].partition(":")[0]

    @property
    def item_priors(self) -> Priors | None:
        if self.priors == "none" or self.model not in _WITH_SLOPES:
            return None
        return Priors(**{each.name: getattr(self, each.name) for each in fields(Priors)})
