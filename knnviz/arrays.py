"""Array type aliases."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

type FloatArray = NDArray[np.float64]
type IntArray = NDArray[np.integer[Any]]
type BoolArray = NDArray[np.bool_]
