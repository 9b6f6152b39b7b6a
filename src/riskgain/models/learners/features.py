"""The columns that a model is given, as a DataFrame."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from riskgain.cohort.patients import Rows
from riskgain.formulas.formula import Coding

# XGBoost and LightGBM refuse a name with any of these, and LightGBM reads a space as "_".
_UNSAFE = re.compile(r"""[\[\]{}<:,"\s]""")


def frame_of(rows: Rows, columns: Sequence[str]) -> Any:
    """Some columns as they are, gaps and all."""
    assert rows.frame is not None
    frame = rows.frame(columns)
    return frame if rows.picked is None else frame.iloc[rows.picked]


@dataclass(frozen=True)
class LearnerInputs:
    """A formula's coded columns, or some columns as they are."""

    inputs: Coding | list[str]
    #: The type of each column that is given as categories, so that any table has the same codes.
    categories: dict[str, Any]
    safe_names: bool

    @classmethod
    def as_they_are(cls, columns: list[str], rows: Rows, for_booster: bool) -> "LearnerInputs":
        """A booster takes no text, but takes the same as categories."""
        assert rows.frame is not None
        categories = {
            name: own.astype("category").dtype
            for name, own in rows.frame(columns).items()
            if own.dtype.name == "category" or (for_booster and own.dtype.kind in "OU")
        }
        return cls(columns, categories, for_booster)

    def of(self, rows: Rows) -> Any:
        import pandas as pd

        if isinstance(self.inputs, list):
            frame = frame_of(rows, self.inputs)
            for name, known in self.categories.items():
                frame = frame.assign(**{name: _among(frame[name], known)})
        else:
            matrix = self.inputs.matrix(rows)
            frame = pd.DataFrame(matrix.columns.T, columns=matrix.names)
        return frame.set_axis(_safe(list(frame.columns)), axis=1) if self.safe_names else frame


def _among(values: Any, known: Any) -> Any:
    """A new category goes last, for the model to ignore or refuse as it does."""
    import pandas as pd

    values = values.astype(object)
    new = [value for value in values.dropna().unique() if value not in known.categories]
    categories = known.categories.append(pd.Index(new)) if new else known.categories
    return pd.Categorical(values, categories, known.ordered)


def _safe(names: list[str]) -> list[str]:
    safe = [_UNSAFE.sub("_", name) for name in names]
    if len(set(safe)) == len(safe):
        return safe
    return [f"{name}_{place}" for place, name in enumerate(safe)]
