"""What a model that is already fitted takes and gives, in the manner of each library."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from riskgain.cohort.selection import Design
from riskgain.errors import InputError
from riskgain.models.learners import estimators, survival
from riskgain.models.learners.classifiers import chances_of, event_class
from riskgain.models.learners.running import cause_of
from riskgain.numerics.jit import Array

_INTERCEPTS = ("Intercept", "const", "intercept")
_WORDS = re.compile(r"""`([^`]+)`|Q\(["'](.+?)["']\)|(?<![\w.])([^\W\d][\w.]*+)(?!\s*[(=])""")


def is_model(candidate: Any) -> bool:
    """Whether it is a model, and not a column of values."""
    methods = ("predict_proba", "predict_survival_function", "predict")
    if "lifelines" in estimators.libraries_of(candidate):
        return True
    return not hasattr(candidate, "dtype") and any(hasattr(candidate, name) for name in methods)


class Adapter(ABC):
    """A fitted model, asked for this outcome's risks or for a score."""

    #: It follows patients through time, so it has a risk for any horizon.
    timed = False

    def __init__(self, name: str, model: Any, design: Design, as_risk: bool) -> None:
        self.name, self.model, self.as_risk = name, model, as_risk
        self.horizons = design.horizons

    @abstractmethod
    def columns(self, names: Sequence[str]) -> list[str] | None:
        """The columns that it was fitted on, given the table's names; None if it does not know."""

    @abstractmethod
    def values(self, frame: Any) -> Array:
        """Its predictions as (horizons or 1, rows). The frame has its `columns`, in their order."""

    def _refuse_late_horizon(self, last: float) -> None:
        if max(self.horizons) > last:
            rounded = float(f"{last:.2g}")
            raise InputError(
                f"The horizon {max(self.horizons):g} is past the follow-up that {self.name!r} was "
                f"fitted on, which ends at about {rounded:g}. Check that both have the same unit."
            )


def adapter_for(name: str, model: Any, design: Design, as_risk: bool) -> Adapter:
    libraries = estimators.libraries_of(model)
    if isinstance(model, type) or not _is_fitted(model, libraries):
        raise InputError(
            f"The model {name!r} is not fitted. Fit it first, or give it in models= to have it "
            "fitted and cross-validated here."
        )
    if "lifelines" in libraries:
        return _Lifelines(name, model, design, as_risk)
    if "statsmodels" in libraries:
        return _Statsmodels(name, model, design, as_risk)
    return _Scikit(name, model, design, as_risk)


def _is_fitted(model: Any, libraries: set[str]) -> bool:
    if "statsmodels" in libraries:
        return hasattr(model, "model")
    if "lifelines" in libraries:
        return hasattr(model, "durations")
    # Only these libraries' conventions are known.
    return "sklearn" not in libraries or estimators.is_fitted(model)


class _Scikit(Adapter):
    """scikit-learn's and scikit-survival's protocols."""

    def __init__(self, name: str, model: Any, design: Design, as_risk: bool) -> None:
        super().__init__(name, model, design, as_risk)
        methods = ["predict_proba"] if as_risk else ["predict_proba", "decision_function"]
        self.classifies = any(hasattr(model, method) for method in methods)
        if self.classifies and not hasattr(model, "classes_"):
            raise InputError(
                f"The model {name!r} has no classes_, so it is not known which is the event. Give "
                "the event's column of its predict_proba as the risk."
            )
        self.place = event_class(name, model.classes_, design) if self.classifies else 0
        self.timed = any(
            "sksurv" in estimators.libraries_of(part) and hasattr(part, "predict")
            for part in estimators.parts_of(model)
        ) or hasattr(model, "predict_survival_function")
        if not (self.classifies or self.timed):
            raise InputError(
                f"The model {name!r} has neither predict_proba nor predict_survival_function. Give "
                "its predictions as values; or a classifier with a decision_function in scores=."
            )

    def columns(self, names: Sequence[str]) -> list[str] | None:
        known = getattr(self.model, "feature_names_in_", None)
        if known is None or list(known) == [f"Column_{i}" for i in range(len(known))]:
            return None
        if "lightgbm" not in estimators.libraries_of(self.model):
            return list(map(str, known))
        spellings = {name.replace(" ", "_"): name for name in names}
        return [own if own in names else spellings.get(own, own) for own in map(str, known)]

    def values(self, frame: Any) -> Array:
        features = frame.to_numpy() if self.columns([]) is None else frame
        if self.classifies and hasattr(self.model, "predict_proba"):
            return chances_of(self.name, self.model, features, self.place)[None]
        if self.classifies:
            return (1 if self.place else -1) * self.model.decision_function(features)[None]
        if not self.as_risk:
            return survival.scores_of(self.model, features)[None]
        if lack := survival.why_no_curves(self.model, features):
            survival.scores_of(self.model, features)  # The fault may be in the columns.
            raise InputError(
                f"The model {self.name!r} gives no survival curve. Give it in scores=, for rank "
                f"measures. {cause_of(lack)}"
            )
        self._refuse_late_horizon(survival.curves_of(self.model, features[:1])[0].x[-1])
        return survival.risks_of([self.model], features, self.horizons)


class _Lifelines(Adapter):
    timed = True

    def columns(self, names: Sequence[str]) -> list[str]:
        model = self.model
        if not hasattr(model, "predict_survival_function"):
            raise InputError(f"The model {self.name!r} has no predictors. Give a regression.")
        known = model.params_.index if hasattr(model, "params_") else model.hazards_.columns
        strata = getattr(model, "strata", None) or []
        terms = [*known.get_level_values(-1), *([strata] if isinstance(strata, str) else strata)]
        return _mentioned(terms, names)

    def values(self, frame: Any) -> Array:
        model, frame = self.model, frame.reset_index(drop=True)
        if not self.as_risk and hasattr(model, "predict_log_partial_hazard"):
            return model.predict_log_partial_hazard(frame).to_numpy(float)[None]
        if not self.as_risk:
            return -model.predict_median(frame).to_numpy(float)[None]
        if hasattr(model, "baseline_cumulative_hazard_"):
            self._refuse_late_horizon(float(np.max(model.durations)))
        curves = model.predict_survival_function(frame, times=self.horizons)
        # With strata, the patients come back grouped by them.
        return 1 - curves.reindex(index=self.horizons, columns=frame.index).to_numpy(float)


class _Statsmodels(Adapter):
    def __init__(self, name: str, model: Any, design: Design, as_risk: bool) -> None:
        super().__init__(name, model, design, as_risk)
        inner = self.inner = model.model
        kinds = {kind.__name__ for kind in type(inner).__mro__}
        family = type(getattr(inner, "family", None)).__name__
        self.timed = "PHReg" in kinds
        is_binary = family == "Binomial" or ("BinaryModel" in kinds and "MNLogit" not in kinds)
        if not (self.timed or is_binary):
            raise InputError(
                f"The model {name!r} is a {type(inner).__name__}, which gives no risk. Use Logit, "
                "Probit, PHReg or a binomial GLM, or give its predictions as values."
            )
        for part in ("offset", "exposure", "strata"):
            if getattr(inner, part, None) is not None:
                raise InputError(
                    f"The model {name!r} was fitted with {part}=, whose column it does not know. "
                    "Give its predictions as values."
                )
        self.place = 1 if self.timed else event_class(name, self._classes(), design)

    def _classes(self) -> list[Any]:
        """Given text or booleans, a formula models the chance of the first level, such as "No"."""
        names = self.inner.endog_names
        levels = [] if isinstance(names, str) else [re.search(r"\[(.*)\]$", n) for n in names]
        return [level[1] for level in reversed(levels) if level] or [0, 1]

    def columns(self, names: Sequence[str]) -> list[str] | None:
        if getattr(self.inner, "formula", None):
            return _mentioned(self.inner.exog_names, names)
        if not hasattr(self.inner.data.orig_exog, "columns"):
            return None
        constant = self._constant()
        return [name for place, name in enumerate(self.inner.exog_names) if place != constant]

    def _constant(self) -> int | None:
        """The place of the column of ones, which is no column of the table."""
        place = getattr(self.inner.data, "const_idx", None)
        is_ones = place is not None and (self.inner.exog[:, place] == 1).all()
        return int(place) if place is not None and is_ones else None

    def values(self, frame: Any) -> Array:
        exog = frame.reset_index(drop=True)
        if not getattr(self.inner, "formula", None):
            exog, constant = frame.to_numpy(float), self._constant()
            if constant is not None and exog.shape[1] < len(self.inner.exog_names):
                exog = np.insert(exog, constant, 1, axis=1)
        if not self.timed:
            chances = np.asarray(self.model.predict(exog), float)[None]
            return chances if self.place else 1 - chances
        if not self.as_risk:
            return self.model.predict(exog=exog, pred_type="lhr").predicted_values[None]
        self._refuse_late_horizon(float(self.inner.endog.max()))
        ends = (np.full(len(frame), float(horizon)) for horizon in self.horizons)
        free = [self.model.predict(endog=end, exog=exog, pred_type="surv") for end in ends]
        return 1 - np.array([own.predicted_values for own in free])


def _mentioned(terms: Iterable[str], names: Sequence[str]) -> list[str]:
    """The columns in coefficients' names such as "C(site)[T.west]:np.log(crp)"."""
    found: list[str] = []
    for term in map(str, terms):
        if term in _INTERCEPTS:
            continue
        without_levels = re.sub(r"\[[^\]]*\]", "", term)
        if term in names or without_levels in names:
            found.append(term if term in names else without_levels)
            continue
        words = ["".join(groups) for groups in _WORDS.findall(without_levels)]
        # A word that is no column is a constant, unless the term has no other.
        found += [word for word in words if word in names] or words[:1]
    return list(dict.fromkeys(found))
