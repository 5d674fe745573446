"""Runs a calibration, and scores the people with it."""

from dataclasses import dataclass

import numpy as np

from irtstudio.analyses.calibrate.options import CalibrateInputs, CalibrateOptions
from irtstudio.analyses.shared.declaration import Work
from irtstudio.analyses.shared.persons import PersonScores, check_draws, raw_scores, score_people
from irtstudio.analyses.shared.preparation import design_population, prepare
from irtstudio.data.bank import Bank
from irtstudio.psychometrics.arrays import Bools, Floats
from irtstudio.psychometrics.mml import MmlFit, fit_mml
from irtstudio.psychometrics.observed import ObservedCurves, observe_curves
from irtstudio.psychometrics.scoring import plausible_values
from irtstudio.results.findings import Finding


@dataclass(frozen=True, eq=False)
class Calibration:
    """`counts` is items × scores. Parts that nobody asked for are None."""

    bank: Bank
    estimate: MmlFit
    anchored: Bools
    counts: Floats
    persons: int
    groups: tuple[str, ...]
    terms: tuple[str, ...]
    scores: PersonScores | None
    observed: ObservedCurves | None
    notes: tuple[Finding, ...]


def compute(inputs: CalibrateInputs, options: CalibrateOptions, work: Work) -> Calibration:
    progress, whole = work.progress, options.select(inputs.data)
    progress.part(0, 0, "Preparing")()
    check_draws(len(whole.roster), options.plausible)
    prepared = prepare(whole, inputs.anchors)
    data, scores = prepared.data, prepared.scores
    design = design_population(data, scores, options.groups, options.regression)
    estimate = fit_mml(
        scores,
        options.model,
        design.people,
        anchors=prepared.anchors,
        priors=options.item_priors,
        max_iterations=options.max_iterations,
        progress=progress.part(0.05, 0.75, "Estimating the items"),
    )
    items, overall = estimate.items, estimate.population.overall
    prior = estimate.population.prior(design.people)

    scored = observed = draws = None
    if work.wants("persons", "summary"):
        # One prior for all, so that a person's score never depends on their group or covariates.
        stage = progress.part(0.75, 0.88, "Scoring the people")
        abilities = score_people(data, scores, items, options.estimator, overall, stage)
        if options.plausible:
            stage = progress.part(0.88, 0.92, "Drawing plausible values")
            draws = plausible_values(
                scores, items, prior, options.plausible, np.random.default_rng(options.seed), stage
            )
        scored = PersonScores(whole.roster, *raw_scores(whole), options.estimator, abilities, draws)
    if work.wants("items", "fit"):
        observed = observe_curves(
            scores, items, prior, design.people.weights, progress.part(0.92, 1, "Checking the fit")
        )

    content = tuple(rule.content for rule in data.rules.items)
    name = f"the {options.model_name} calibration of {data.name}"
    bank = Bank(name, data.items, items, content, (float(overall.mean), float(overall.sd)))
    notes = (*prepared.findings, *design.findings)
    return Calibration(
        bank,
        estimate,
        prepared.anchored,
        prepared.counts,
        len(scores),
        design.groups,
        design.terms,
        scored,
        observed,
        notes,
    )
