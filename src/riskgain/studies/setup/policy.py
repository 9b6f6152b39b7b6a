"""The options that state a policy of testing and treating."""

from dataclasses import replace
from typing import Any

from riskgain.cohort import checks
from riskgain.errors import InputError
from riskgain.measures.views import Options


def with_policy(options: Options, test_if: Any, risk_reduction: Any) -> Options:
    """The options, with who is tested and what treatment achieves."""
    if test_if is not None:
        zone = checks.numbers("test_if", test_if)
        if len(zone) != 2 or not 0 <= zone[0] < zone[1] <= 1:
            raise InputError(
                "test_if is the range of the reference's risk in which to test, from 0 to 1 and "
                f"lower end first, such as (0.05, 0.2); but got {tuple(zone)}."
            )
        options = replace(options, test_if=(zone[0], zone[1]))
    if risk_reduction is not None:
        share = checks.number("risk_reduction", risk_reduction)
        share = share if share == 1 else checks.proportion("risk_reduction", share)
        options = replace(options, risk_reduction=share)
    return options
