"""A table's usable rows, ready to train on or to judge."""

from collections.abc import Sequence
from dataclasses import dataclass

from riskgain.cohort.patients import Patients
from riskgain.cohort.selection import Design, Selection


@dataclass(frozen=True)
class Dataset:
    #: The outcome, weights and subgroups of every row.
    design: Design
    #: The rows that are used, and what the others lacked.
    selection: Selection
    patients: Patients
    #: What the reader should know of these rows.
    notes: Sequence[str] = ()
