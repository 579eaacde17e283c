"""A level that is a little off for long: noise averages out over several windows, a shift stays."""

import numpy as np

from cellwarden.signals.detector import Floats

WINDOWS = 4
# In tolerances. Else a gross fault would go on showing for as long as any of it is in the mean.
_MOST = 5.0


class Lasting:
    """The running mean of a misfit. Rows before the first count as fitting."""

    def __init__(self, rows: int, sensors: int) -> None:
        self._past = np.zeros((rows, sensors))

    def see(self, misfit: Floats) -> Floats:
        """(rows, sensors), in tolerances."""
        rows = len(self._past)
        values = np.concatenate([self._past, misfit.clip(-_MOST, _MOST)])
        sums, self._past = values.cumsum(axis=0), values[-rows:]
        return (sums[rows:] - sums[:-rows]) / rows


def weights(brief: Floats, lasting: Floats, ordinary: Floats, spans: float) -> Floats:
    """(sensors,) How much less a level may stray for long than for one window.

    `brief` and `lasting` are held-out misfits (points, sensors) and `ordinary` is the leeway, all
    in tolerances. Training was as long as `spans` of the long means.
    """
    # Even pure noise leaves this much, however calm a short training happened to be.
    variance = np.maximum((lasting**2).mean(axis=0), (brief**2).mean(axis=0) / (WINDOWS + 1))
    # A variance from few samples is too small as often as not: this is that of Student's t.
    variance *= max(spans, 3) / max(spans - 2, 1)
    return 1 / np.sqrt(np.maximum(variance + ordinary**2, 1e-2))
