"""The functions of the predictiveness family.

Written by docs/generate.py from the declarations in riskgain/measures. Do not edit.
"""

from riskgain.cohort.outcomes import Binary, Groups, Survival
from riskgain.records import Estimate
from riskgain.studies.arrays import checked, evaluate
from riskgain.typing import Numbers, Values


@checked
def tjur(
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
    """Tjur's coefficient.

    The mean risk of patients with the event, minus that of patients without it. E1[p] − E0[p],
    the Yates slope. Its difference is the IDI.

    Intervals and p-values assume that the models never saw these rows. For models fitted on
    them, pass the formulas to `compare`.

    Tjur T (2009). Coefficients of determination in logistic regression models. A new proposal:
    the coefficient of discrimination. Am Stat 63:366–372.

    Args:
        outcome: 0/1, true/false or yes/no values; or `Binary`; or `Survival`.
        risk: Each row's predicted risk, from 0 to 1.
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
    >>> found = rg.tjur(pima["type"], pima["glucose"])
    >>> print(f"{found.estimate:.3g}")
    0.374
    """
    return evaluate("tjur", locals())


@checked
def ev(
    outcome: Values | Binary | Survival | Groups,
    risk: Values,
    *,
    reference: Values | None = None,
    recalibrate: bool = True,
    weights: Values | None = None,
    cluster: Values | None = None,
    prevalence: Numbers | None = None,
    bootstrap: int | None = None,
    level: float = 0.95,
    seed: int = 0,
    n_jobs: int | None = None,
) -> Estimate:
    """Explained variation.

    The share of the variation in outcome that the risks account for. Ew[(r − P̄)²]/(P̄(1 −
    P̄)), where r is the recalibrated risk and P̄ its mean.

    Intervals and p-values assume that the models never saw these rows. For models fitted on
    them, pass the formulas to `compare`.

    Gleiss A, Schemper M (2019). Quantifying degrees of necessity and of sufficiency in cause-
    effect relationships with dichotomous and survival outcomes. Stat Med 38:4733–4748.

    Args:
        outcome: 0/1, true/false or yes/no values; or `Binary`; or `Survival`; or `Groups`.
        risk: Each row's predicted risk, from 0 to 1. With groups, a matrix with a column of
            chances for each.
        reference: Another model's. With it, the value is that of `risk` minus this one's.
        recalibrate: Whether to recalibrate the risks first.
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
    >>> found = rg.ev(pima["type"], pima["glucose"])
    >>> print(f"{found.estimate:.3g}")
    0.357
    """
    return evaluate("ev", locals())


@checked
def dn1(
    outcome: Values | Binary | Survival | Groups,
    risk: Values,
    *,
    reference: Values | None = None,
    recalibrate: bool = True,
    weights: Values | None = None,
    cluster: Values | None = None,
    prevalence: Numbers | None = None,
    bootstrap: int | None = None,
    level: float = 0.95,
    seed: int = 0,
    n_jobs: int | None = None,
) -> Estimate:
    """Necessity (DN1).

    How near a favourable profile comes to ruling the event out; 1 is entirely. The root mean
    square of (P̄ − r)/P̄ over the protective rows, those with r < P̄.

    Intervals and p-values assume that the models never saw these rows. For models fitted on
    them, pass the formulas to `compare`.

    Gleiss A, Schemper M (2019). Quantifying degrees of necessity and of sufficiency in cause-
    effect relationships with dichotomous and survival outcomes. Stat Med 38:4733–4748.

    Args:
        outcome: 0/1, true/false or yes/no values; or `Binary`; or `Survival`; or `Groups`.
        risk: Each row's predicted risk, from 0 to 1. With groups, a matrix with a column of
            chances for each.
        reference: Another model's. With it, the value is that of `risk` minus this one's.
        recalibrate: Whether to recalibrate the risks first.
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
    >>> found = rg.dn1(pima["type"], pima["glucose"])
    >>> print(f"{found.estimate:.3g}")
    0.652
    """
    return evaluate("dn1", locals())


@checked
def ds1(
    outcome: Values | Binary | Survival | Groups,
    risk: Values,
    *,
    reference: Values | None = None,
    recalibrate: bool = True,
    weights: Values | None = None,
    cluster: Values | None = None,
    prevalence: Numbers | None = None,
    bootstrap: int | None = None,
    level: float = 0.95,
    seed: int = 0,
    n_jobs: int | None = None,
) -> Estimate:
    """Sufficiency (DS1).

    How near an unfavourable profile comes to making the event certain; 1 is entirely. The root
    mean square of (r − P̄)/(1 − P̄) over the harmful rows, those with r > P̄.

    Intervals and p-values assume that the models never saw these rows. For models fitted on
    them, pass the formulas to `compare`.

    Gleiss A, Schemper M (2019). Quantifying degrees of necessity and of sufficiency in cause-
    effect relationships with dichotomous and survival outcomes. Stat Med 38:4733–4748.

    Args:
        outcome: 0/1, true/false or yes/no values; or `Binary`; or `Survival`; or `Groups`.
        risk: Each row's predicted risk, from 0 to 1. With groups, a matrix with a column of
            chances for each.
        reference: Another model's. With it, the value is that of `risk` minus this one's.
        recalibrate: Whether to recalibrate the risks first.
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
    >>> found = rg.ds1(pima["type"], pima["glucose"])
    >>> print(f"{found.estimate:.3g}")
    0.535
    """
    return evaluate("ds1", locals())


@checked
def dn2(
    outcome: Values | Binary | Survival | Groups,
    risk: Values,
    *,
    reference: Values | None = None,
    recalibrate: bool = True,
    weights: Values | None = None,
    cluster: Values | None = None,
    prevalence: Numbers | None = None,
    bootstrap: int | None = None,
    level: float = 0.95,
    seed: int = 0,
    n_jobs: int | None = None,
) -> Estimate:
    """Necessity (DN2).

    The share of the average risk that patients under it are spared, on average. The mean of (P̄
    − r)/P̄ over the protective rows.

    Intervals and p-values assume that the models never saw these rows. For models fitted on
    them, pass the formulas to `compare`.

    Gleiss A, Schemper M (2019). Quantifying degrees of necessity and of sufficiency in cause-
    effect relationships with dichotomous and survival outcomes. Stat Med 38:4733–4748.

    Args:
        outcome: 0/1, true/false or yes/no values; or `Binary`; or `Survival`; or `Groups`.
        risk: Each row's predicted risk, from 0 to 1. With groups, a matrix with a column of
            chances for each.
        reference: Another model's. With it, the value is that of `risk` minus this one's.
        recalibrate: Whether to recalibrate the risks first.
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
    >>> found = rg.dn2(pima["type"], pima["glucose"])
    >>> print(f"{found.estimate:.3g}")
    0.601
    """
    return evaluate("dn2", locals())


@checked
def ds2(
    outcome: Values | Binary | Survival | Groups,
    risk: Values,
    *,
    reference: Values | None = None,
    recalibrate: bool = True,
    weights: Values | None = None,
    cluster: Values | None = None,
    prevalence: Numbers | None = None,
    bootstrap: int | None = None,
    level: float = 0.95,
    seed: int = 0,
    n_jobs: int | None = None,
) -> Estimate:
    """Sufficiency (DS2).

    The share of the way to certainty that patients above the average risk go, on average. The
    mean of (r − P̄)/(1 − P̄) over the harmful rows.

    Intervals and p-values assume that the models never saw these rows. For models fitted on
    them, pass the formulas to `compare`.

    Gleiss A, Schemper M (2019). Quantifying degrees of necessity and of sufficiency in cause-
    effect relationships with dichotomous and survival outcomes. Stat Med 38:4733–4748.

    Args:
        outcome: 0/1, true/false or yes/no values; or `Binary`; or `Survival`; or `Groups`.
        risk: Each row's predicted risk, from 0 to 1. With groups, a matrix with a column of
            chances for each.
        reference: Another model's. With it, the value is that of `risk` minus this one's.
        recalibrate: Whether to recalibrate the risks first.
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
    >>> found = rg.ds2(pima["type"], pima["glucose"])
    >>> print(f"{found.estimate:.3g}")
    0.451
    """
    return evaluate("ds2", locals())


@checked
def stg(
    outcome: Values | Binary | Survival,
    risk: Values,
    *,
    reference: Values | None = None,
    recalibrate: bool = True,
    weights: Values | None = None,
    cluster: Values | None = None,
    prevalence: Numbers | None = None,
    bootstrap: int | None = None,
    level: float = 0.95,
    seed: int = 0,
    n_jobs: int | None = None,
) -> Estimate:
    """Standardised total gain.

    How far the risks lie from the average, as a share of how far a perfect model's would.
    total_gain/(2P̄(1 − P̄)).

    Intervals and p-values assume that the models never saw these rows. For models fitted on
    them, pass the formulas to `compare`.

    Pepe MS, Feng Z, Huang Y, et al. (2008). Integrating the predictiveness of a marker with its
    performance as a classifier. Am J Epidemiol 167:362–368.

    Args:
        outcome: 0/1, true/false or yes/no values; or `Binary`; or `Survival`.
        risk: Each row's predicted risk, from 0 to 1.
        reference: Another model's. With it, the value is that of `risk` minus this one's.
        recalibrate: Whether to recalibrate the risks first.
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
    >>> found = rg.stg(pima["type"], pima["glucose"])
    >>> print(f"{found.estimate:.3g}")
    0.542
    """
    return evaluate("stg", locals())


@checked
def total_gain(
    outcome: Values | Binary | Survival,
    risk: Values,
    *,
    reference: Values | None = None,
    recalibrate: bool = True,
    weights: Values | None = None,
    cluster: Values | None = None,
    prevalence: Numbers | None = None,
    bootstrap: int | None = None,
    level: float = 0.95,
    seed: int = 0,
    n_jobs: int | None = None,
) -> Estimate:
    """Total gain.

    The mean distance between a patient's risk and the average risk. Ew|r − P̄|.

    Intervals and p-values assume that the models never saw these rows. For models fitted on
    them, pass the formulas to `compare`.

    Pepe MS, Feng Z, Huang Y, et al. (2008). Integrating the predictiveness of a marker with its
    performance as a classifier. Am J Epidemiol 167:362–368.

    Args:
        outcome: 0/1, true/false or yes/no values; or `Binary`; or `Survival`.
        risk: Each row's predicted risk, from 0 to 1.
        reference: Another model's. With it, the value is that of `risk` minus this one's.
        recalibrate: Whether to recalibrate the risks first.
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
    >>> found = rg.total_gain(pima["type"], pima["glucose"])
    >>> print(f"{found.estimate:.3g}")
    0.239
    """
    return evaluate("total_gain", locals())


@checked
def aard(
    outcome: Values | Binary | Survival,
    risk: Values,
    *,
    reference: Values | None = None,
    recalibrate: bool = True,
    weights: Values | None = None,
    cluster: Values | None = None,
    prevalence: Numbers | None = None,
    bootstrap: int | None = None,
    level: float = 0.95,
    seed: int = 0,
    n_jobs: int | None = None,
) -> Estimate:
    """Above-average risk difference.

    The share of events with above-average risk, minus the share of non-events. The protective
    share of non-events minus that of events.

    Intervals and p-values assume that the models never saw these rows. For models fitted on
    them, pass the formulas to `compare`.

    Pepe MS, Feng Z, Huang Y, et al. (2008). Integrating the predictiveness of a marker with its
    performance as a classifier. Am J Epidemiol 167:362–368.

    Args:
        outcome: 0/1, true/false or yes/no values; or `Binary`; or `Survival`.
        risk: Each row's predicted risk, from 0 to 1.
        reference: Another model's. With it, the value is that of `risk` minus this one's.
        recalibrate: Whether to recalibrate the risks first.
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
    >>> found = rg.aard(pima["type"], pima["glucose"])
    >>> print(f"{found.estimate:.3g}")
    0.533
    """
    return evaluate("aard", locals())


@checked
def q0(
    outcome: Values | Binary | Survival,
    risk: Values,
    *,
    reference: Values | None = None,
    recalibrate: bool = True,
    weights: Values | None = None,
    cluster: Values | None = None,
    prevalence: Numbers | None = None,
    bootstrap: int | None = None,
    level: float = 0.95,
    seed: int = 0,
    n_jobs: int | None = None,
) -> Estimate:
    """Share under average risk.

    The share of patients whose risk is under the average. The weighted share of protective
    rows.

    Intervals and p-values assume that the models never saw these rows. For models fitted on
    them, pass the formulas to `compare`.

    Gleiss A, Schemper M (2019). Quantifying degrees of necessity and of sufficiency in cause-
    effect relationships with dichotomous and survival outcomes. Stat Med 38:4733–4748.

    Args:
        outcome: 0/1, true/false or yes/no values; or `Binary`; or `Survival`.
        risk: Each row's predicted risk, from 0 to 1.
        reference: Another model's. With it, the value is that of `risk` minus this one's.
        recalibrate: Whether to recalibrate the risks first.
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
    >>> found = rg.q0(pima["type"], pima["glucose"])
    >>> print(f"{found.estimate:.3g}")
    0.605
    """
    return evaluate("q0", locals())
