"""The sites' estimates, pooled by random effects on the scale that suits each measure."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from riskgain.cohort.cohort import Cohort
from riskgain.inference.finding import Finding
from riskgain.inference.random_effects import FEWEST_SITES, Pooled, pool
from riskgain.measures.declare import Measure, Point
from riskgain.measures.views import Options
from riskgain.numerics.jit import Array


class PoolingScale(NamedTuple):
    onto: Callable[[Array], Array]
    back: Callable[[Array], Array]
    #: The derivative of `onto`.
    slope: Callable[[Array], Array]


_MANY_SITES = 10
_PLAIN = PoolingScale(np.asarray, np.asarray, np.ones_like)
_LOGIT = PoolingScale(logit, expit, lambda value: 1 / (value * (1 - value)))
_LOG = PoolingScale(np.log, np.exp, np.reciprocal)

#: The measures that each site gets, and the scale of one model's value. Differences are plain.
SCALES = {
    **dict.fromkeys(("auc", "c_harrell", "c_uno", "vus", "pdi"), _LOGIT),
    "oe_ratio": _LOG,
    **dict.fromkeys(("calibration_slope", "calibration_slope_cox", "brier", "net_benefit"), _PLAIN),
}


@dataclass(frozen=True)
class SitePool:
    """One measure of a model or a difference, at one point, over the sites that could give it."""

    measure: Measure
    model: str
    reference: str | None
    horizon: float | None
    point: Point
    sites: int
    #: None if there are too few sites. `tau` and `se` stay on the scale of the pooling.
    pooled: Pooled | None


def are_many_and_small(sites: int, cohort: Cohort) -> bool:
    """Whether there are more sites than a site has events, on average.

    A small site's variance follows its estimate, so weights from it bias the mean. The bias does
    not shrink as sites are added, and from here it exceeds half a standard error.
    """
    return bool(sites >= _MANY_SITES and sites**2 > cohort.class_sizes.min())


def pool_sites(
    findings: Iterable[Finding], options: Options, level: float, by_size: bool
) -> Iterator[SitePool]:
    """`by_size` takes each site's variance from its size, and not from its own outcomes."""
    groups: dict[tuple[object, ...], list[Finding]] = {}
    for finding in findings:
        panel, measure, *names = finding.slot
        groups.setdefault((panel.masses.cohort.horizon, measure.id, *names), []).append(finding)
    for group in groups.values():
        panel, measure, model, reference = group[0].slot
        scale = _PLAIN if reference else SCALES[measure.id]
        for place, point in enumerate(group[0].points):
            values, variances = _usable(group, place, scale, by_size and "slope" not in measure.id)
            pooled = None
            if len(values) >= FEWEST_SITES:
                pooled = pool(values, variances, level)
                bounds = measure.bounds(options, point, reference is not None)
                shown = np.clip(scale.back(np.array(pooled[:5])), *bounds)
                pooled = Pooled._make([*shown, *pooled[5:]])
            horizon = panel.masses.cohort.horizon
            yield SitePool(measure, model, reference, horizon, point, len(values), pooled)


def _usable(
    findings: list[Finding], place: int, scale: PoolingScale, by_size: bool
) -> tuple[Array, Array]:
    estimates = np.array([finding.estimate[place] for finding in findings])
    errors = np.array([finding.se[place] for finding in findings])
    sizes = np.array([len(finding.slot.panel.masses.cohort) for finding in findings])
    with np.errstate(all="ignore"):
        if by_size and (errors > 0).any():
            # Along the scale's tangent, a site with an O/E of 0 or an AUC of 1 has a value too.
            known = np.isfinite(estimates)
            mean = np.average(estimates[known], weights=sizes[known])
            values = scale.onto(mean) + scale.slope(mean) * (estimates - mean)
            variances = np.nanmean(errors**2 * sizes) / sizes * scale.slope(mean) ** 2
        else:
            values, variances = scale.onto(estimates), np.square(errors * scale.slope(estimates))
    kept = np.isfinite(values) & np.isfinite(variances)
    values, variances, sizes = values[kept], variances[kept], sizes[kept]
    if not (varying := variances > 0).any():
        return values[:0], variances[:0]
    # Where no patient crosses a cut, a difference is exactly 0 and so is its variance. Left out,
    # such a site would flatter the gain; so it gets the variance of the others, at its own size.
    typical = np.mean(variances[varying] * sizes[varying]) / sizes
    return values, np.where(varying, variances, typical)
