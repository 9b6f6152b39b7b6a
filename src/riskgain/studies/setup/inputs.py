"""What the user passed, turned into columns and checked options."""

import difflib
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import fields
from typing import Any

import numpy as np

from riskgain.cohort import checks
from riskgain.cohort.outcomes import Binary, Groups, Outcome, Survival
from riskgain.cohort.selection import Design, design_inputs
from riskgain.errors import InputError, check_limit
from riskgain.formulas.equation import Equation
from riskgain.formulas.formula import Formula
from riskgain.inference.bootstrap import Resampling
from riskgain.tables import InputTable, ReadOptions, open_table
from riskgain.tables.columns import Column
from riskgain.typing import Reading as Reading

OUTCOME_ROLES = ("outcome", "status", "time", "start")


class Data:
    """A table, with the roles that its columns play in a study.

    `named` are the other columns, formulas and patterns that the user gave: they find the header
    and the sheet. `like` is the training data, whose types and categories a test table takes.
    """

    def __init__(
        self,
        data: Any,
        outcome: Outcome,
        roles: Mapping[str, Any],
        named: Iterable[Any],
        reading: Reading,
        like: "Data | None" = None,
    ) -> None:
        for option in reading.keys() - Reading.__annotations__.keys():
            if option in ("risk", "score", "model", "cut", "weight", "measure", "value", "pair"):
                raise InputError(f"There is no option {option!r}. Did you mean '{option}s'?")
            if any(option in kind.__dataclass_fields__ for kind in (Binary, Survival, Groups)):
                raise InputError(
                    f"There is no option {option!r}. Those of the outcome, such as horizon= and "
                    "order=, belong to rg.Binary, rg.Survival and rg.Groups."
                )
            raise InputError(f"There is no option {option!r} in this call. Leave it out.")
        if like and not all(isinstance(role, str) for role in like.roles.values()):
            raise InputError(
                "With test_data=, give the outcome, weights and clusters by their columns' names."
            )
        self.outcome = outcome
        self.roles: dict[str, Any] = design_inputs(outcome, **roles)
        wanted = [name for name in (*self.roles.values(), *named) if isinstance(name, str)]
        self.table: InputTable = (
            data.table
            if isinstance(data, Data)
            else open_table(data, wanted, ReadOptions(**reading), like.table if like else None)
        )
        self._columns: dict[str, Column] = {}
        #: The supplied equations, which a formula may use by their names.
        self.equations: dict[str, Equation] = {}

    def column(self, name: str) -> Column:
        """A column of the table, read once."""
        if name not in self._columns:
            name = self.table.resolve(name)
        if name not in self._columns:
            self._columns[name] = self.table.column(name)
        return self._columns[name]

    def has(self, name: str) -> bool:
        """Whether this is a column of the table, or was added beside it."""
        return name in self._columns or name in self.table.names

    def add(self, name: str, values: Any) -> str:
        """Take values that stand beside the table as a column of it. Gives the column's name."""
        key = name
        while self.has(key):
            key += " (array)"
        self._columns[key] = self.table.align(name, values)
        return key

    def fetch(self, label: str, given: Any) -> Column:
        """A column by its name, or an array that stands beside the table."""
        return self.column(given) if isinstance(given, str) else self.table.align(label, given)

    def design(self, prevalence: Any) -> Design:
        columns = {role: self.fetch(role, given) for role, given in self.roles.items()}
        return Design(self.outcome, columns, prevalence)

    def names_of(self, *roles: str) -> list[str]:
        """The columns that play these roles; or any role, if none is named."""
        given = (self.roles.get(role) for role in roles or self.roles)
        return [self.table.resolve(name) for name in given if isinstance(name, str)]

    @property
    def outcome_names(self) -> list[str]:
        return self.names_of(*OUTCOME_ROLES)

    def formula(self, text: Any) -> Formula:
        if not isinstance(text, str):
            raise InputError(
                f"A formula is text, such as 'age + sex', but got {type(text).__name__}."
            )
        table = self.table
        supplied = {name: equation.tree for name, equation in self.equations.items()}
        outcome, design = self.outcome_names, self.names_of()
        return Formula(text, table.names, table.resolve, outcome, design, supplied)

    def equation(self, text: str) -> Equation | None:
        """The equation in a text; None if that is a column's name, or a misspelling of one."""
        table = self.table
        with suppress(InputError):
            table.resolve(text)
            return None
        try:
            return Equation(text, table.names, table.resolve, self.outcome_names)
        except InputError:
            is_name = not re.search(r"[(*/^+×]|[\s\d][-−][\s\D]", text)
            if is_name or difflib.get_close_matches(text, table.names, 1, cutoff=0.85):
                return None
            raise


def by_name(option: str, given: Any) -> list[tuple[str, Any]]:
    """Names with their columns or formulas, from a mapping, a list of texts or one text."""
    if given is None:
        return []
    if isinstance(given, Mapping):
        return [(str(name), value) for name, value in given.items()]
    texts = [given] if isinstance(given, str) or not isinstance(given, Iterable) else list(given)
    if not all(isinstance(text, str) for text in texts):
        raise InputError(
            f"{option}= takes a list of texts, such as columns' names, or a mapping such as "
            f"{{'new': ...}}."
        )
    return [(str(text), str(text)) for text in texts]


def refuse_repeats(what: str, names: Iterable[str]) -> None:
    seen: set[str] = set()
    for name in names:
        if name in seen:
            raise InputError(f"Two {what} are called {name!r}. Give each once, under its own name.")
        seen.add(name)


def workers(n_jobs: Any) -> int | None:
    return None if n_jobs is None or n_jobs == -1 else checks.whole_number("n_jobs", n_jobs, 1)


def resampling(bootstrap: Any, default: int, seed: Any, n_jobs: Any) -> Resampling:
    count = default if bootstrap is None else checks.whole_number("bootstrap", bootstrap)
    check_limit("resamples", count)
    if count == 1:
        raise InputError("bootstrap=1 gives no spread. Use 0 for none, or a few hundred or more.")
    return Resampling(count, checks.whole_number("seed", seed), workers(n_jobs))


def described(value: Any) -> Any:
    """An option as plain data, with no patient's values in it."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, Outcome):
        columns = {"x", "time", "start", "status", "censoring"}
        given = {field.name: getattr(value, field.name) for field in fields(value)}
        return {
            name: column_label(part) if name in columns else described(part)
            for name, part in given.items()
            if part is not None and part is not False
        }
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, Mapping):
        return {str(name): described(part) for name, part in value.items()}
    return [described(part) for part in value] if isinstance(value, Iterable) else str(value)


def column_label(given: Any) -> str | None:
    """A column's name, or a mention that values were passed."""
    return given if given is None or isinstance(given, str) else "(array)"
