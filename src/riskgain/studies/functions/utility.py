"""The functions of the utility family.

Written by docs/generate.py from the declarations in riskgain/measures. Do not edit.
"""

from riskgain.cohort.outcomes import Binary, Survival
from riskgain.records import Estimate
from riskgain.studies.arrays import checked, evaluate
from riskgain.typing import Numbers, Values


@checked
def net_benefit(
    outcome: Values | Binary | Survival,
    risk: Values,
    *,
    reference: Values | None = None,
    at: float | None = None,
    cuts: Numbers | None = None,
    weights: Values | None = None,
    cluster: Values | None = None,
    prevalence: Numbers | None = None,
    bootstrap: int | None = None,
    level: float = 0.95,
    seed: int = 0,
    n_jobs: int | None = None,
) -> Estimate:
    """Net benefit.

    Events found per patient, after paying for false alarms at the threshold's odds. (TP −
    FP·t/(1 − t))/N, for the rule p ≥ t.

    Intervals and p-values assume that the models never saw these rows. For models fitted on
    them, pass the formulas to `compare`.

    Vickers AJ, Elkin EB (2006). Decision curve analysis: a novel method for evaluating
    prediction models. Med Decis Making 26:565–574.

    Args:
        outcome: 0/1, true/false or yes/no values; or `Binary`; or `Survival`.
        risk: Each row's predicted risk, from 0 to 1.
        reference: Another model's. With it, the value is that of `risk` minus this one's.
        at: The threshold. A risk on it counts as above.
        cuts: Another name for `at`.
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
    >>> found = rg.net_benefit(pima["type"], pima["glucose"], at=0.3)
    >>> print(f"{found.estimate:.3g}")
    0.195
    """
    return evaluate("net_benefit", locals())


@checked
def sensitivity(
    outcome: Values | Binary | Survival,
    risk: Values,
    *,
    reference: Values | None = None,
    at: float | None = None,
    cuts: Numbers | None = None,
    weights: Values | None = None,
    cluster: Values | None = None,
    prevalence: Numbers | None = None,
    bootstrap: int | None = None,
    level: float = 0.95,
    seed: int = 0,
    n_jobs: int | None = None,
) -> Estimate:
    """Sensitivity.

    The share of patients with the event who are at or above the threshold. TP/(TP + FN), for
    the rule p ≥ t.

    Intervals and p-values assume that the models never saw these rows. For models fitted on
    them, pass the formulas to `compare`.

    Args:
        outcome: 0/1, true/false or yes/no values; or `Binary`; or `Survival`.
        risk: Each row's predicted risk, from 0 to 1.
        reference: Another model's. With it, the value is that of `risk` minus this one's.
        at: The threshold. A risk on it counts as above.
        cuts: Another name for `at`.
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
    >>> found = rg.sensitivity(pima["type"], pima["glucose"], at=0.3)
    >>> print(f"{found.estimate:.3g}")
    0.807
    """
    return evaluate("sensitivity", locals())


@checked
def specificity(
    outcome: Values | Binary | Survival,
    risk: Values,
    *,
    reference: Values | None = None,
    at: float | None = None,
    cuts: Numbers | None = None,
    weights: Values | None = None,
    cluster: Values | None = None,
    prevalence: Numbers | None = None,
    bootstrap: int | None = None,
    level: float = 0.95,
    seed: int = 0,
    n_jobs: int | None = None,
) -> Estimate:
    """Specificity.

    The share of patients without the event who are under the threshold. TN/(FP + TN), for the
    rule p ≥ t.

    Intervals and p-values assume that the models never saw these rows. For models fitted on
    them, pass the formulas to `compare`.

    Args:
        outcome: 0/1, true/false or yes/no values; or `Binary`; or `Survival`.
        risk: Each row's predicted risk, from 0 to 1.
        reference: Another model's. With it, the value is that of `risk` minus this one's.
        at: The threshold. A risk on it counts as above.
        cuts: Another name for `at`.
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
    >>> found = rg.specificity(pima["type"], pima["glucose"], at=0.3)
    >>> print(f"{found.estimate:.3g}")
    0.758
    """
    return evaluate("specificity", locals())


