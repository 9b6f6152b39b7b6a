"""One finding from those of several imputed sets."""

from collections.abc import Sequence

import numpy as np
from scipy.special import chdtri, stdtr, stdtrit

from riskgain.inference import intervals
from riskgain.inference.concentration import concentration
from riskgain.inference.finding import Finding
from riskgain.inference.pooling import stacked
from riskgain.measures.views import Options
from riskgain.numerics.jit import Array
from riskgain.numerics.rubin import d2, rubin_df

# Student's t is normal long before this.
_MANY = 1e12


class SetPooling:
    """Overwrites the first set's findings with those of all, by Rubin's rules.

    Only the first `resampled` sets have resamples, and so any optimism or bootstrap variance.
    """

    def __init__(self, resampled: int, options: Options, level: float) -> None:
        self.resampled, self.options, self.level = resampled, options, level

    def pool(self, versions: Sequence[Finding], imputing: Array | None = None) -> None:
        """`imputing` is given if the resamples were imputed again: it is the part of their
        variance that came of drawing only two imputations in each."""
        finding = versions[0]
        if not finding.points or finding.slot.measure.family == "tests":
            return
        if finding.slot.measure.kind == "test":
            _pool_test(versions)
            return
        with np.errstate(all="ignore"):
            self._pool_estimate(versions, imputing)

    def _pool_estimate(self, versions: Sequence[Finding], imputing: Array | None) -> None:
        finding, m = versions[0], len(versions)
        apparent, estimate, se, lower, upper, statistic = (
            stacked(versions, field)
            for field in ("apparent", "estimate", "se", "lower", "upper", "statistic")
        )
        defined, mean, spread = intervals.moments(apparent)
        between = np.nan_to_num(np.where(spread > 1e-12 * np.abs(mean), spread**2, 0))
        within, added = _mean(se**2), (1 + 1 / m) * between
        design = concentration(finding.slot.panel.masses.cohort)
        complete = np.minimum(design.df, finding.variance_df)
        df = rubin_df(within, added, m, complete)
        if imputing is not None:
            # The resamples have the gaps' variance already, which is at least that between sets.
            within, added, df = np.maximum(within - imputing, between), between / m, complete
        has_interval = np.isfinite(lower)
        offered = (has_interval[: self.resampled].mean(axis=0) >= 0.5) & (2 * defined > m)
        self._take_notes(versions, has_interval == offered)

        finding.apparent[:] = np.where(2 * defined > m, mean, np.nan)
        finding.estimate[:] = finding.apparent + _mean((estimate - apparent)[: self.resampled])
        finding.se[:] = np.where(offered | (within + added == 0), np.sqrt(within + added), np.nan)
        # Each side keeps its share of the sets' own intervals, which may be lopsided.
        widened = finding.se * self._critical(df) / self._critical(complete)
        widened /= _mean(np.where(has_interval, se, np.nan))
        finding.lower[:] = finding.estimate - widened * _mean(estimate - lower)
        finding.upper[:] = finding.estimate + widened * _mean(upper - estimate)
        finding.keep_in_bounds(self.options)

        # A test may have allowed for more variance than the interval does.
        stricter = np.nan_to_num(_mean(np.abs(estimate / statistic) / np.where(se > 0, se, np.nan)))
        z = np.where(finding.estimate == 0, 0, finding.estimate / finding.se)
        tested = np.isfinite(statistic).any(axis=0) & np.isfinite(finding.se)
        finding.statistic[:] = np.where(tested, z / np.maximum(stricter, 1), np.nan)
        tails = stdtr(np.minimum(df, _MANY), -np.abs(finding.statistic) / design.inflation)
        finding.p_value[:], finding.variance_df = 2 * tails, df
        if finding.noise is not None:
            own = np.square(finding.noise).sum(axis=1)
            deviations = np.nan_to_num((apparent - mean) * np.sqrt(added / between / (m - 1)))
            scale = np.nan_to_num(np.sqrt(within / own), posinf=0)
            finding.noise = np.hstack([finding.noise * scale[:, None], deviations.T])

    def _critical(self, df: Array) -> Array:
        return np.asarray(stdtrit(np.minimum(df, _MANY), (1 + self.level) / 2))

    def _take_notes(self, versions: Sequence[Finding], typical: Array) -> None:
        """Each point gets the notes of a set that, like most, has an interval or lacks one."""
        finding = versions[0]
        if all(other.points == finding.points for other in versions):
            places = typical[: self.resampled].argmax(axis=0)
            finding.notes = [versions[place].notes[point] for point, place in enumerate(places)]


def _mean(values: Array) -> Array:
    """The mean over the sets that have a value."""
    return np.asarray(np.nansum(values, axis=0) / np.isfinite(values).sum(axis=0))


def _pool_test(versions: Sequence[Finding]) -> None:
    """A test of calibration, whose cells and so whose degrees of freedom differ between sets."""
    finding, df = versions[0], versions[0].df[0]
    statistics = np.array(
        [own.statistic[0] if own.df[0] == df else chdtri(df, own.p_value[0]) for own in versions]
    )
    statistics = statistics[np.isfinite(statistics)]
    if np.isnan(finding.statistic[0]) or df < 1 or len(statistics) < 2 or not np.ptp(statistics):
        return
    finding.statistic[0], denominator = d2(statistics, df)
    finding.method = "F, pooled by D2"
    if np.isfinite(finding.p_value[0]):
        finding.p_value[:] = intervals.f_test_p(finding.statistic, finding.df, denominator)
