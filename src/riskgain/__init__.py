"""Does this marker or model improve risk prediction, by how much, and for whom?

Start with `compare`. Everything loads on first use, so that importing is instant.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from riskgain.errors import InputError as InputError
from riskgain.errors import PredictionWarning as PredictionWarning
from riskgain.version import __version__ as __version__

if TYPE_CHECKING:
    from riskgain.cohort.outcomes import Binary as Binary
    from riskgain.cohort.outcomes import Groups as Groups
    from riskgain.cohort.outcomes import Survival as Survival
    from riskgain.records import Estimate as Estimate
    from riskgain.results.result import Result as Result
    from riskgain.results.result import load as load
    from riskgain.studies.compare import compare as compare
    from riskgain.studies.examples import example as example
    from riskgain.studies.from_table import from_table as from_table
    from riskgain.studies.functions import *  # noqa: F403
    from riskgain.studies.hmisc import improve_prob as improve_prob
    from riskgain.studies.hmisc import rcorrp_cens as rcorrp_cens
    from riskgain.studies.markers.screen import markers as markers
    from riskgain.studies.power.study import power as power
    from riskgain.studies.predictiveness import predictiveness as predictiveness
    from riskgain.studies.prognosis import prognosis as prognosis
    from riskgain.studies.sample_size import sample_size as sample_size
    from riskgain.studies.scorer import scorer as scorer

_HOMES = {
    "Binary": "cohort.outcomes",
    "Groups": "cohort.outcomes",
    "Survival": "cohort.outcomes",
    "Estimate": "records",
    "Result": "results.result",
    "load": "results.result",
    "compare": "studies.compare",
    "example": "studies.examples",
    "from_table": "studies.from_table",
    "improve_prob": "studies.hmisc",
    "rcorrp_cens": "studies.hmisc",
    "markers": "studies.markers.screen",
    "power": "studies.power.study",
    "predictiveness": "studies.predictiveness",
    "prognosis": "studies.prognosis",
    "sample_size": "studies.sample_size",
    "scorer": "studies.scorer",
}
_MEASURES = "riskgain.studies.functions"


def __dir__() -> list[str]:
    return sorted(["InputError", "PredictionWarning", *_HOMES, *import_module(_MEASURES).__all__])


if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name == "__all__":
            return __dir__()
        if name not in _HOMES and (name.startswith("_") or name not in __dir__()):
            raise AttributeError(f"module 'riskgain' has no attribute {name!r}")
        home = import_module(f"riskgain.{_HOMES[name]}" if name in _HOMES else _MEASURES)
        globals()[name] = getattr(home, name)
        return globals()[name]
