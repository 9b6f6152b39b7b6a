"""The patients needed to develop or to validate a model (Riley et al. 2019, 2020, 2021)."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, logit, ndtri

from riskgain.numerics.jit import Array

# The published sizes use this rounded quantile.
_Z = 1.96
_NODES = np.linspace(-9, 9, 1801)
_WEIGHTS = np.exp(-(_NODES**2) / 2) / np.exp(-(_NODES**2) / 2).sum()

#: The full width of each 95% interval that a validation aims at, unless the user gives another.
WIDTHS = {"oe_ratio": 0.2, "auc": 0.1, "calibration_slope": 0.2, "net_benefit": 0.2}


@dataclass(frozen=True)
class Criterion:
    """An imprecision that shrinks as a study grows, and the most of it that is acceptable."""

    name: str
    target: float
    #: The patients at which the imprecision has a given value.
    size_for: Callable[[float], float]
    #: The imprecision cannot pass this, however small the study.
    worst: float = 100.0

    @property
    def n(self) -> int:
        """The fewest patients that meet the target."""
        return max(1, math.ceil(self.size_for(self.target)))

    def at(self, n: float) -> float:
        """The imprecision of a study of `n` patients, found by bisection."""
        low, high = 1e-12, self.worst
        for _ in range(50):
            middle = math.sqrt(low * high)
            if self.size_for(middle) > n:
                low = middle
            else:
                high = middle
        return high

    def after_losing(self, share: float) -> "Criterion":
        """The same, where this share of the patients tells nothing."""
        return replace(self, size_for=lambda value: self.size_for(value) / (1 - share))


@dataclass(frozen=True)
class LogOdds:
    """A calibrated model's log odds, as rising values and the share of patients at each."""

    values: Array
    shares: Array

    @classmethod
    def normal(cls, mean: float, sd: float) -> "LogOdds":
        return cls(mean + sd * _NODES, _WEIGHTS)

    @classmethod
    def from_auc(cls, prevalence: float, auc: float) -> "LogOdds":
        """Events and non-events are normal, with one SD, and √2·Φ⁻¹(auc) SDs apart."""
        apart = math.sqrt(2) * ndtri(auc)
        scores = (9 + apart / 2) / 9 * _NODES
        density = prevalence * np.exp(-((scores - apart / 2) ** 2) / 2)
        density += (1 - prevalence) * np.exp(-((scores + apart / 2) ** 2) / 2)
        return cls(logit(prevalence) + apart * scores, density / density.sum())

    @property
    def events(self) -> Array:
        return self.shares * expit(self.values)

    @property
    def nonevents(self) -> Array:
        return self.shares * expit(-self.values)

    @property
    def prevalence(self) -> float:
        return float(self.events.sum())

    @property
    def auc(self) -> float:
        events, others = self.events, self.nonevents
        return float(events @ (np.cumsum(others) - others / 2) / (events.sum() * others.sum()))

    @property
    def r2(self) -> float:
        """Cox and Snell's R²."""
        log_likelihood = -self.events @ np.logaddexp(0, -self.values)
        log_likelihood -= self.nonevents @ np.logaddexp(0, self.values)
        return -math.expm1(2 * (_null_log_likelihood(self.prevalence) - log_likelihood))

    @property
    def slope_variance(self) -> float:
        """The variance of the calibration slope, times the number of patients."""
        information = self.events * expit(-self.values)
        centred = self.values - information @ self.values / information.sum()
        return float(1 / (information @ centred**2))

    def accuracy(self, cut: float) -> tuple[float, float]:
        """The sensitivity and the specificity at a risk."""

        def below(masses: Array) -> float:
            shares = (np.cumsum(masses) - masses / 2) / masses.sum()
            return min(1.0, float(np.interp(logit(cut), self.values, shares)))

        return 1 - below(self.events), below(self.nonevents)


def _null_log_likelihood(prevalence: float) -> float:
    return prevalence * math.log(prevalence) + (1 - prevalence) * math.log1p(-prevalence)


