"""The tables and figures of a calibration."""

import numpy as np

from irtstudio.analyses.calibrate import advice
from irtstudio.analyses.calibrate.compute import Calibration
from irtstudio.analyses.calibrate.options import CalibrateOptions
from irtstudio.analyses.shared import curves, persons
from irtstudio.analyses.shared.parameters import bank_table
from irtstudio.psychometrics.arrays import ratio
from irtstudio.results import headings
from irtstudio.results.result import Result
from irtstudio.results.tables import Heading, Table, filled, flag_words

RESIDUAL_SD = Heading("residual_sd", "Residual SD", "The spread of ability that covariates leave unexplained.", 3)
MEAN = Heading("mean", "Mean ability", "The group's mean θ, free of measurement error.", 3)
SE_MEAN = Heading("se_mean", "SE of the mean", "The standard error of the group's mean.", 3)
SD = Heading("sd", "SD of ability", "The spread of θ in the group, free of measurement error.", 3)
TERM = Heading("term", "Covariate", "The covariate, or one of its values.")
EFFECT = Heading("estimate", "Effect", "The change in θ for one more unit of the covariate.", 4)
SE_EFFECT = Heading("se", "Standard error", "An effect within two of these of 0 may be chance.", 4)
RMSD = Heading(
    "rmsd",
    "Misfit (RMSD)",
    "The typical gap between the observed points and the curve; under 0.08 is good.",
    3,
)
FIXED = Heading("fixed", "Fixed", "Whether the item kept its banked values.")


def present(fit: Calibration, options: CalibrateOptions) -> Result:
    bank, flags = fit.bank, advice.item_flags(fit)
    words, takers = flag_words(flags), fit.counts.sum(axis=1)
    more = [
        headings.FLAGS.of(words),
        headings.TAKERS.of(takers),
        headings.ITEM_MEAN.of(ratio(fit.counts @ np.arange(fit.counts.shape[1]), takers)),
        *([] if fit.observed is None else [RMSD.of(fit.observed.rmsd)]),
        *filled(FIXED.of(fit.anchored.tolist())),
    ]
    tables = [_summary(fit), bank_table(bank, fit.estimate.errors, more)]
    findings = [*advice.findings(fit, options, flags), *fit.notes]
    figures = curves.whole_test_figures(bank.items, bank.population)
    if fit.scores is not None:
        tables.append(persons.persons_table(fit.scores))
        findings += persons.person_findings(fit.scores, bank.items)
        figures.append(persons.distribution_figure(fit.scores, figures[0].x))
    return Result(
        advice.verdict(fit, options, int(np.count_nonzero(words))),
        findings,
        [*tables, *_population_tables(fit)],
        figures,
        bank.names,
        lambda index: curves.item_figures(bank.names[index], index, bank.items, bank.population, fit.observed),
    )


def _summary(fit: Calibration) -> Table:
    estimate = fit.estimate
    deviance = -2 * estimate.loglik
    columns = [
        headings.PERSONS.of(fit.persons),
        headings.ITEMS.of(len(fit.counts)),
        headings.CONVERGED.of(estimate.converged),
        persons.RELIABILITY.of(np.nan if fit.scores is None else fit.scores.reliability),
        RESIDUAL_SD.of(estimate.population.residual_sd[0]),
        headings.LOGLIK.of(estimate.loglik),
        headings.PARAMETERS.of(estimate.parameters),
        headings.AIC.of(deviance + 2 * estimate.parameters),
        headings.BIC.of(deviance + np.log(estimate.population.size.sum()) * estimate.parameters),
        headings.ITERATIONS.of(estimate.iterations),
    ]
    return Table("summary", "Summary", columns)


def _population_tables(fit: Calibration) -> list[Table]:
    population = fit.estimate.population
    columns = [
        headings.GROUP.of(fit.groups),
        headings.PERSONS.of(population.size.round(6)),
        MEAN.of(population.mean),
        *filled(SE_MEAN.of(population.se_mean)),
        SD.of(population.sd),
        *([RESIDUAL_SD.of(population.residual_sd)] if fit.terms else []),
    ]
    note = "The fixed items set the scale." if fit.anchored.any() else "The first group sets the scale."
    tables = [Table("population", "Population", columns, note)]
    if fit.terms:
        effects = [TERM.of(fit.terms), EFFECT.of(population.effects), SE_EFFECT.of(population.se_effects)]
        tables.append(Table("regression", "Covariates", effects))
    return tables
