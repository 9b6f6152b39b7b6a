"""What the functions that follow Hmisc return."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from riskgain.records.estimate import finite


class Labelled(Mapping[str, Any]):
    """Values under Hmisc's labels. Each is also an attribute: `se.nri` is `.se_nri`."""

    def __init__(self, values: Mapping[str, float], note: str) -> None:
        self._values = {k: v if isinstance(v, int) else finite(v) for k, v in values.items()}
        self.note = note

    def to_dict(self) -> dict[str, float | None]:
        """The values, with None where one is undefined."""
        return dict(self._values)

    def __getitem__(self, label: str) -> Any:
        return self._values[label]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __getattr__(self, name: str) -> Any:
        for label, value in vars(self).get("_values", {}).items():
            if name.lower() == re.sub("[. ]", "_", label.lower().replace("s.d.", "sd")):
                return value
        raise AttributeError(name)

    def __repr__(self) -> str:
        lines = (f"{k:<20}{f'{v:.6g}' if isinstance(v, float) else v}" for k, v in self.items())
        return "\n".join([*lines, self.note])
