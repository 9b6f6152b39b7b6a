"""A saved regression, written out as an equation that can be supplied as a risk."""

import math
from collections.abc import Iterable

from riskgain.formulas.design import Coding
from riskgain.formulas.syntax import written_number
from riskgain.records.saved_fit import SavedFit

#: The families whose risk is a formula of one linear predictor.
WITH_EQUATION = ("logistic", "cox", "fine_gray")


def equation_of(fit: SavedFit, coding: Coding, horizon: int = -1, digits: int | None = None) -> str:
    """The risk at the horizon with this place, to some significant figures or in full."""
    predictor = linear_predictor(fit, coding, 0, digits)
    if fit.kind == "logistic":
        return f"expit({predictor})"
    hazards = [stratum[0][0] for stratum in fit.baselines[horizon]]
    # Beyond these, the baseline survival is too near 1 or 0 to tell the hazard.
    as_survival = all(hazard == 0 or 1e-5 < hazard < 30 for hazard in hazards)
    numbers = [_survival(h, digits) if as_survival else written_number(h, digits) for h in hazards]
    baseline = numbers[0]
    if coding.strata:
        parts = zip(numbers, coding.strata.expressions(), strict=True)
        baseline = f"({' + '.join(f'{number}*{stratum}' for number, stratum in parts)})"
    if as_survival:
        return f"1 - {baseline}^exp({predictor})"
    return f"1 - exp(-{baseline}*exp({predictor}))"


def linear_predictor(fit: SavedFit, coding: Coding, place: int, digits: int | None = None) -> str:
    """One of the linear predictors. That of ordered groups has no intercept."""
    slopes, columns = fit.slopes[place], coding.expressions(digits)
    terms = [
        f"{written_number(slope, digits)}*{column}"
        for slope, column in zip(slopes, columns, strict=False)
    ]
    # A reference that is written out makes the equation refuse the categories that it lacks.
    references = dict.fromkeys(f.expressions()[0] for f in coding.all_factors if f.categories)
    terms += [f"0*{reference}" for reference in references]
    if coding.offsets and slopes[-1]:
        terms += [offset.expressions()[0] for offset in coding.offsets]
    if fit.kind != "ordinal" and (intercept := fit.intercepts[place]):
        # A Cox model's constant only centres it, and is read last.
        is_centring = fit.kind not in ("logistic", "multinomial")
        terms.insert(len(terms) if is_centring else 0, written_number(intercept, digits))
    return _sum(terms)


def _survival(hazard: float, digits: int | None) -> str:
    """Near 1, it is the figures after the nines that count."""
    if digits and hazard:
        digits += max(0, -math.ceil(math.log10(hazard)))
    return written_number(math.exp(-hazard), digits)


def _sum(terms: Iterable[str]) -> str:
    text = ""
    for term in terms:
        if not text:
            text = term
        else:
            text += f" - {term[1:]}" if term.startswith("-") else f" + {term}"
    return text or "0"
