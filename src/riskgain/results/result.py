"""What every study returns."""

import math
import os
import warnings
from collections.abc import Sequence
from dataclasses import fields, replace
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from riskgain.errors import InputError, PredictionWarning, suggestion
from riskgain.records import Curve, Estimate, Record
from riskgain.records.estimate import COLUMNS, Parts
from riskgain.records.parts import parts_of
from riskgain.records.record import Verdict
from riskgain.records.serial import from_json
from riskgain.records.subgroups import subgroup_label
from riskgain.typing import Code, FilePath, Reading, TableLike

if TYPE_CHECKING:
    import pandas as pd

    from riskgain.report.figures import Plots
    from riskgain.results.fitted_models import Unsaved

_NUMBERS = ("at", "horizon", *COLUMNS[COLUMNS.index("estimate") : COLUMNS.index("method")])
_NOT_LABELS = ("kind", "series", "marks")


class Result:
    """A study's estimates, tables and figures. `record` holds them as plain data."""

    def __init__(
        self, record: Record, inputs: Sequence[Path] = (), unsaved: "Unsaved | None" = None
    ) -> None:
        self.record, self._unsaved = record, unsaved
        self._inputs = [path.absolute() for path in inputs]

    @property
    def rows(self) -> list[Estimate]:
        """Every estimate, as in `table`."""
        return self.record.rows

    @property
    def notes(self) -> list[str]:
        """What the reader must know, the most important first."""
        return self.record.notes

    @property
    def table(self) -> "pd.DataFrame":
        """A pandas DataFrame with one row for each estimate, or for each simulated measure."""
        if table := self.record.main_table:
            return self.tables(table.kind)
        import pandas as pd

        frame = pd.DataFrame([row.to_dict() for row in self.rows], columns=COLUMNS)
        return frame.astype(dict.fromkeys(_NUMBERS, float))

    @property
    def coefficients(self) -> "pd.DataFrame":
        """The fitted models' odds or hazard ratios, with intervals."""
        return self.tables("coefficients")

    @property
    def risks(self) -> "pd.DataFrame":
        """The risks that were judged, for each analysed row, on the data's index. Never saved."""
        import pandas as pd

        if self._unsaved is None:
            raise InputError(
                "Patients' own risks are kept only by compare, and are never saved. Run it again, "
                "or use predict."
            )
        if not self._unsaved.risks:
            raise InputError("This result has only supplied scores, and no risks.")
        return pd.DataFrame(*self._unsaved.in_table_order())

    def equation(
        self, model: str | None = None, *, horizon: float | None = None, digits: int | None = None
    ) -> str:
        """A model's equation, with its intercept or baseline survival, knots and categories.

        Args:
            model: The model's name, unless there is only one.
            horizon: One of several horizons; by default the last.
            digits: The significant figures to round to. By default nothing is rounded.

        Returns:
            Text that `risks=` takes back.

        >>> import riskgain as rg
        >>> result = rg.compare(rg.example("pima"), "type", models="glu + bmi", bootstrap=0)
        >>> result.equation(digits=3)
        'expit(-8.03 + 0.0393*glu + 0.0726*bmi)'
        """
        from riskgain.results.equation import equation

        return equation(self.record, model, horizon, digits)

    def predict(
        self,
        data: TableLike,
        *,
        models: str | Sequence[str] | None = None,
        keep: str | Sequence[str] = (),
        **reading: Unpack[Reading],
    ) -> "pd.DataFrame":
        """The models' risks for new patients.

        Rows with a gap get no risk. They, and values outside the range that a model was fitted on,
        are counted in a `PredictionWarning`, and in the frame's `attrs["notes"]`.

        Args:
            data: A table or a file with the models' predictors. It needs no outcome.
            models: The models to use; by default all that can predict.
            keep: Columns to copy, such as the patients' ids.
            **reading: `sheet`, `decimal`, `encoding`, `separator`, `missing` and `below_limit`.

        Returns:
            A row for each of the data's, on its index. A model has one column, or one for each
            horizon or outcome group.

        >>> import riskgain as rg
        >>> result = rg.compare(rg.example("pima"), "type", models={"m": "glu + bmi"}, bootstrap=0)
        >>> result.predict({"glu": [90, 160], "bmi": [25, 35]})["m"].round(2).tolist()
        [0.06, 0.69]
        """
        from riskgain.results import prediction

        live = self._unsaved.fits if self._unsaved else {}
        risks = prediction.predict(self.record, live, data, models, keep, reading)
        if notes := risks.attrs["notes"]:
            warnings.warn(" ".join(notes), PredictionWarning, stacklevel=2)
        return risks

    def tables(self, kind: str) -> "pd.DataFrame":
        """A table other than that of the estimates.

        Args:
            kind: Such as "reclassification". docs/results.md lists the kinds.

        Returns:
            The tables of that kind, one under another.

        >>> import riskgain as rg
        >>> result = rg.from_table([[10, 6], [2, 32]], [[150, 10], [20, 20]])
        >>> result.tables("reclassification")["n"].tolist()
        [160, 16, 22, 52]
        """
        import pandas as pd

        tables = [table for table in self.record.tables if table.kind == kind]
        if not tables:
            held = ", ".join(dict.fromkeys(repr(table.kind) for table in self.record.tables))
            raise InputError(f"This result has no {kind!r} table. It has: {held or 'none'}.")
        owners = [{k: v for k in ("model", "reference") if (v := getattr(t, k))} for t in tables]
        rows = [owner | row for owner, t in zip(owners, tables, strict=True) for row in t.dicts()]
        return pd.DataFrame(rows, columns=[*owners[0], *tables[0].columns])

    def curves(self, kind: str) -> "pd.DataFrame":
        """The points behind a figure.

        Args:
            kind: Such as "roc" or "calibration". docs/results.md lists the kinds.

        Returns:
            A row for each point of each curve of that kind, after columns that say whose it is.
            A histogram has a row for each bin, with its edges as `from` and `below`.

        >>> import riskgain as rg
        >>> result = rg.compare(rg.example("pima"), "type", risks="glucose", measures="auc")
        >>> list(result.curves("roc").columns)
        ['model', 'false_positive', 'sensitivity']
        """
        import pandas as pd

        curves = [curve for curve in self.record.curves if curve.kind == kind]
        if not curves:
            held = ", ".join(dict.fromkeys(repr(curve.kind) for curve in self.record.curves))
            raise InputError(f"This result has no {kind!r} curve. It has: {held or 'none'}.")
        labels = [each.name for each in fields(Curve) if each.name not in _NOT_LABELS]
        labels = [name for name in labels if any(getattr(c, name) is not None for c in curves)]
        frames = []
        for curve in curves:
            frame = pd.DataFrame(_points(curve), dtype=float)
            for place, name in enumerate(labels):
                frame.insert(place, name, getattr(curve, name))
            frames.append(frame)
        return pd.concat(frames, ignore_index=True)

    def verdict(self, model: str, reference: str | None = None) -> Verdict:
        """What the headline claims of a model.

        Args:
            model: The model's name.
            reference: What it was compared with; by default, what the headline compares it with.

        Returns:
            "gain", "loss", "information", "mixed", "unclear", "same_ranking", "identical" or
            "untested". docs/results.md says what each means.

        >>> import riskgain as rg
        >>> result = rg.compare(rg.example("pima"), "type", risks=["clinic", "glucose"])
        >>> result.verdict("glucose")
        'gain'
        """
        pairs = self.record.comparisons
        if not pairs:
            raise InputError(
                "This result compares no two models, so it has no verdict. Give compare several."
            )
        own = [pair for pair in pairs if pair.model == model]
        if not own:
            judged = dict.fromkeys(pair.model for pair in pairs)
            if any(pair.reference == model for pair in pairs):
                raise InputError(
                    f"{model!r} is the reference, and the verdicts are on the models that were "
                    f"compared with it: {', '.join(map(repr, judged))}."
                )
            raise InputError(f"There is no verdict on {model!r}. {suggestion(str(model), judged)}")
        wanted = [pair for pair in own if reference in (None, pair.reference)]
        if not wanted:
            against = " and ".join(repr(pair.reference) for pair in own)
            raise InputError(
                f"{model!r} was compared with {against}, and not with {reference!r}. To compare "
                "those two, run compare with against=."
            )
        # The last comparison of a model is the one that its headline rests on.
        return wanted[-1].verdict

    def get(
        self,
        measure: str,
        model: str | None = None,
        *,
        reference: str | None = None,
        at: float | None = None,
        horizon: float | None = None,
        group: Code | None = None,
        subgroup: Code | None = None,
    ) -> Estimate:
        """One row: the model's own, unless `reference` is given or the measure is a pair's.

        Give only what is needed to tell it from the others.

        Args:
            measure: The measure's id.
            model: The model or marker.
            reference: The model that it is compared with.
            at: The cut, or a patient's marker value.
            horizon: The horizon, if there are several.
            group: An outcome group, or a pair of them such as "2 vs 1".
            subgroup: A subgroup or site; by default all rows. With several columns, "sex=F", or
                "F" if no other column has that level.

        Returns:
            The row, with the `parts` of a total.

        >>> import riskgain as rg
        >>> result = rg.from_table([[10, 6], [2, 32]], [[150, 10], [20, 20]])
        >>> f"{result.get('nri').parts.events:.2f}"
        '0.08'
        """
        rows, subgroup = self.rows, subgroup_label(self.record, subgroup)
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
        # A model that was added to recalibrate another answers only when it is named, or is alone.
        added = {info.name for info in self.record.models if info.recalibrates} - {model, reference}
        rows = [row for row in rows if not added & {row.model, row.reference}] or rows
        for name in wanted:
            if len(held := dict.fromkeys(getattr(row, name) for row in rows)) > 1:
                raise InputError(f"Several rows match. Choose {name}= from {list(held)[:20]}.")
        row = rows[0]
        same = {name: getattr(row, name) for name in wanted if name != "measure"}
        parts = [self.record.select(measure=part, **same) for part in parts_of(measure)]
        return replace(row, parts=Parts(parts[0][0], parts[1][0])) if all(parts) else row

    @property
    def plot(self) -> "Plots":
        """The figures: `result.plot.roc(ax=ax)` and so on, each returning its Axes."""
        from riskgain.report.figures import Plots

        return Plots(self.record)

    def save(self, path: FilePath) -> list[Path]:
        """Write the result to a file. It never replaces a table that riskgain did not write.

        Args:
            path: Its suffix names the format: .html, .json, .csv, .docx, .xlsx, .tex or .md; or
                .svg, .pdf or .png, for a file of each figure.

        Returns:
            The files written.

        >>> import riskgain as rg
        >>> result = rg.from_table([[10, 6], [2, 32]], [[150, 10], [20, 20]])
        >>> [path.name for path in result.save("table.md")]
        ['table.md']
        """
        from riskgain.report.save import save

        return save(self.record, Path(path), self._inputs)

    def __repr__(self) -> str:
        from riskgain.report.terminal import summary

        return summary(self.record)

    def _repr_html_(self) -> str:
        from riskgain.report.notebook import fragment

        return fragment(self.record)


def _points(curve: Curve) -> dict[str, list[float | None]]:
    """A curve's series, all of one length."""
    series = dict(curve.series)
    if edges := series.pop("edges", None):
        return {"from": edges[:-1], "below": edges[1:], **series}
    return series


def _matches(held: Any, wanted: Any) -> bool:
    if isinstance(held, float) and isinstance(wanted, Real):
        return math.isclose(held, wanted, rel_tol=1e-7)
    return held is not None and str(held) == str(wanted)


def load(path: FilePath) -> Result:
    """Read a result that was saved as JSON, by this version or an earlier one.

    Args:
        path: The file.

    Returns:
        The result, which shows and saves as the original did.

    >>> import riskgain as rg
    >>> written = rg.from_table([[10, 6], [2, 32]], [[150, 10], [20, 20]]).save("table.json")
    >>> round(rg.load("table.json").get("nri"), 2)
    0.13
    """
    file = Path(os.path.expanduser(path))  # noqa: PTH111 (Path's own raises on "~$a.json")
    try:
        content = file.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {str(file)!r}: {error.strerror}.") from error
    return Result(from_json(content, file.name), [file])
