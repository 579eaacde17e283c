"""How far apart a latent space keeps Ok frames and unsafe ones, by the paper's statistics."""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import BaseModel

Doubles = NDArray[np.float64]

# Latents are single precision, so a smaller distance is rounding.
LEAST_DISTANCE = 1e-7
# In powers of ten, for distances that are all alike and so have no width of their own.
_LEAST_BANDWIDTH = 0.01
_GRID_POINTS = 2048


class Separation(BaseModel, frozen=True):
    """Of one label's distances, against those of the Ok frames."""

    label: str
    frames: int
    median: float
    u: float | None = None
    p_value: float | None = None
    """Mann and Whitney's test, two-sided."""
    overlap: float | None = None
    """Pastore and Calcagnì's index: 0 for none, 1 for the same distribution."""


def nearest_distances(latents: ArrayLike, supplementary: ArrayLike) -> Doubles:
    """(frames,) The paper's equation 2."""
    from scipy.spatial import KDTree

    return np.asarray(KDTree(supplementary).query(latents)[0], np.float64)


def decades(distances: ArrayLike) -> Doubles:
    """Ok and Ko lie orders of magnitude apart, and no one bandwidth suits both on a plain scale."""
    return np.log10(np.maximum(np.asarray(distances, np.float64), LEAST_DISTANCE))


def _bandwidth(sample: Doubles) -> float:
    """Scott's rule."""
    spread = float(sample.std(ddof=1)) if len(sample) > 1 else 0.0
    return max(spread * len(sample) ** -0.2, _LEAST_BANDWIDTH)


def bell_curve(sample: Doubles, grid: Doubles) -> Doubles:
    """A Gaussian kernel density. Unlike scipy's, it takes a sample with no spread."""
    width = _bandwidth(sample)
    total = sum(
        np.exp(-0.5 * ((grid[:, None] - part) / width) ** 2).sum(axis=1)
        for part in np.array_split(sample, -(-len(sample) // 1000))
    )
    return np.asarray(total) / (len(sample) * width * np.sqrt(2 * np.pi))


def grid_over(*samples: Doubles, points: int = _GRID_POINTS, reach: float = 5.0) -> Doubles:
    """`reach` bandwidths beyond the outermost values."""
    low = min(sample.min() - reach * _bandwidth(sample) for sample in samples)
    high = max(sample.max() + reach * _bandwidth(sample) for sample in samples)
    return np.linspace(low, high, points)


def overlap(first: Doubles, second: Doubles) -> float:
    """The area that lies under both bell curves."""
    grid = grid_over(first, second)
    shared = np.minimum(bell_curve(first, grid), bell_curve(second, grid))
    return min(1.0, float(np.trapezoid(shared, grid)))


def separation(label: str, distances: Doubles, ok: Doubles | None) -> Separation:
    """Without `ok`, only the count and the median."""
    from scipy.stats import mannwhitneyu

    found = Separation(label=label, frames=len(distances), median=float(np.median(distances)))
    if ok is None:
        return found
    test = mannwhitneyu(distances, ok)
    shared = overlap(decades(distances), decades(ok))
    # With every distance alike, the test has nothing to rank and some versions answer NaN.
    p_value = float(np.nan_to_num(test.pvalue, nan=1.0))
    return found.model_copy(
        update={"u": float(test.statistic), "p_value": p_value, "overlap": shared}
    )
