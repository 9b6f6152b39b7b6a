"""What every study returns."""

import math
from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from riskgain.errors import InputError, suggestion
from riskgain.records import Estimate, Record
from riskgain.records.estimate import COLUMNS, Parts
from riskgain.records.serial import from_json

if TYPE_CHECKING:
    from riskgain.report.figures import Plots

_NUMBERS = ("at", "horizon", *COLUMNS[COLUMNS.index("estimate") : COLUMNS.index("method")])


class Result:
    """A study's estimates, tables and figures. `record` holds them as plain data."""

    def __init__(self, record: Record, inputs: Sequence[Path] = ()) -> None:
        self.record = record
        self._inputs = [path.absolute() for path in inputs]

    @property
    def rows(self) -> list[Estimate]:
        return self.record.rows

    @property
    def notes(self) -> list[str]:
        return self.record.notes

    @property
    def table(self) -> Any:
        """A pandas DataFrame with one row for each estimate, or for each simulated measure."""
        if self.record.study == "power":
            return self.tables("power")
        import pandas as pd

        frame = pd.DataFrame([row.to_dict() for row in self.rows], columns=COLUMNS)
        return frame.astype(dict.fromkeys(_NUMBERS, float))

    @property
    def coefficients(self) -> Any:
        """The fitted models' odds or hazard ratios, with intervals."""
        return self.tables("coefficients")

    def tables(self, kind: str) -> Any:
        """Any other table, such as "reclassification", as a DataFrame."""
        import pandas as pd

        tables = [table for table in self.record.tables if table.kind == kind]
        if not tables:
            held = ", ".join(dict.fromkeys(repr(table.kind) for table in self.record.tables))
            raise InputError(f"This result has no {kind!r} table. It has: {held or 'none'}.")
        owners = [{k: v for k in ("model", "reference") if (v := getattr(t, k))} for t in tables]
        rows = [owner | row for owner, t in zip(owners, tables, strict=True) for row in t.dicts()]
        return pd.DataFrame(rows, columns=[*owners[0], *tables[0].columns])

    def get(
        self,
        measure: str,
        model: str | None = None,
        *,
        reference: str | None = None,
        at: float | None = None,
        horizon: float | None = None,
        group: Any = None,
        subgroup: Any = None,
    ) -> Estimate:
        """One row: the model's own, unless `reference` is given or the measure is a pair's."""
        rows = self.rows
        wanted = {"measure": measure, "model": model, "reference": reference, "at": at}
        wanted |= {"horizon": horizon, "group": group, "subgroup": subgroup}
        for name, value in wanted.items():
            if value is None:
                blank = name in ("reference", "subgroup", "group")
                rows = [row for row in rows if blank and getattr(row, name) is None] or rows
            elif matching := [row for row in rows if _matches(getattr(row, name), value)]:
                rows = matching
            else:
                held = dict.fromkeys(str(getattr(row, name)) for row in rows)
                raise InputError(f"No row has {name}={value!r}. {suggestion(str(value), held)}")
        for name in wanted:
            if len(held := dict.fromkeys(getattr(row, name) for row in rows)) > 1:
                raise InputError(f"Several rows match. Choose {name}= from {list(held)[:20]}.")
        row = rows[0]
        same = {name: getattr(row, name) for name in wanted if name != "measure"}
        parts = [
            self.record.select(measure=measure + part, **same) for part in ("_events", "_nonevents")
        ]
        return replace(row, parts=Parts(parts[0][0], parts[1][0])) if all(parts) else row

    @property
    def plot(self) -> "Plots":
        """The figures: `result.plot.roc(ax=ax)` and so on, each returning its Axes."""
        from riskgain.report.figures import Plots

        return Plots(self.record)

    def save(self, path: str | PathLike[str]) -> list[Path]:
        """Write the result in the format of the path's suffix. Returns the files written."""
        from riskgain.report.save import save

        return save(self.record, Path(path), self._inputs)

    def __repr__(self) -> str:
        from riskgain.report.terminal import summary

        return summary(self.record)

    def _repr_html_(self) -> str:
        from riskgain.report.notebook import fragment

        return fragment(self.record)


def _matches(held: Any, wanted: Any) -> bool:
    if isinstance(held, float) and not isinstance(wanted, str):
        return math.isclose(held, wanted, rel_tol=1e-7)
    return held is not None and str(held) == str(wanted)


def load(path: str | PathLike[str]) -> Result:
    """Read a result that was saved as JSON."""
    file = Path(path)
    try:
        content = file.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {str(file)!r}: {error.strerror}.") from error
    return Result(from_json(content, file.name), [file])
