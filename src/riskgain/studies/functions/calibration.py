"""The functions of the calibration family.

Written by docs/generate.py from the declarations in riskgain/measures. Do not edit.
"""

from riskgain.cohort.outcomes import Binary, Survival
from riskgain.records import Estimate
from riskgain.studies.arrays import checked, evaluate
from riskgain.typing import Numbers, Values


@checked
def oe_ratio(
    outcome: Values | Binary | Survival,
    risk: Values,
    *,
    reference: Values | None = None,
    weights: Values | None = None,
    cluster: Values | None = None,
    prevalence: Numbers | None = None,
    bootstrap: int | None = None,
    level: float = 0.95,
    seed: int = 0,
    n_jobs: int | None = None,
) -> Estimate:
    """Observed / expected.

    Events seen over events predicted; above 1, the risks are too low on average. P / Ew[p].

    Intervals and p-values assume that the models never saw these rows. For models fitted on
    them, pass the formulas to `compare`.

    Args:
        outcome: 0/1, true/false or yes/no values; or `Binary`; or `Survival`.
        risk: Each row's predicted risk, from 0 to 1.
        reference: Another model's. With it, the value is that of `risk` minus this one's.
        weights: Sampling weights.
        cluster: What groups rows that are not independent.
        prevalence: For a case-control study, the population's risk, or each group's share.
        bootstrap: The number of resamples; 1,000 by default.
        level: The interval's level.
        seed: Fixes the resamples.
        n_jobs: The number of workers. It never changes a number.

    Returns:
        The `estimate`, with its interval from `lower` to `upper`.

    >>> import pandas as pd
    >>> import riskgain as rg
    >>> pima = pd.read_csv(rg.example("pima"))
    >>> found = rg.oe_ratio(pima["type"], pima["glucose"])
    >>> print(f"{found.estimate:.3g}")
    0.974
    """
    return evaluate("oe_ratio", locals())


@checked
def calibration_intercept(
    outcome: Values | Binary | Survival,
    risk: Values,
    *,
    reference: Values | None = None,
    weights: Values | None = None,
    cluster: Values | None = None,
    prevalence: Numbers | None = None,
    bootstrap: int | None = None,
    level: float = 0.95,
    seed: int = 0,
    n_jobs: int | None = None,
) -> Estimate:
    """Calibration intercept.

    The shift in log odds that the risks need; 0 is ideal, above 0 they are too low. The
    intercept of the logistic regression on logit p, with the slope fixed at 1.

    Intervals and p-values assume that the models never saw these rows. For models fitted on
    them, pass the formulas to `compare`.

    Args:
        outcome: 0/1, true/false or yes/no values; or `Binary`; or `Survival`.
        risk: Each row's predicted risk, from 0 to 1.
        reference: Another model's. With it, the value is that of `risk` minus this one's.
        weights: Sampling weights.
        cluster: What groups rows that are not independent.
        prevalence: For a case-control study, the population's risk, or each group's share.
        bootstrap: The number of resamples; 1,000 by default.
        level: The interval's level.
        seed: Fixes the resamples.
        n_jobs: The number of workers. It never changes a number.

    Returns:
        The `estimate`, with its interval from `lower` to `upper`.

    >>> import pandas as pd
    >>> import riskgain as rg
    >>> pima = pd.read_csv(rg.example("pima"))
    >>> found = rg.calibration_intercept(pima["type"], pima["glucose"])
    >>> print(f"{found.estimate:.3g}")
    -0.0642
    """
    return evaluate("calibration_intercept", locals())


@checked
def calibration_slope(
    outcome: Values | Binary | Survival,
    risk: Values,
    *,
    reference: Values | None = None,
    weights: Values | None = None,
    cluster: Values | None = None,
    prevalence: Numbers | None = None,
    bootstrap: int | None = None,
    level: float = 0.95,
    seed: int = 0,
    n_jobs: int | None = None,
) -> Estimate:
    """Calibration slope.

    1 is ideal; under 1 the risks are too extreme, and over 1 too modest. The slope of the two-
    parameter logistic regression on logit p.

    Intervals and p-values assume that the models never saw these rows. For models fitted on
    them, pass the formulas to `compare`.

    Args:
        outcome: 0/1, true/false or yes/no values; or `Binary`; or `Survival`.
        risk: Each row's predicted risk, from 0 to 1.
        reference: Another model's. With it, the value is that of `risk` minus this one's.
        weights: Sampling weights.
        cluster: What groups rows that are not independent.
        prevalence: For a case-control study, the population's risk, or each group's share.
        bootstrap: The number of resamples; 1,000 by default.
        level: The interval's level.
        seed: Fixes the resamples.
        n_jobs: The number of workers. It never changes a number.

    Returns:
        The `estimate`, with its interval from `lower` to `upper`.

    >>> import pandas as pd
    >>> import riskgain as rg
    >>> pima = pd.read_csv(rg.example("pima"))
    >>> found = rg.calibration_slope(pima["type"], pima["glucose"])
    >>> print(f"{found.estimate:.3g}")
    0.955
    """
    return evaluate("calibration_slope", locals())


