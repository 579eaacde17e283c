"""The Dirichlet-process Bayesian Gaussian mixture over the latents of Ok frames."""

import warnings
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

Doubles = NDArray[np.float64]

# Where the infinite mixture is cut off. The process leaves those that it does not need empty.
_MOST_COMPONENTS = 5
_LEAST_WEIGHT = 0.03
# scikit-learn's own floor on a variance, which the paper keeps.
NO_LEAST_WIDTH = 1e-3


@dataclass(frozen=True)
class Mixture:
    """scikit-learn's fit, as plain arrays: scoring needs neither its import nor a pickle."""

    weights: Doubles
    """(components,)"""
    means: Doubles
    """(components, dimensions)"""
    covariances: Doubles
    """(components, dimensions, dimensions)"""
    peaks: Doubles
    """(components,) The log-likelihood that each gives its own mean, under the posterior."""

    @classmethod
    def fit(cls, latents: ArrayLike, least_width: float = NO_LEAST_WIDTH) -> Self:
        """From (frames, dimensions). `least_width` is a standard deviation."""
        from scipy.special import digamma
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.mixture import BayesianGaussianMixture
        from threadpoolctl import threadpool_limits

        points = np.asarray(latents, np.float64)
        count, dimensions = points.shape
        fitted = BayesianGaussianMixture(
            n_components=min(_MOST_COMPONENTS, count),
            weight_concentration_prior_type="dirichlet_process",
            covariance_prior=np.cov(points.T) + least_width**2 * np.eye(dimensions),
            reg_covar=least_width**2,
            random_state=0,
        )
        # On so few numbers, threads only wait for each other.
        with warnings.catch_warnings(), threadpool_limits(1):
            # Raised for frames that share one latent, and for the last digits of a sound fit.
            warnings.simplefilter("ignore", ConvergenceWarning)
            fitted.fit(points)

        # The expectations of Blei and Jordan's variational posterior, as `score_samples` has them.
        taken, left = fitted.weight_concentration_
        passed_on = np.cumsum(digamma(left) - digamma(taken + left))
        log_weights = digamma(taken) - digamma(taken + left) + np.append(0, passed_on[:-1])
        freedom = fitted.degrees_of_freedom_
        log_precisions = (
            digamma((freedom[:, None] - np.arange(dimensions)) / 2).sum(axis=1)
            - dimensions * np.log(freedom * np.pi)
            - np.linalg.slogdet(fitted.covariances_).logabsdet
        )
        peaks = log_weights + (log_precisions - dimensions / fitted.mean_precision_) / 2
        return cls(fitted.weights_, fitted.means_, fitted.covariances_, peaks)

    @property
    def in_use(self) -> list[int]:
        """The components that carry some of the frames."""
        return np.flatnonzero(self.weights >= _LEAST_WEIGHT).tolist()

    def score(self, latents: ArrayLike) -> Doubles:
        """(...,) The negative log-likelihood of (..., dimensions)."""
        offsets = np.asarray(latents, np.float64)[..., None, :] - self.means
        squares = np.einsum("...ki,kij,...kj->...k", offsets, self._precisions, offsets)
        return -np.logaddexp.reduce(self.peaks - squares / 2, axis=-1)

    def outline(self, component: int, share: float) -> Doubles:
        """(points, 2) The ellipse that holds this share of a component of a 2-D mixture."""
        turn = np.linspace(0, 2 * np.pi, 73)
        circle = np.sqrt(-2 * np.log(1 - share)) * np.column_stack([np.cos(turn), np.sin(turn)])
        return self.means[component] + circle @ np.linalg.cholesky(self.covariances[component]).T

    @cached_property
    def _precisions(self) -> Doubles:
        return np.linalg.inv(self.covariances).astype(np.float64)
