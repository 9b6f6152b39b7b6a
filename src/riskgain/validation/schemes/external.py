"""Models fitted on one table, and judged on another."""

from collections.abc import Callable, Iterator, Mapping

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


class External(Scheme):
    """`has_column` says whether the training rows are complete in a column. `same_rows` says that
    the test data turn out to be those very rows."""

    tests_nested = False
    training: Dataset

    def __init__(
        self, training: Dataset, has_column: Callable[[str], bool], same_rows: bool = False
    ) -> None:
        self.training, self.has_column, self.same_rows = training, has_column, same_rows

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
                    fitted_here=self.same_rows and training.specification.learns,
                )
                for name, training in trainings.items()
            }
        ]

    def untested(self, plan: Resampling) -> str | None:
        return _SAME_ROWS if self.same_rows else None

    def describe(self, plan: Resampling) -> Validation:
        if self.same_rows:
            return FITTED_HERE
        said = "Models were fitted on one data set and evaluated on another."
        standing = "These values are from other patients than the models were fitted on."
        return Validation("external", standing, [said])

    def notes(self, plan: Resampling) -> Iterator[str]:
        if self.same_rows:
            return
        missing = self.training.selection.missing
        costs = ", ".join(f"{name!r} {count:,}" for name, count in missing.items())
        used = f"The models were fitted on {len(self.training.patients):,} other rows"
        yield f"{used} (left out for missing values: {costs})." if costs else f"{used}."
