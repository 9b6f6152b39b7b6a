"""Looking inside an estimator, and making the copy of it that is fitted."""

import copy
import inspect
from collections.abc import Iterator, Mapping
from typing import Any

from riskgain.errors import InputError

_THREADS = ("n_jobs", "nthread", "num_threads", "thread_count")
_BOOSTERS = {"xgboost", "lightgbm"}


def parts_of(estimator: Any) -> Iterator[Any]:
    """An estimator and all that it holds: steps, wrapped models, splitters, a search's grid."""
    if isinstance(estimator, Mapping | list | tuple):
        for item in estimator.values() if isinstance(estimator, Mapping) else estimator:
            yield from parts_of(item)
    elif hasattr(estimator, "__dict__") and not isinstance(estimator, type):
        yield estimator
        yield from parts_of(_parameters(estimator))


def _parameters(part: Any) -> dict[str, Any]:
    return dict(part.get_params(deep=False)) if hasattr(part, "get_params") else {}


def libraries_of(part: Any) -> set[str]:
    """The packages that define its class and those that it inherits from."""
    return {kind.__module__.partition(".")[0] for kind in type(part).__mro__}


def is_booster(estimator: Any) -> bool:
    """Whether XGBoost or LightGBM gets the columns, with no step before it to pick or code them."""
    while _is_search(estimator):
        estimator = estimator.estimator
    if len(steps := getattr(estimator, "steps", [])) == 1:
        return is_booster(steps[0][1])
    return bool(libraries_of(estimator) & _BOOSTERS)


def holds_booster(estimator: Any) -> bool:
    return any(libraries_of(part) & _BOOSTERS for part in parts_of(estimator))


def _is_search(estimator: Any) -> bool:
    return hasattr(estimator, "estimator") and hasattr(estimator, "refit")


def is_fitted(estimator: Any) -> bool:
    """By scikit-learn's convention: it says so, or has attributes such as `coef_`."""
    if hasattr(estimator, "steps"):
        return is_fitted(estimator.steps[-1][1])
    if hasattr(estimator, "__sklearn_is_fitted__"):
        return bool(estimator.__sklearn_is_fitted__())
    given = _parameters(estimator)
    return any(
        name.endswith("_") and not name.startswith("__") and name not in given and own is not None
        for name, own in getattr(estimator, "__dict__", {}).items()
    )


def last_step(model: Any, features: Any) -> tuple[Any, Any]:
    """What finally predicts in a fitted search or pipeline, and the features as they reach it."""
    if hasattr(model, "best_estimator_"):
        return last_step(model.best_estimator_, features)
    if not hasattr(model, "steps"):
        return model, features
    for _, step in model.steps[:-1]:
        if hasattr(step, "transform"):
            features = step.transform(features)
    return last_step(model.steps[-1][1], features)


def refuse_frozen(name: str, estimator: Any) -> None:
    """What is never fitted again would be judged on the rows that it learned from."""
    for part in parts_of(estimator):
        settings, clone = _parameters(part), getattr(part, "__sklearn_clone__", None)
        is_prefit = settings.get("prefit") is True or str(settings.get("cv")) == "prefit"
        if is_prefit or (clone and clone() is part):
            raise InputError(
                f"The model {name!r} holds a {type(part).__name__} that is never fitted again, so "
                "it cannot be cross-validated. Give the fitted model in risks= to judge it as it "
                "is, or the model unfitted here."
            )


def fresh_copy(estimator: Any, seed: int, with_categories: bool) -> Any:
    """An unfitted copy that runs on one thread, and whose every unset seed is `seed`."""
    if hasattr(estimator, "__sklearn_clone__"):
        model = estimator.__sklearn_clone__()
    elif hasattr(estimator, "get_params") and is_fitted(estimator):
        model = type(estimator)(**copy.deepcopy(_parameters(estimator)))
    else:
        model = copy.deepcopy(estimator)
    for part in parts_of(model):
        settings, boosts = _parameters(part), bool(libraries_of(part) & _BOOSTERS)
        # Left unset, boosters take every core, and scikit-learn takes one.
        changes: dict[str, Any] = {
            name: 1 for name in _THREADS if name in settings and (boosts or settings[name])
        }
        if with_categories and settings.get("enable_categorical") is False:
            changes["enable_categorical"] = True
        if changes:
            part.set_params(**changes)
        # A splitter such as KFold has a seed, and no set_params.
        if getattr(part, "random_state", 0) is None and settings.get("seed") is None:
            part.random_state = seed % 2**32
    return model


def weight_argument(name: str, model: Any, routed: bool) -> str:
    """What `fit` calls the weights. With scikit-learn's metadata routing, steps ask for them."""
    prefix = ""
    while hasattr(model, "steps") or _is_search(model):
        if hasattr(model, "steps"):
            step, model = model.steps[-1]
            prefix += f"{step}__"
        else:
            model = model.estimator
    parameters = inspect.signature(model.fit).parameters
    open_ended = any(p.kind is p.VAR_KEYWORD for p in parameters.values())
    if "sample_weight" not in parameters and not open_ended:
        raise InputError(
            f"The model {name!r} takes no sample_weight in {type(model).__name__}.fit, so weights= "
            "and prevalence= cannot apply to it. Use one that does, or supply its held-out risks."
        )
    return "sample_weight" if routed else f"{prefix}sample_weight"


def splits_by_group(model: Any) -> bool:
    """Whether it is a search whose splitter, such as GroupKFold, must be told the clusters."""
    return _is_search(model) and "Group" in type(getattr(model, "cv", None)).__name__