@checked
def ppv(
    outcome: Values | Binary | Survival,
    risk: Values,
    *,
    reference: Values | None = None,
    at: float | None = None,
    cuts: Numbers | None = None,
    weights: Values | None = None,
    cluster: Values | None = None,
    prevalence: Numbers | None = None,
    bootstrap: int | None = None,
    level: float = 0.95,
    seed: int = 0,
    n_jobs: int | None = None,
) -> Estimate:
    """Positive predictive value.

    The share of patients at or above the threshold who have the event. TP/(TP + FP), for the
    rule p ≥ t.

    Intervals and p-values assume that the models never saw these rows. For models fitted on
    them, pass the formulas to `compare`.

    Args:
        outcome: 0/1, true/false or yes/no values; or `Binary`; or `Survival`.
        risk: Each row's predicted risk, from 0 to 1.
        reference: Another model's. With it, the value is that of `risk` minus this one's.
        at: The threshold. A risk on it counts as above.
        cuts: Another name for `at`.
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
    >>> found = rg.ppv(pima["type"], pima["glucose"], at=0.3)
    >>> print(f"{found.estimate:.3g}")
    0.62
    """
    return evaluate("ppv", locals())


@checked
def npv(
    outcome: Values | Binary | Survival,
    risk: Values,
    *,
    reference: Values | None = None,
    at: float | None = None,
    cuts: Numbers | None = None,
    weights: Values | None = None,
    cluster: Values | None = None,
    prevalence: Numbers | None = None,
    bootstrap: int | None = None,
    level: float = 0.95,
    seed: int = 0,
    n_jobs: int | None = None,
) -> Estimate:
    """Negative predictive value.

    The share of patients under the threshold who do not have the event. TN/(FN + TN), for the
    rule p ≥ t.

    Intervals and p-values assume that the models never saw these rows. For models fitted on
    them, pass the formulas to `compare`.

    Args:
        outcome: 0/1, true/false or yes/no values; or `Binary`; or `Survival`.
        risk: Each row's predicted risk, from 0 to 1.
        reference: Another model's. With it, the value is that of `risk` minus this one's.
        at: The threshold. A risk on it counts as above.
        cuts: Another name for `at`.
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
    >>> found = rg.npv(pima["type"], pima["glucose"], at=0.3)
    >>> print(f"{found.estimate:.3g}")
    0.889
    """
    return evaluate("npv", locals())


@checked
def relative_utility(
    outcome: Values | Binary | Survival,
    risk: Values,
    *,
    reference: Values | None = None,
    at: float | None = None,
    cuts: Numbers | None = None,
    weights: Values | None = None,
    cluster: Values | None = None,
    prevalence: Numbers | None = None,
    bootstrap: int | None = None,
    level: float = 0.95,
    seed: int = 0,
    n_jobs: int | None = None,
) -> Estimate:
    """Relative utility.

    The net benefit gained over treating all or none, as a share of a perfect model's. (NB −
    D)/(P − D), with D the better net benefit of treating all or none.

    Intervals and p-values assume that the models never saw these rows. For models fitted on
    them, pass the formulas to `compare`.

    Baker SG, Cook NR, Vickers A, Kramer BS (2009). Using relative utility curves to evaluate
    risk prediction. J R Stat Soc A 172:729–748.

    Args:
        outcome: 0/1, true/false or yes/no values; or `Binary`; or `Survival`.
        risk: Each row's predicted risk, from 0 to 1.
        reference: Another model's. With it, the value is that of `risk` minus this one's.
        at: The threshold. A risk on it counts as above.
        cuts: Another name for `at`.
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
    >>> found = rg.relative_utility(pima["type"], pima["glucose"], at=0.3)
    >>> print(f"{found.estimate:.3g}")
    0.538
    """
    return evaluate("relative_utility", locals())


@checked
def flagged(
    outcome: Values | Binary | Survival,
    risk: Values,
    *,
    reference: Values | None = None,
    at: float | None = None,
    cuts: Numbers | None = None,
    weights: Values | None = None,
    cluster: Values | None = None,
    prevalence: Numbers | None = None,
    bootstrap: int | None = None,
    level: float = 0.95,
    seed: int = 0,
    n_jobs: int | None = None,
) -> Estimate:
    """Flagged.

    The share of patients at or above the threshold. The share of Σw with p ≥ t.

    Intervals and p-values assume that the models never saw these rows. For models fitted on
    them, pass the formulas to `compare`.

    Args:
        outcome: 0/1, true/false or yes/no values; or `Binary`; or `Survival`.
        risk: Each row's predicted risk, from 0 to 1.
        reference: Another model's. With it, the value is that of `risk` minus this one's.
        at: The threshold. A risk on it counts as above.
        cuts: Another name for `at`.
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
    >>> found = rg.flagged(pima["type"], pima["glucose"], at=0.3)
    >>> print(f"{found.estimate:.3g}")
    0.428
    """
    return evaluate("flagged", locals())
