"""What a study does about gaps in its predictors: the options, and the imputed patients."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from riskgain.cohort import checks
from riskgain.cohort.imputed import Spread
from riskgain.cohort.patients import Patients
from riskgain.errors import InputError, check_limit
from riskgain.formulas.formula import Formula
from riskgain.formulas.tokens import quoted_name
from riskgain.inference.bootstrap import Resampling
from riskgain.inference.workers import spread_over_workers
from riskgain.models.imputation.sets import ChainedSets
from riskgain.models.specification import Specification
from riskgain.models.supplied import Supplied, SuppliedColumn
from riskgain.studies.setup.inputs import Data, by_name

IMPUTATIONS = 20
# With fewer rows than this, a set's work is done before another worker would have started.
_WORTH_SHARING = 4000
#: Subgroups or sites inform the imputer if each has, on average, this many values of every column.
_VALUES_PER_GROUP = 20


@dataclass(frozen=True)
class Incomplete:
    """The checked options. Where a study has none, incomplete rows are dropped."""

    plan: Resampling
    imputations: int = IMPUTATIONS
    auxiliary: tuple[str, ...] = ()
    #: The column that numbers the user's own stacked sets.
    imputed: str | None = None
    #: Tells a training table's random draws from those of its test data.
    table: int = 0

    @classmethod
    def checked(
        cls, incomplete: Any, auxiliary: Any, imputations: Any, imputed: Any, plan: Resampling
    ) -> "Incomplete | None":
        """The options, or None if incomplete rows are to be dropped."""
        names = tuple(name for name, _ in by_name("auxiliary", auxiliary))
        if checks.choice("incomplete", incomplete, ("impute", "drop")) == "drop":
            given = {"auxiliary": names or None, "imputations": imputations, "imputed": imputed}
            for option in (option for option, value in given.items() if value is not None):
                raise InputError(
                    f"{option}= cannot go with incomplete='drop', which analyses the complete "
                    "rows alone. Leave one of them out."
                )
            return None
        if imputed is not None and not isinstance(imputed, str):
            raise InputError(
                "imputed= is the name of the column that numbers your stacked sets, such as "
                f"'.imp', but got {type(imputed).__name__}."
            )
        if imputations is None:
            return cls(plan, IMPUTATIONS, names, imputed)
        count = checks.whole_number("imputations", imputations, 2)
        check_limit("imputations", count)
        return cls(plan, count, names, imputed)

    def spread(self, rows: int) -> Spread:
        return partial(_spread, self.plan.n_jobs if rows >= _WORTH_SHARING else 1)


def for_tables(
    options: Incomplete | None, models: Sequence[Specification], judged: Data, training: Data | None
) -> tuple[Incomplete | None, Incomplete | None]:
    """The options for the judged table, and for any training one. Either may be stacked."""
    if options is None:
        return None, None
    if (options.auxiliary or options.imputations != IMPUTATIONS) and not imputable(models):
        raise InputError(
            f"{'auxiliary' if options.auxiliary else 'imputations'}= applies to the columns of "
            "formulas and equations, and there are none: supplied risks and scores are never "
            "imputed. Leave it out."
        )
    own, other = options, replace(options, table=1)
    if training is not None and options.imputed is not None:
        stacked = [options.imputed in data.table.names for data in (judged, training)]
        if stacked == [True, False]:
            other = replace(other, imputed=None)
        elif stacked == [False, True]:
            own = replace(own, imputed=None)
    return own, other


def imputable(models: Sequence[Specification]) -> list[str]:
    """The columns whose gaps are imputed. Supplied risks never are, even in a formula."""
    supplied = {model.columns[0] for model in models if isinstance(model, SuppliedColumn)}
    named = (name for model in models for name in model.columns)
    return [name for name in dict.fromkeys(named) if name not in supplied]


def with_imputations(
    observed: Patients, data: Data, models: Sequence[Specification], options: Incomplete
) -> Patients:
    """The patients as the first imputed set completes them; or as they are, if complete."""
    columns, auxiliary = imputable(models), [data.table.resolve(n) for n in options.auxiliary]
    for name in set(auxiliary) & set(data.outcome_names):
        raise InputError(
            f"auxiliary= has {name!r}, which is the outcome. Imputation uses that already."
        )

    def gaps_in(names: Sequence[str]) -> dict[str, Any]:
        found = {
            name: np.flatnonzero(observed.rows.take(data.column(name).missing())) for name in names
        }
        return {name: places for name, places in found.items() if len(places)}

    if not (gaps := gaps_in(columns)):
        return observed
    fewest = len(observed) - max(map(len, gaps.values()))
    groupings = _groupings(data, fewest)
    formulas = [formula for model in models for formula in _terms_of(model, observed)]
    helpers = [Formula.of_column(name, []) for name in auxiliary]
    for helper in helpers:
        # This refuses one that is an identifier, or holds a single category.
        helper.coding(observed.rows)
    for name in groupings:
        data.column(name).allow_codes()
        helpers.append(Formula(f"C({quoted_name(name)})", [], str, []))
    formulas += helpers
    gaps |= gaps_in([*auxiliary, *groupings])
    seed, spread = [options.plan.seed, options.table], options.spread(len(observed))
    # Every set's design reads the complete columns again, so they are put in order once.
    numeric = [name for name in columns if not data.column(name).is_categorical()]
    in_order = {name: observed.rows.numbers(name) for name in numeric if name not in gaps}
    observed = observed.with_rows(observed.rows.with_filled(in_order))
    sets = ChainedSets(formulas, observed, gaps, options.imputations, seed, spread)
    return Patients(observed.cohort, sets.rows(0), sets)


def _terms_of(model: Specification, patients: Patients) -> list[Formula]:
    """A model's terms as it codes them. A supplied risk counts as it would be recalibrated."""
    if isinstance(model, Supplied):
        link = "cloglog" if patients.cohort.kind == "survival" else "logit"
        return [model.as_formula(f"{link}({{}})" if model.is_risk else "I({})")]
    if isinstance(formula := getattr(model, "formula", None), Formula):
        return [formula]
    return [Formula.of_column(name, []) for name in model.columns]


def _groupings(data: Data, values: int) -> list[str]:
    """The columns of subgroups and sites. Left out, their differences would be imputed away."""
    roles = [role for role in data.roles if role.startswith(("by", "site"))]
    names = data.names_of(*roles) if roles else []
    sizes = {name: len(data.column(name).levels().labels) for name in names}
    return [name for name, size in sizes.items() if 1 < size <= values / _VALUES_PER_GROUP]


def _spread(
    n_jobs: int | None, work: Callable[[Any, Any], Any], shared: Any, tasks: Sequence[Any]
) -> Iterator[Any]:
    if n_jobs == 1 or not tasks:
        return (work(shared, task) for task in tasks)
    return spread_over_workers(work, shared, tasks, len(tasks), n_jobs, None)
