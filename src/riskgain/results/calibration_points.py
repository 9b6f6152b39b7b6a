"""The points of a calibration plot: each tenth of risk, with its own observed risk and interval."""

import numpy as np

from riskgain.cohort.cohort import Masses
from riskgain.inference import intervals
from riskgain.inference.concentration import concentration
from riskgain.measures.banding import band_risks, bands, in_order, tenths
from riskgain.measures.views import View, ranking
from riskgain.numerics.jit import Array
from riskgain.numerics.product_limit import inverse_survival, survival_influence

#: Ties can leave a tenth much smaller than that. Under this share, it joins a neighbour.
_LEAST_SHARE = 0.025


def calibration_points(view: View, level: float) -> dict[str, Array]:
    fine = bands(view)
    ends = tenths(view)
    # A long run of ties is a group of its own, wherever it starts.
    starts = fine.under(fine.ordered[ends - 1])
    wanted = np.r_[ends, starts[ends - starts > len(view.cohort) / 10]]
    groups = fine.coarsened(wanted, int(_LEAST_SHARE * len(view.cohort)))
    risks = band_risks(view, view.p[0])[fine.places()]
    cells = np.empty(len(view.cohort), np.uint16)
    cells[ranking(view.predictions).order[0]] = groups.places()
    return {
        "predicted": groups.means(risks, in_order(view, view.masses.w[0])),
        **observed_risks(view.masses, cells, level),
        "n": np.diff(groups.boundaries),
    }


def observed_risks(masses: Masses, cells: Array, level: float) -> dict[str, Array]:
    """Each cell's own Kaplan-Meier (Aalen-Johansen) risk, with Wilson's interval."""
    cohort, w, size = masses.cohort, masses.w[0], int(cells.max()) + 1
    own = w * cohort.signs
    if cohort.censored:
        own *= inverse_survival(masses.w, cohort.lost, cells[None], size)[0]
    events, weight = np.maximum(own, 0), np.bincount(cells, w)
    risk = np.minimum(np.bincount(cells, events) / weight, 1)
    influence = events - w * risk[cells]
    if cohort.censored:
        influence += survival_influence(events, w, cohort.lost, cells, size)
    influence /= weight[cells]
    variance = np.array(
        [
            intervals.variance(masses, (influence * (cells == g))[None], False)[0]
            for g in range(size)
        ]
    )
    critical = concentration(cohort).critical_value(level)
    with np.errstate(divide="ignore", invalid="ignore"):
        lower, upper = intervals.wilson(risk, np.sqrt(variance), critical)
        # A risk of 0 or 1 has no variance, so its interval comes from the cell's effective size.
        known = np.bincount(cells, np.abs(own)) ** 2 / np.bincount(cells, own**2)
        if cohort.clusters is not None:
            known = np.minimum(known, [len(set(cohort.clusters[cells == g])) for g in range(size)])
    reach = critical**2 / (known + critical**2)
    none, everyone = risk == 0, risk > 1 - 1e-12
    return {
        "observed": np.where(np.isnan(known), np.nan, risk),
        "lower": np.select([none, everyone], [0 * reach, 1 - reach], lower),
        "upper": np.select([none, everyone], [reach, 1], upper),
    }
