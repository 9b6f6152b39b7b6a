"""What a screen leaves to `compare`: pairs of markers, and the leaders in test data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, cast

from riskgain.errors import InputError
from riskgain.formulas.formula import Formula
from riskgain.records import Record, Table
from riskgain.results.markers import BASE, pairs_table, replication_table
from riskgain.studies.compare import compare
from riskgain.studies.markers.listing import Marker
from riskgain.studies.markers.one_marker import IMPORTANCE
from riskgain.studies.setup.inputs import Data
from riskgain.typing import TableLike

#: What is reported of a gain in patients who had no part in the choice.
HELD_OUT = ["auc", "brier"]


@dataclass(frozen=True)
class Comparer:
    """`options` are those that a screen shares with `compare`. `notes` gathers what went wrong."""

    data: Data
    base: Formula
    options: Mapping[str, Any]
    notes: list[str] = field(default_factory=list)

    @property
    def incomplete(self) -> str:
        return str(self.options["incomplete"])

    def compare(
        self, markers: Mapping[str, Marker | None], measures: Sequence[str], **options: Any
    ) -> Record:
        """The base with each of some markers, the first being the reference. None adds nothing."""
        models = {
            name: f"{self.base.text} + {marker.term}" if marker else self.base.text
            for name, marker in markers.items()
        }
        data, given = cast(TableLike, self.data), {**self.options, **options}
        return compare(data, self.data.outcome, models=models, measures=measures, **given).record

    def pairs(self, pairs: Sequence[tuple[Marker, Marker]]) -> Table:
        """Each pair's differences, by a paired bootstrap."""
        rows = []
        for first, second in pairs:
            try:
                both = {second.name: second, first.name: first}
                rows += self.compare(both, [*HELD_OUT, *IMPORTANCE]).rows
            except InputError as error:
                self.notes.append(
                    f"{first.name!r} and {second.name!r} could not be compared. {error.impersonal}"
                )
        return pairs_table(rows)

    def replication(self, leaders: Sequence[Marker], test: Data) -> Table:
        """Each leader's model, fitted on the screen's rows and judged on the test data."""
        records = []
        for marker in leaders:
            try:
                both = {BASE: None, marker.name: marker}
                records.append(
                    self.compare(both, HELD_OUT, test_data=test, bootstrap=0, recalibrate=True)
                )
            except InputError as error:
                self.notes.append(f"{marker.name!r} could not be replicated. {error.impersonal}")
        self.notes.extend(pair.why for own in records for pair in own.comparisons if pair.why)
        return replication_table(records)
