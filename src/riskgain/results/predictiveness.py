"""What `predictiveness` returns."""

from typing import Any

import numpy as np

from riskgain.cohort import checks
from riskgain.measures.predictiveness import spread_about
from riskgain.measures.shapes import step_quantiles
from riskgain.measures.views import Predictions, categories
from riskgain.numerics.jit import Array
from riskgain.numerics.lazy import lazy
from riskgain.numerics.ranks import rank
from riskgain.records import Record
from riskgain.results.curves import curve


class Predictiveness:
    """The predictiveness curve of some risks, taken as given. Call it for the risk R(q)."""

    def __init__(self, risks: Array, weights: Array, missing: int) -> None:
        self._given = risks, weights / weights.sum()
        self.n, self.missing = len(risks), missing
        self.mean = float(self._given[1] @ risks)
        w = self._given[1][None]
        spread = spread_about(risks[None], np.array([self.mean]), w, w)
        self.dn1, self.dn2 = float(spread.dn1[0]), float(spread.dn2[0])
        self.ds1, self.ds2 = float(spread.ds1[0]), float(spread.ds2[0])
        self.ev, self.q0 = float(spread.ev[0]), float(spread.q0[0])
        self.total_gain, self.stg = float(spread.total_gain[0]), float(spread.stg[0])

    @lazy
    def _in_order(self) -> tuple[Array, Array]:
        """The risks and their weights, sorted. Only the quantiles need that."""
        risks, weights = self._given
        order = rank(risks[None]).order[0]
        return risks[order], weights[order]

    def risk_at(self, quantile: Any) -> Any:
        """R(q): the risk that a share `quantile` of patients do not exceed."""
        found = step_quantiles(*self._in_order, _shares("quantile", quantile))
        return found if np.ndim(quantile) else float(found[0])

    __call__ = risk_at

    def share_above(self, risk: Any) -> Any:
        """The share of patients at or above a risk."""
        predictions = Predictions(self._given[0][None])
        found = np.array(
            [categories(predictions, (at,))[0] @ self._given[1] for at in _shares("risk", risk)]
        )
        return found if np.ndim(risk) else float(found[0])

    def to_dict(self) -> dict[str, float]:
        return {name: value for name, value in vars(self).items() if not name.startswith("_")}

    def plot(self, ax: Any = None) -> Any:
        """Draw the curve with its areas of necessity and sufficiency, and return the Axes."""
        from riskgain.report.figures import Plots

        shares = np.linspace(0, 1, 201)
        series, marks = (
            {"quantile": shares, "risk": self(shares)},
            {"mean": self.mean, "q0": self.q0},
        )
        drawn = curve("predictiveness", series, marks, model="risk")
        return Plots(Record("compare", [], {}, {}, curves=[drawn])).predictiveness(ax=ax)

    def __repr__(self) -> str:
        values = (
            f"{k}={v:.4g}" if isinstance(v, float) else f"{k}={v}"
            for k, v in self.to_dict().items()
        )
        return f"Predictiveness({', '.join(values)})"


def _shares(option: str, given: Any) -> Array:
    values = np.array(checks.numbers(option, given))
    for value in values[(values < 0) | (values > 1)]:
        checks.proportion(option, value)
    return values
