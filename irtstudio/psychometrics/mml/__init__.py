"""Marginal maximum likelihood: the one engine for every item model and population."""

from irtstudio.psychometrics.mml.engine import MmlFit, fit_mml
from irtstudio.psychometrics.mml.item_side import Anchors, Model, Priors
from irtstudio.psychometrics.mml.population import People, PopulationFit

__all__ = ["Anchors", "MmlFit", "Model", "People", "PopulationFit", "Priors", "fit_mml"]
