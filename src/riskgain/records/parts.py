"""The two parts of a total such as the NRI, and the ids of their rows."""

from enum import Enum


class Part(Enum):
    """A part of a total. Its value is how a report names it."""

    EVENTS = "events"
    NONEVENTS = "non-events"

    def of(self, total: str) -> str:
        """The id of this part of a total, such as `nri_events`."""
        return f"{total}_{self.name.lower()}"


def parts_of(total: str) -> list[str]:
    """The ids that a measure's parts have, if it has any."""
    return [part.of(total) for part in Part]


def total_of(measure: str) -> str:
    """The id of the total that this names a part of, or else the id itself."""
    total = measure.rpartition("_")[0]
    return total if measure in parts_of(total) else measure
