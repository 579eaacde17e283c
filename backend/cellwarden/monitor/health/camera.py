"""One camera's health, from frame to frame."""

from cellwarden.media.images import Picture
from cellwarden.monitor.health.baseline import BLURRED, COVERED, Baseline
from cellwarden.monitor.health.freezing import Freeze
from cellwarden.monitor.health.looks import Look

FROZEN = "The picture is frozen"
MOVED = "The camera has moved"
UNKNOWN = "The view is not the one of training: the camera has moved, or something blocks it"

# In the source's own time. A look takes a few milliseconds, so not every frame gets one.
LOOK_EVERY_S = 0.095
# A lens hunts for focus and a mount trembles for a moment. Longer than this is a fault.
_PASSING_S = 0.28


class CameraHealth:
    def __init__(self, baseline: Baseline) -> None:
        self._baseline = baseline
        self._freeze = Freeze(baseline.noise)
        self._size: tuple[int, int] | None = None
        self._looked: float | None = None
        self._odd_since: float | None = None
        self._seen = ""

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
        odd = BLURRED if self._baseline.blurred(look) else "" if blinded else self._viewpoint(look)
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

    def _viewpoint(self, look: Look) -> str:
        if not self._baseline.viewpoint:
            return ""
        fit = self._baseline.viewpoint.fit(look.edges)
        return "" if fit.holds else MOVED if fit.is_known else UNKNOWN
