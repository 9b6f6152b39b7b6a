"""Which figures a record can draw, and how to read each. Nothing here needs Matplotlib."""

from collections.abc import Callable
from typing import NamedTuple

from riskgain.report.lookup import Lookup
from riskgain.report.scenarios import Scenarios


class Entry(NamedTuple):
    """One figure: whether a record has anything for it, and its caption."""

    drawable: Callable[[Lookup], object]
    caption: str


def _curves(*kinds: str) -> Callable[[Lookup], bool]:
    return lambda lookup: any(map(lookup.curves, kinds))


def _screened(lookup: Lookup, measure: str) -> bool:
    rows = lookup.rows(measure)
    return lookup.record.study == "markers" and any(row.estimate is not None for row in rows)


FIGURES = {
    "roc": Entry(
        _curves("roc"), "ROC curves. The nearer the top left corner, the better the ranking."
    ),
    "auc_over_time": Entry(
        lambda lookup: lookup.several_horizons and lookup.rows("auc"),
        "The AUC at each horizon, with its interval.",
    ),
    "roc_surface": Entry(
        _curves("roc_surface"),
        "The ROC surface: the shares of the three groups classified correctly, over all pairs of "
        "cut points. The dot marks the pair that Youden's index chooses.",
    ),
    "calibration": Entry(
        _curves("calibration"),
        "Calibration. Risks that can be taken at face value lie on the diagonal. Points are "
        "tenths of risk; bars and bands are intervals. Below are the predicted risks of the "
        "patients with and without the event, each on its own scale.",
    ),
    "distribution": Entry(
        _curves("distribution"),
        "Predictions by outcome. The less the rows overlap, the better the outcomes are told "
        "apart. The end bins take in the tails.",
    ),
    "decision": Entry(
        _curves("decision"),
        "Decision curves. At your threshold, the highest line is the most useful policy.",
    ),
    "decision_gain": Entry(
        _curves("decision_gain"),
        "The difference in net benefit at each threshold, with a pointwise interval.",
    ),
    "reclassification": Entry(
        lambda lookup: lookup.tables("reclassification"),
        "Patients in each pair of risk categories, shaded by their observed risk. Those in the "
        "outlined cells keep their category.",
    ),
    "predictiveness": Entry(
        _curves("predictiveness"),
        "The predictiveness curve. Each hatched area, as a share of the grey rectangle around it, "
        "is the degree of necessity (DN2, left) or of sufficiency (DS2, right).",
    ),
    "predictiveness_by_outcome": Entry(
        _curves("predictiveness"),
        "Predictiveness by outcome. The vertical gap between the means is Tjur's coefficient; the "
        "horizontal gap at the overall risk is the above-average risk difference (AARD).",
    ),
    "predictiveness_overlay": Entry(
        lambda lookup: len(lookup.curves("predictiveness")) > 1,
        "Predictiveness curves. A steeper curve moves more patients away from the overall risk.",
    ),
    "marker_risk": Entry(
        _curves("marker_risk"), "Risk against the marker, over its distribution by outcome."
    ),
    "spline": Entry(
        _curves("spline"),
        "The effect along a curved term, with the other predictors held fixed and a pointwise "
        "interval. The dot marks the reference value, and triangles mark any knots.",
    ),
    "subgroups": Entry(
        lambda lookup: lookup.subgroups,
        "Each subgroup's estimate and interval. A grey cross is an estimate that has none.",
    ),
    "sites": Entry(
        lambda lookup: lookup.tables("sites"),
        "Each site's estimate and interval. The diamond is the mean over sites with its interval, "
        "and the bar the range to expect at a new site. A grey cross has no interval.",
    ),
    "forest": Entry(
        lambda lookup: (
            _screened(lookup, lookup.marker_measure) or len(lookup.record.comparisons) > 1
        ),
        "Each estimate, with its interval where it has one.",
    ),
    "volcano": Entry(
        lambda lookup: _screened(lookup, lookup.marker_measure),
        "The size of each marker's effect against the evidence for it. The strongest are named.",
    ),
    "necessity_sufficiency": Entry(
        lambda lookup: _screened(lookup, "dn1") and _screened(lookup, "ds1"),
        "Necessity against sufficiency. Further right, a favourable value rules the event out "
        "more surely; further up, an unfavourable one brings it about more surely.",
    ),
    "power": Entry(
        lambda lookup: Scenarios(lookup).tests,
        "The share of simulated studies in which each test rejects.",
    ),
    "null_rejection": Entry(
        lambda lookup: Scenarios(lookup).null,
        "How often each test rejects when the marker is useless. Bars reach two Monte Carlo "
        "standard errors each way; a test that holds its level is at or left of the line.",
    ),
    "precision": Entry(
        _curves("precision"),
        "Precision against the number of patients. Each dot marks where a criterion meets its "
        "target, and the line the size that meets them all.",
    ),
    "posterior": Entry(
        _curves("posterior"), "The probability of each group against the marker, with intervals."
    ),
    "likelihood_ratio": Entry(
        _curves("likelihood_ratio"),
        "How many times likelier each marker value is in a group than in the first group.",
    ),
}


def available(lookup: Lookup) -> list[str]:
    """The figures that a record can draw, in the order of a report."""
    return [name for name, entry in FIGURES.items() if entry.drawable(lookup)]