@dataclass(frozen=True)
class Proportion:
    """An outcome that a known share of patients have."""

    #: Events per patient.
    events: float

    @property
    def largest_r2(self) -> float:
        return -math.expm1(2 * _null_log_likelihood(self.events))

    def r2_from(self, auc: float) -> float:
        return LogOdds.from_auc(self.events, auc).r2

    def size_for_margin(self, margin: float) -> float:
        return self.events * (1 - self.events) * (_Z / margin) ** 2


@dataclass(frozen=True)
class Rate:
    """An outcome that happens at a steady rate, over a mean follow-up."""

    rate: float
    follow_up: float
    horizon: float

    @property
    def events(self) -> float:
        """Events per patient."""
        return self.rate * self.follow_up

    @property
    def largest_r2(self) -> float:
        return -math.expm1(2 * self.events * (math.log(self.events) - 1))

    def r2_from(self, auc: float) -> float:
        # Past a half, more events make a binary outcome tell less, but not a timed one.
        return LogOdds.from_auc(min(self.events, 0.5), auc).r2

    def size_for_margin(self, margin: float) -> float:
        """The rate's interval is carried over to the risk by the horizon."""
        survival = math.exp(-min(self.rate * self.horizon, 50))
        rate_margin = math.asinh(margin / survival) / self.horizon
        return self.rate / self.follow_up * (_Z / rate_margin) ** 2


def to_develop(parameters: int, r2: float, outcome: Proportion | Rate) -> list[Criterion]:
    """The criteria for fitting a model that has this Cox–Snell R² in new patients."""

    def by_shrinkage(overfit: float) -> float:
        return -parameters / (overfit * math.log1p(-r2 / (1 - overfit)))

    def by_optimism(optimism: float) -> float:
        excess = optimism * outcome.largest_r2
        return by_shrinkage(excess / (r2 + excess))

    room = (1 - r2) * (1 - 1e-6)
    return [
        Criterion("shrinkage", 0.1, by_shrinkage, room),
        Criterion("optimism", 0.05, by_optimism, room / outcome.largest_r2),
        Criterion("overall_risk", 0.05, outcome.size_for_margin),
    ]


def to_validate(
    prevalence: float, auc: float, log_odds: LogOdds, widths: dict[str, float]
) -> list[Criterion]:
    """The criteria for estimating a model's O/E, AUC and calibration slope."""
    slope_variance = log_odds.slope_variance

    def by_oe_ratio(width: float) -> float:
        return (1 - prevalence) / prevalence * (_Z / math.asinh(width / 2)) ** 2

    def by_auc(width: float) -> float:
        # Newcombe's variance is (a·n + b)/n², so the size is the root of a quadratic.
        scale = auc * (1 - auc) / (prevalence * (1 - prevalence))
        shared = (1 - auc) / (2 - auc) + auc / (1 + auc)
        a, b, variance = scale * shared / 2, scale * (1 - shared), _variance(width)
        return (a + math.sqrt(a * a + 4 * variance * b)) / (2 * variance)

    def by_slope(width: float) -> float:
        return slope_variance / _variance(width)

    sizes = {"oe_ratio": by_oe_ratio, "auc": by_auc, "calibration_slope": by_slope}
    return [Criterion(name, widths[name], size_for) for name, size_for in sizes.items()]


def for_net_benefit(
    prevalence: float, cut: float, sensitivity: float, specificity: float, width: float
) -> Criterion:
    """The criterion for estimating the standardised net benefit at a cut."""
    harm = (1 - prevalence) * cut / (prevalence * (1 - cut))
    variance = (
        sensitivity * (1 - sensitivity) / prevalence
        + harm**2 * specificity * (1 - specificity) / (1 - prevalence)
        + harm**2 * (1 - specificity) ** 2 / (prevalence * (1 - prevalence))
    )
    return Criterion("net_benefit", width, lambda width: variance / _variance(width))


def _variance(width: float) -> float:
    return (width / (2 * _Z)) ** 2
