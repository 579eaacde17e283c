"""One camera's health, from frame to frame."""

from cellwarden.media.images import Picture
from cellwarden.monitor.health.baseline import BLURRED, COVERED, Baseline
from cellwarden.monitor.health.freezing import Freeze
from cellwarden.monitor.health.looks import Look
from cellwarden.monitor.health.viewpoint import View

FROZEN = "The picture is frozen"
MOVED = "The camera has moved"
UNKNOWN = "The view is not the one of training: the camera has moved, or something blocks it"

# In the source's own time. A look takes a few milliseconds, so not every frame gets one.
LOOK_EVERY_S = 0.095
# A lens hunts for focus and a mount trembles for a moment. Longer than this is a fault.
_PASSING_S = 0.28
# Against a look from the last second, a knock explains the whole picture, and a creep does not.
_ANCHOR_S, _ANCHOR_CREEP, _SURE, _BETTER = 1.0, 0.03, 0.75, 0.15


class CameraHealth:
    def __init__(self, baseline: Baseline) -> None:
        self._baseline = baseline
        self._freeze = Freeze(baseline.noise)
        self._size: tuple[int, int] | None = None
        self._looked: float | None = None
        self._odd_since: float | None = None
        self._seen = ""
        self._anchor: tuple[float, View] | None = None
        self._knocked = False

    def fault(self, picture: Picture, time_s: float) -> str:
        """Costs nothing, as it goes by the latest `look`, unless there has been none yet."""
        if wrong := self._wrong_size(picture):
            return wrong
        if self._looked is None:
            self.look(picture, time_s)
        return self._seen

    def is_due(self, time_s: float) -> bool:
        return self._looked is None or time_s - self._looked >= LOOK_EVERY_S

    def look(self, picture: Picture, time_s: float, *, refreshed: bool = False) -> None:
        """`refreshed`: a key frame has redrawn the picture since the last look."""
        if self._wrong_size(picture):
            return
        trusted = self._looked is not None and not self._seen
        self._looked = time_s
        look = Look.of(picture, self._baseline.look_size)
        frozen = self._freeze.see(picture, time_s, refreshed=refreshed)
        blinded = self._baseline.blinded(look)
        odd = (
            BLURRED
            if self._baseline.blurred(look)
            else ""
            if blinded
            else self._viewpoint(look, time_s)
        )
        if not odd:
            self._odd_since = None
        elif self._odd_since is None:
            self._odd_since = time_s
        if blinded == COVERED and odd and self._baseline.shows_shapes(look):
            blinded = BLURRED
        if trusted and self._odd_since is not None and time_s - self._odd_since < _PASSING_S:
            odd = ""
        self._seen = blinded or odd or (FROZEN if frozen else "")

    def interrupt(self) -> None:
        """After a break in the stream, the next frame is looked at before it is trusted."""
        self._looked = None

    def _wrong_size(self, picture: Picture) -> str:
        size = picture.shape[1], picture.shape[0]
        if self._size is None and self._baseline.fits(*size):
            self._size = size
        if size == self._size:
            return ""
        wanted = self._size or max(self._baseline.sizes)
        return "The resolution has changed from {}×{} to {}×{}".format(*wanted, *size)

    def _viewpoint(self, look: Look, time_s: float) -> str:
        if not self._baseline.viewpoint:
            return ""
        fit = self._baseline.viewpoint.fit(look.edges)
        if not fit.holds:
            return MOVED if fit.is_known else UNKNOWN
        return MOVED if self._baseline.viewpoint.is_loose and self._jumped(look, time_s) else ""

    def _jumped(self, look: Look, time_s: float) -> bool:
        """Where training leaves the camera's place in doubt, the stream itself shows a knock."""
        if self._anchor:
            fit = self._anchor[1].fit(look.edges, _ANCHOR_CREEP)
            sudden = fit.knocked >= max(_SURE, fit.crept + _BETTER)
            self._knocked = sudden or (self._knocked and not fit.holds)
        if not self._anchor or (not self._knocked and time_s - self._anchor[0] >= _ANCHOR_S):
            self._anchor = time_s, View.of_one(look.edges)
        return self._knocked
