"""The functions of the overall family.

Written by docs/generate.py from the declarations in riskgain/measures. Do not edit.
"""

from riskgain.cohort.outcomes import Binary, Groups, Survival
from riskgain.records import Estimate
from riskgain.studies.arrays import checked, evaluate
from riskgain.typing import Numbers, Values


@checked
def brier(
    outcome: Values | Binary | Survival | Groups,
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
    """Brier score.

    The mean squared distance between the risk and what happened; lower is better. Σ[a(1 − p)² +
    b·p²]/N.

    Intervals and p-values assume that the models never saw these rows. For models fitted on
    them, pass the formulas to `compare`.

    Brier GW (1950). Verification of forecasts expressed in terms of probability. Mon Weather
    Rev 78:1–3.

    Args:
        outcome: 0/1, true/false or yes/no values; or `Binary`; or `Survival`; or `Groups`.
        risk: Each row's predicted risk, from 0 to 1. With groups, a matrix with a column of
            chances for each.
        reference: Another model's. With it, the value is that of `risk` minus this one's.
        weights: Sampling weights.
        cluster: What groups rows that are not independent.
        prevalence: For a case-control study, the population's risk, or each group's share.
        bootstrap: A number of resamples, to use in place of the closed-form interval.
        level: The interval's level.
        seed: Fixes the resamples.
        n_jobs: The number of workers. It never changes a number.

    Returns:
        The `estimate`, with its interval from `lower` to `upper`.

    >>> import pandas as pd
    >>> import riskgain as rg
    >>> pima = pd.read_csv(rg.example("pima"))
    >>> found = rg.brier(pima["type"], pima["glucose"])
    >>> print(f"{found.estimate:.3g}")
    0.14
    """
    return evaluate("brier", locals())


@checked
def brier_scaled(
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
    """Scaled Brier score.

    The share of the Brier score removed, compared with giving everyone the average risk. 1 −
    brier/(P(1 − P)).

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
    >>> found = rg.brier_scaled(pima["type"], pima["glucose"])
    >>> print(f"{found.estimate:.3g}")
    0.367
    """
    return evaluate("brier_scaled", locals())


@checked
def log_loss(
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
    """Log loss.

    The mean surprise at what happened; confident mistakes cost most; lower is better. −Σ[a·log
    p + b·log(1 − p)]/N.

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
    >>> found = rg.log_loss(pima["type"], pima["glucose"])
    >>> print(f"{found.estimate:.3g}")
    0.441
    """
    return evaluate("log_loss", locals())


@checked
def r2_nagelkerke(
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
    """Nagelkerke's R².

    The gain in likelihood over the average risk, as a share of the most possible. (1 − exp(2(L
    − L0)))/(1 − exp(−2·L0)), with L the log loss and L0 that of the constant P.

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
    >>> found = rg.r2_nagelkerke(pima["type"], pima["glucose"])
    >>> print(f"{found.estimate:.3g}")
    0.444
    """
    return evaluate("r2_nagelkerke", locals())
