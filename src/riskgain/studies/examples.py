"""The bundled public data sets."""

from pathlib import Path
from typing import Literal

from riskgain.cohort import checks

CREDITS = {
    "flchain": "Serum free light chain and mortality (Dispenzieri et al. 2012), via R's survival.",
    "pima": "Diabetes in Pima women (Smith et al. 1988), via R's MASS.",
    "pbc": "Mayo Clinic liver disease study (Therneau and Grambsch 2000), via R's survival.",
}


def example(name: Literal["flchain", "pima", "pbc"] | str) -> Path:
    """A bundled public data set.

    Args:
        name: "flchain" (free light chain and mortality), "pima" (diabetes) or "pbc" (liver
            disease).

    Returns:
        The path of its CSV file.

    >>> example("pima").name
    'pima.csv'
    """
    return Path(__file__).parents[1] / "data" / f"{checks.choice('The example', name, CREDITS)}.csv"