@checked
def ici(
    outcome: Values | Binary | Survival,
    risk: Values,
    *,
    reference: Values | None = None,
    weights: Values | None = None,
    cluster: Values | None = None,
    prevalence: Numbers | None = None,
) -> Estimate:
    """Calibration error (ICI).

    The mean distance between a patient's risk and the risk observed in such patients. Ew|c(p) −
    p|, where c is the logistic regression on a restricted cubic spline of logit p with four
    knots. With under three distinct knots, c is the observed risk at each risk.

    Intervals and p-values assume that the models never saw these rows. For models fitted on
    them, pass the formulas to `compare`.

    Austin PC, Steyerberg EW (2019). The Integrated Calibration Index (ICI) and related metrics
    for quantifying the calibration of logistic regression models. Stat Med 38:4051–4065.

    Args:
        outcome: 0/1, true/false or yes/no values; or `Binary`; or `Survival`.
        risk: Each row's predicted risk, from 0 to 1.
        reference: Another model's. With it, the value is that of `risk` minus this one's.
        weights: Sampling weights.
        cluster: What groups rows that are not independent.
        prevalence: For a case-control study, the population's risk, or each group's share.

    Returns:
        The `estimate`, which has no interval.

    >>> import pandas as pd
    >>> import riskgain as rg
    >>> pima = pd.read_csv(rg.example("pima"))
    >>> found = rg.ici(pima["type"], pima["glucose"])
    >>> print(f"{found.estimate:.3g}")
    0.0382
    """
    return evaluate("ici", locals())


@checked
def calibration_slope_cox(
    outcome: Survival,
    risk: Values,
    *,
    reference: Values | None = None,
    weights: Values | None = None,
    cluster: Values | None = None,
    prevalence: Numbers | None = None,
    bootstrap: int | None = None,
    level: float = 0.95,
    seed: int = 0,
    n_jobs: int | None = None,
) -> Estimate:
    """Calibration slope (Cox).

    The slope on the scale of the hazard: under 1 the risks are too extreme, and over 1 too
    modest. The coefficient of log(−log(1 − p)) in a Cox model with Efron's ties, stopped at the
    horizon. Under competing risks the model is Fine and Gray's.

    Intervals and p-values assume that the models never saw these rows. For models fitted on
    them, pass the formulas to `compare`.

    Args:
        outcome: `Survival`.
        risk: Each row's predicted risk, from 0 to 1.
        reference: Another model's. With it, the value is that of `risk` minus this one's.
        weights: Sampling weights.
        cluster: What groups rows that are not independent.
        prevalence: For a case-control study, the population's risk, or each group's share.
        bootstrap: The number of resamples; 1,000 by default.
        level: The interval's level.
        seed: Fixes the resamples.
        n_jobs: The number of workers. It never changes a number.

    Returns:
        The `estimate`, with its interval from `lower` to `upper`.

    >>> import pandas as pd
    >>> import riskgain as rg
    >>> pbc = pd.read_csv(rg.example("pbc"))
    >>> death = rg.Survival(pbc["time"], pbc["status"] == 2, horizon=2000)
    >>> old, new = pbc["age"] / 150, pbc["bili"] / (pbc["bili"] + 5)
    >>> found = rg.calibration_slope_cox(death, new)
    >>> print(f"{found.estimate:.3g}")
    1.42
    """
    return evaluate("calibration_slope_cox", locals())


@checked
def hosmer_lemeshow(
    outcome: Values | Binary | Survival,
    risk: Values,
    *,
    breaks: Numbers | None = None,
    fitted_here: bool = False,
    weights: Values | None = None,
    cluster: Values | None = None,
    prevalence: Numbers | None = None,
) -> Estimate:
    """Hosmer–Lemeshow test.

    Whether observed and predicted events differ by more than chance, by tenth of risk. Σ(O −
    E)²/(E(1 − E/n)) over groups between the distinct deciles of risk, or fixed `breaks`. The
    degrees of freedom are the groups, less 2 if the model was fitted on these rows.

    Intervals and p-values assume that the models never saw these rows. For models fitted on
    them, pass the formulas to `compare`.

    Hosmer DW, Lemeshow S (1980). Goodness of fit tests for the multiple logistic regression
    model. Commun Stat Theory Methods 9:1043–1069.

    Args:
        outcome: 0/1, true/false or yes/no values; or `Binary`; or `Survival`.
        risk: Each row's predicted risk, from 0 to 1.
        breaks: Risks between the groups, in place of deciles.
        fitted_here: The model was fitted on these rows, which costs degrees of freedom.
        weights: Sampling weights.
        cluster: What groups rows that are not independent.
        prevalence: For a case-control study, the population's risk, or each group's share.

    Returns:
        The test's `statistic`, `df` and `p_value`.

    >>> import pandas as pd
    >>> import riskgain as rg
    >>> pima = pd.read_csv(rg.example("pima"))
    >>> found = rg.hosmer_lemeshow(pima["type"], pima["glucose"])
    >>> print(f"{found.p_value:.3g}")
    0.823
    """
    return evaluate("hosmer_lemeshow", locals())
