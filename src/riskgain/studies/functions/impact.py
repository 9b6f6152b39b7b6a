"""The functions of the impact family.

Written by docs/generate.py from the declarations in riskgain/measures. Do not edit.
"""

from riskgain.cohort.outcomes import Binary, Survival
from riskgain.records import Estimate
from riskgain.studies.arrays import checked, evaluate
from riskgain.typing import Numbers, Values


@checked
def tested(
    outcome: Values | Binary | Survival,
    risk: Values,
    *,
    reference: Values,
    test_if: Numbers | None = None,
    weights: Values | None = None,
    cluster: Values | None = None,
    prevalence: Numbers | None = None,
    bootstrap: int | None = None,
    level: float = 0.95,
    seed: int = 0,
    n_jobs: int | None = None,
) -> Estimate:
    """Tested.

    The share of patients in whom the new model's markers are measured. The share of Σw whose
    reference risk is in `test_if`: at or above its lower end, and under its upper end. By
    default everyone is tested. The others keep the reference's risk.

    Intervals and p-values assume that the models never saw these rows. For models fitted on
    them, pass the formulas to `compare`.

    Args:
        outcome: 0/1, true/false or yes/no values; or `Binary`; or `Survival`.
        risk: Each row's predicted risk, from 0 to 1.
        reference: The same from the old model.
        test_if: The range of the reference's risk in which the new one is used; by default,
            all.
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
    >>> found = rg.tested(
    ...     pima["type"], pima["glucose"], reference=pima["clinic"], test_if=(0.1, 0.4)
    ... )
    >>> print(f"{found.estimate:.3g}")
    0.482
    """
    return evaluate("tested", locals())


@checked
def extra_treated(
    outcome: Values | Binary | Survival,
    risk: Values,
    *,
    reference: Values,
    at: float | None = None,
    cuts: Numbers | None = None,
    test_if: Numbers | None = None,
    weights: Values | None = None,
    cluster: Values | None = None,
    prevalence: Numbers | None = None,
    bootstrap: int | None = None,
    level: float = 0.95,
    seed: int = 0,
    n_jobs: int | None = None,
) -> Estimate:
    """Extra treated.

    The change in the share of patients who are treated, after testing. The share of Σw that
    testing moves to t or above, less the share that it moves under t.

    Intervals and p-values assume that the models never saw these rows. For models fitted on
    them, pass the formulas to `compare`.

    Args:
        outcome: 0/1, true/false or yes/no values; or `Binary`; or `Survival`.
        risk: Each row's predicted risk, from 0 to 1.
        reference: The same from the old model.
        at: The threshold. A risk on it counts as above.
        cuts: Another name for `at`.
        test_if: The range of the reference's risk in which the new one is used; by default,
            all.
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
    >>> found = rg.extra_treated(
    ...     pima["type"], pima["glucose"], reference=pima["clinic"], at=0.3, test_if=(0.1, 0.4)
    ... )
    >>> print(f"{found.estimate:.3g}")
    -0.0241
    """
    return evaluate("extra_treated", locals())


@checked
def events_prevented(
    outcome: Values | Binary | Survival,
    risk: Values,
    *,
    reference: Values,
    at: float | None = None,
    cuts: Numbers | None = None,
    test_if: Numbers | None = None,
    risk_reduction: float,
    weights: Values | None = None,
    cluster: Values | None = None,
    prevalence: Numbers | None = None,
    bootstrap: int | None = None,
    level: float = 0.95,
    seed: int = 0,
    n_jobs: int | None = None,
) -> Estimate:
    """Events prevented.

    The further events that treatment prevents, per patient, after testing. `risk_reduction`
    times the change in TP/N that testing brings.

    Intervals and p-values assume that the models never saw these rows. For models fitted on
    them, pass the formulas to `compare`.

    Args:
        outcome: 0/1, true/false or yes/no values; or `Binary`; or `Survival`.
        risk: Each row's predicted risk, from 0 to 1.
        reference: The same from the old model.
        at: The threshold. A risk on it counts as above.
        cuts: Another name for `at`.
        test_if: The range of the reference's risk in which the new one is used; by default,
            all.
        risk_reduction: The share of events that treatment prevents.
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
    >>> found = rg.events_prevented(
    ...     pima["type"], pima["glucose"], reference=pima["clinic"], at=0.3, test_if=(0.1, 0.4),
    ...     risk_reduction=0.25
    ... )
    >>> print(f"{found.estimate:.3g}")
    0.00151
    """
    return evaluate("events_prevented", locals())


@checked
def number_needed_to_screen(
    outcome: Values | Binary | Survival,
    risk: Values,
    *,
    reference: Values,
    at: float | None = None,
    cuts: Numbers | None = None,
    test_if: Numbers | None = None,
    risk_reduction: float,
    weights: Values | None = None,
    cluster: Values | None = None,
    prevalence: Numbers | None = None,
    bootstrap: int | None = None,
    level: float = 0.95,
    seed: int = 0,
    n_jobs: int | None = None,
) -> Estimate:
    """Number needed to screen.

    The patients to test for one more event to be prevented. `tested` over `events_prevented`,
    if that is positive. Its interval inverts that of the events prevented per test, and has no
    upper limit if that reaches 0.

    Intervals and p-values assume that the models never saw these rows. For models fitted on
    them, pass the formulas to `compare`.

    Args:
        outcome: 0/1, true/false or yes/no values; or `Binary`; or `Survival`.
        risk: Each row's predicted risk, from 0 to 1.
        reference: The same from the old model.
        at: The threshold. A risk on it counts as above.
        cuts: Another name for `at`.
        test_if: The range of the reference's risk in which the new one is used; by default,
            all.
        risk_reduction: The share of events that treatment prevents.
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
    >>> found = rg.number_needed_to_screen(
    ...     pima["type"], pima["glucose"], reference=pima["clinic"], at=0.3, test_if=(0.1, 0.4),
    ...     risk_reduction=0.25
    ... )
    >>> print(f"{found.estimate:.3g}")
    320
    """
    return evaluate("number_needed_to_screen", locals())
