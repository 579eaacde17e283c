"""Image files to arrays, and back."""

import numpy as np
from numpy.typing import NDArray

Picture = NDArray[np.uint8]
"""(height, width, 3) RGB, upright."""
Mask = NDArray[np.bool_]
"""(rows, columns) over the whole picture, at any resolution; True where it counts."""
