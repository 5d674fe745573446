"""The figures of a set of items on the ability scale."""

from collections.abc import Sequence

import numpy as np

from irtstudio.psychometrics.arrays import Floats, ratio
from irtstudio.psychometrics.items import Items
from irtstudio.psychometrics.observed import ObservedCurves
from irtstudio.results.figures import GREY, Axis, Figure, Series, from_zero
from irtstudio.results.headings import THETA

MOST_CATEGORY_CURVES = 8


def ability_axis(population: tuple[float, float]) -> tuple[Axis, Floats]:
    """An axis that holds a population with this mean and SD, and points along it."""
    mean, reach = round(population[0]), max(4, np.ceil(3.2 * population[1]))
    return Axis(THETA.title, (mean - reach, mean + reach)), np.linspace(mean - reach, mean + reach, 81)


def whole_test_figures(items: Items, population: tuple[float, float]) -> list[Figure]:
    axis, theta = ability_axis(population)
    information = items.information(theta).sum(axis=0)
    sem = ratio(1, np.sqrt(information))
    return [
        Figure(
            "information",
            "Test information",
            axis,
            from_zero("Information", information),
            [Series("Information", theta, information)],
            "The test measures best where the curve is highest. It should be high at the pass mark.",
        ),
        Figure(
            "sem",
            "Standard error of measurement",
            axis,
            from_zero("Standard error of θ", np.minimum(sem, 5 * np.nanmin(np.append(sem, 10)))),
            [Series("Standard error", theta, sem, colour=1)],
            "How far an estimate of ability is typically from the truth.",
        ),
        Figure(
            "characteristic",
            "Test characteristic curve",
            axis,
            Axis("Expected raw score", (0, float(items.steps.sum()))),
            [Series("Expected score", theta, items.true_score(theta), colour=2)],
            "The raw score that people of each ability get on average, on all the items.",
        ),
    ]


def item_figures(
    name: str,
    index: int,
    items: Items,
    population: tuple[float, float],
    observed: ObservedCurves | None = None,
) -> Sequence[Figure]:
    axis, theta = ability_axis(population)
    item = items.take([index])
    top = int(item.steps[0])
    curve = [Series("Model", theta, item.true_score(theta))]
    if observed is not None:
        curve.append(Series("Observed", observed.theta[index], observed.mean_score[index], "points"))
    figures = [
        Figure(
            "curve",
            f"{name}: characteristic curve",
            axis,
            Axis("Chance of being right" if top == 1 else "Mean score", (0, top)),
            curve,
            "Each point is an equal share of the people. The points should lie close to the curve.",
        )
    ]
    if 1 < top < MOST_CATEGORY_CURVES:
        series = [Series(f"Score {k}", theta, p, colour=k) for k, p in enumerate(item.probabilities(theta)[0])]
        if observed is not None:
            series += [
                Series("", observed.theta[index], observed.shares[index, k], "points", k) for k in range(top + 1)
            ]
        caption = "Each score should be the likeliest somewhere along the scale."
        figures.append(
            Figure(
                "categories",
                f"{name}: category curves",
                axis,
                Axis("Chance of the score", (0, 1)),
                series,
                caption,
            )
        )
    own, average = item.information(theta)[0], items.information(theta).mean(axis=0)
    figures.append(
        Figure(
            "item_information",
            f"{name}: information",
            axis,
            from_zero("Information", np.append(own, average)),
            [Series("This item", theta, own), Series("Average item", theta, average, "dashed", GREY)],
            "What the item adds to the precision of the test at each ability.",
        )
    )
    return figures
