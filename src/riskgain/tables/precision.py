"""Single-precision numbers as the decimals that they stand for."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def widen(values: NDArray[Any]) -> NDArray[np.float64]:
    """Each narrow float as its shortest decimal, which is what a CSV of it would hold.

    A plain cast turns 1.2 into 1.2000000477, which is over a cut of 1.2.
    """
    exact = values.astype(np.float64)
    # The finest grid of decimals that is coarser than the floats has at most one point that rounds
    # to a given float. If it has none, the next grid does.
    spacing = np.arange(-200, 200) - np.finfo(values.dtype).nmant - 1
    scales = 10.0 ** np.floor(-spacing * np.log10(2)).clip(0)
    scale = scales[np.frexp(values)[1] + 200]
    coarse = np.rint(exact * scale) / scale
    scale *= 10
    fine = np.rint(exact * scale) / scale
    return np.where(coarse.astype(values.dtype) == values, coarse, fine)
