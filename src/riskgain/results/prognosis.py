"""The rows and curves of a prognosis."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from riskgain.measures import sources
from riskgain.numerics.jit import Array
from riskgain.records import Curve, Estimate, MeasureInfo
from riskgain.records.estimate import finite
from riskgain.results.curves import curve

MEASURES = {
    "posterior": MeasureInfo(
        "Probability of each group",
        "The chance that a patient with this marker value belongs to the group.",
        "prognosis",
        "estimate",
        sources=[sources.BIRKETT],
    ),
    "likelihood_ratio": MeasureInfo(
        "Likelihood ratio",
        "How many times as common this marker value is in one group as in the other.",
        "prognosis",
        "estimate",
        sources=[sources.BIRKETT],
    ),
}


def prognosis_rows(chances: Array, ratios: Array, labels: Sequence[str]) -> Iterator[Estimate]:
    """Each group's probability and each pair's likelihood ratio, at one value of the marker."""
    pairs = [f"{worse} vs {better}" for better, worse in combinations(labels, 2)]
    for measure, names, found in (
        ("posterior", labels, chances),
        ("likelihood_ratio", pairs, ratios),
    ):
        for name, limits in zip(names, found[:, 0].T, strict=True):
            value, lower, upper = map(finite, limits)
            note = (
                "The value never occurs in the second of these groups." if value is None else None
            )
            yield Estimate(
                measure,
                group=name,
                estimate=value,
                apparent=value,
                lower=lower,
                upper=upper,
                note=note,
            )


def prognosis_curves(
    name: str, axis: Array, chances: Array, ratios: Array, labels: Sequence[str], shares: Array
) -> Iterator[Curve]:
    """The same, along the marker. The ratios are against the first group."""

    def series(found: Array) -> dict[str, Array]:
        return {"marker": axis} | dict(zip(("estimate", "lower", "upper"), found, strict=True))

    for g, label in enumerate(labels):
        yield curve(
            "posterior",
            series(chances[:, :, g]),
            {"prevalence": shares[g]},
            model=name,
            group=label,
            axis=name,
        )
    for g, label in enumerate(labels[1:]):
        yield curve(
            "likelihood_ratio",
            series(ratios[:, :, g]),
            model=name,
            group=f"{label} vs {labels[0]}",
            axis=name,
        )
