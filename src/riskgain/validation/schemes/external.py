"""Models fitted on one table, and judged on another."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from riskgain.cohort.patients import Patients
from riskgain.inference.analysis import Model
from riskgain.inference.bootstrap import Resampling
from riskgain.models.specification import Specification, Training
from riskgain.records import Validation
from riskgain.validation.dataset import Dataset
from riskgain.validation.scheme import Scheme
from riskgain.validation.schemes.as_given import FITTED_HERE

_SAME_ROWS = (
    "The test data are the rows that the models were fitted on, so the values are apparent (too "
    "good) and differences get no p-value. Leave out test_data= to have them corrected."
)


@dataclass(frozen=True)
class Overlap:
    """What the test data share with the training data: some of their rows, or else clusters."""

    size: int
    rows: int
    clusters: int = 0
    #: The column of the clusters.
    column: str = ""

    @property
    def message(self) -> str:
        if self.rows == self.size:
            return _SAME_ROWS
        result = "so the values are too good for new patients and differences get no p-value"
        if self.rows:
            return (
                f"At least {self.rows:,} of the {self.size:,} test rows are also training rows, "
                f"{result}. Take them out of one table."
            )
        return (
            f"The test and training data share {self.clusters:,} of the values of "
            f"{self.column!r}, {result}. Keep each in one table; or, if the tables only reuse the "
            "same labels, relabel those of one."
        )


class External(Scheme):
    """`has_column` says whether the training rows are complete in a column."""

    tests_nested = False
    training: Dataset

    def __init__(
        self, training: Dataset, has_column: Callable[[str], bool], overlap: Overlap | None = None
    ) -> None:
        self.training, self.has_column, self.overlap = training, has_column, overlap

    def train(
        self, specification: Specification, judged: Patients, start: Training | None
    ) -> Training:
        patients = self.training.patients if specification.learns else judged
        return specification.train(patients, start)

    def can_train(self, specification: Specification) -> bool:
        return all(map(self.has_column, specification.columns))

    def judge(
        self, trainings: Mapping[str, Training], judged: Patients, plan: Resampling
    ) -> list[dict[str, Model]]:
        return [
            {
                name: Model(
                    training.fit.predict(judged.rows),
                    fitted_here=self.overlap is not None and training.specification.learns,
                )
                for name, training in trainings.items()
            }
        ]

    def untested(self, plan: Resampling) -> str | None:
        return self.overlap.message if self.overlap else None

    def describe(self, plan: Resampling) -> Validation:
        if self.overlap and self.overlap.rows == self.overlap.size:
            return FITTED_HERE
        if self.overlap:
            said = (
                "Models were evaluated on data that overlap those they were fitted on, so "
                "differences were not tested."
            )
            standing = "The test data overlap the training data: expect less in new patients."
            return Validation(FITTED_HERE.id, standing, [said])
        said = "Models were fitted on one data set and evaluated on another."
        standing = "These values are from other patients than the models were fitted on."
        return Validation("external", standing, [said])

    def notes(self, plan: Resampling) -> Iterator[str]:
        if self.overlap:
            return
        missing = self.training.selection.missing
        costs = ", ".join(f"{name!r} {count:,}" for name, count in missing.items())
        used = f"The models were fitted on {len(self.training.patients):,} other rows"
        yield f"{used} (left out for missing values: {costs})." if costs else f"{used}."
