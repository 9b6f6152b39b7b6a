"""The two passes of a screen: every marker is tested, and then the leaders are resampled."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from riskgain.errors import InputError
from riskgain.inference.workers import spread_over_workers
from riskgain.records import Estimate
from riskgain.results.markers import BASE, marker_rows
from riskgain.studies.markers.checkpoint import Checkpoint, fingerprint
from riskgain.studies.markers.comparisons import Comparer
from riskgain.studies.markers.listing import Marker
from riskgain.studies.markers.one_marker import Screen
from riskgain.tables.columns import Column

Evaluator = Callable[[Sequence[Marker]], Iterator[list[Estimate]]]


@dataclass(frozen=True)
class Passes:
    screen: Screen
    comparer: Comparer
    store: Checkpoint | None

    def test(self, markers: Sequence[Marker]) -> dict[str, list[Estimate]]:
        """Each marker's test, ratios and apparent values, on its complete rows."""
        return self._kept("tested", markers, partial(self._on_complete_rows, resampled=False))

    def resample(self, markers: Sequence[Marker]) -> dict[str, list[Estimate]]:
        """Each marker's values as `compare` gives them."""
        imputed = [marker for marker in markers if self._is_imputed(marker)]
        complete = [marker for marker in markers if marker not in imputed]
        found = self._kept("resampled", complete, partial(self._on_complete_rows, resampled=True))
        return found | self._kept("resampled", imputed, self._with_imputation)

    def _is_imputed(self, marker: Marker) -> bool:
        if self.comparer.incomplete == "drop":
            return False
        columns = self._columns_of(marker)
        gaps = self.screen.gaps | marker.formula.gaps(
            {**self.screen.columns, **columns}.__getitem__
        )
        return any(own.any() for own in gaps.values())

    def _on_complete_rows(
        self, markers: Sequence[Marker], resampled: bool
    ) -> Iterator[list[Estimate]]:
        tasks = ((marker, self._columns_of(marker), resampled) for marker in markers)
        n_jobs, label = self.screen.question.plan.n_jobs, "Resampling" if resampled else "Markers"
        return spread_over_workers(_evaluate, self.screen, tasks, len(markers), n_jobs, label)

    def _with_imputation(self, markers: Sequence[Marker]) -> Iterator[list[Estimate]]:
        screen = self.screen
        for marker in markers:
            try:
                record = self.comparer.compare(
                    {BASE: None, marker.name: marker}, screen.ids, cuts=screen.question.cuts
                )
            except InputError as error:
                yield [screen.failure(marker, error)]
            else:
                shown = (row for row in record.rows if screen.reports(row))
                yield marker_rows(shown, screen.has_base)

    def _kept(
        self, stage: str, markers: Sequence[Marker], evaluate: Evaluator
    ) -> dict[str, list[Estimate]]:
        """Evaluate the markers that the checkpoint lacks, and keep each as it finishes."""
        found: dict[str, list[Estimate]] = {}
        store, digests = self.store, {}
        for marker in markers if store else ():
            digests[marker.name] = marker.source + fingerprint(self._columns_of(marker).values())
            if store and (kept := store.find(marker.name, digests[marker.name], stage)):
                found[marker.name] = [Estimate(**row) for row in kept]
        if rest := [marker for marker in markers if marker.name not in found]:
            for marker, rows in zip(rest, evaluate(rest), strict=True):
                found[marker.name] = rows
                if store:
                    content = [row.to_dict() for row in rows]
                    store.keep(marker.name, digests[marker.name], content, stage)
        return {marker.name: found[marker.name] for marker in markers}

    def _columns_of(self, marker: Marker) -> dict[str, Column]:
        # Read afresh and then let go, so that memory does not grow with the markers.
        table, held = self.comparer.data.table, self.screen.columns
        return {n: table.column(n).typed() for n in marker.formula.columns if n not in held}


def _evaluate(screen: Screen, task: tuple[Marker, dict[str, Column], bool]) -> list[Estimate]:
    return screen.evaluate(*task)
