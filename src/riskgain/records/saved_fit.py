"""A model as plain data: enough to predict for new patients, and nothing about the old ones."""

from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True)
class SavedCategories:
    """A column's categories, as they are shown and as they were stored."""

    labels: list[str]
    values: list[str | bool | int | float]


@dataclass(frozen=True)
class SavedFactor:
    """One factor of a formula, with the categories, knots or powers that code it."""

    label: str
    #: A column, or arithmetic on columns, as a formula would have it.
    arithmetic: str
    categories: SavedCategories | None = None
    knots: list[float] = field(default_factory=list)
    degree: int = 1
    #: What is subtracted before powers are taken.
    centre: float = 0.0


@dataclass(frozen=True)
class SavedDesign:
    """How a regression's columns are made."""

    factors: list[SavedFactor]
    #: Each column is a product. Each pair in it is a factor's place, and one of its columns.
    products: list[list[list[int]]]
    offsets: list[SavedFactor] = field(default_factory=list)
    strata: list[SavedFactor] = field(default_factory=list)
    #: For each stratum, its category of each of those factors.
    combinations: list[list[int]] = field(default_factory=list)


@dataclass(frozen=True)
class SavedFit:
    """A regression, a supplied equation, or a supplied column."""

    name: str
    kind: Literal[
        "column",
        "equation",
        "logistic",
        "cox",
        "cause_specific",
        "fine_gray",
        "ordinal",
        "multinomial",
    ]
    #: The columns that new data must have.
    columns: list[str]
    #: A supplied equation; or a regression's for the last horizon, rounded for print, if it fits.
    equation: str | None = None
    #: For a regression without an equation, each linear predictor by name, rounded for print.
    linear_predictors: dict[str, str] = field(default_factory=dict)
    design: SavedDesign | None = None
    #: For each linear predictor, the slope of each column, and last that of any offset.
    slopes: list[list[float]] = field(default_factory=list)
    #: One for each linear predictor; for ordered groups, one for each group but the first.
    intercepts: list[float] = field(default_factory=list)
    horizons: list[float] = field(default_factory=list)
    #: By horizon, stratum and cause: the baseline hazard's steps, without their times. With one
    #: cause, one step holds it all.
    baselines: list[list[list[list[float]]]] = field(default_factory=list)
    #: The names of the strata, or of the outcome's groups.
    strata: list[str] = field(default_factory=list)
    groups: list[str] = field(default_factory=list)
    #: A predictor separated the outcome, so risks near 0 or 1 are given their limits.
    separated: bool = False
    #: The categories of the columns that arithmetic compares with a label.
    compared: dict[str, SavedCategories] = field(default_factory=dict)
    #: For each numeric column, the means of its five lowest and its five highest values.
    ranges: dict[str, list[float]] = field(default_factory=dict)
    #: What the model puts in the gaps of some columns: a number, or a category's label.
    fills: dict[str, str | float] = field(default_factory=dict)
