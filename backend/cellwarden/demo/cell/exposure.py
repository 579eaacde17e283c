"""From drawn surfaces to a camera's picture: daylight, lamps, shadows, lens and sensor."""

import math
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from cellwarden.demo.cell.camera import HEIGHT, OVERSAMPLING, WIDTH, project
from cellwarden.demo.cell.raster import Canvas, Plane, heights
from cellwarden.demo.cell.robot import WELD
from cellwarden.media.images import Picture

_ACROSS, _DOWN = np.meshgrid(
    np.linspace(-1, 1, 80, dtype=np.float32), np.linspace(-0.56, 0.56, 45, dtype=np.float32)
)
_VIGNETTE = 1 - 0.24 * (_ACROSS**2 + _DOWN**2)
# Shadows are worked out for the floor. They pass for true up to the belts, and fade above them.
_SHADOW_BY_HEIGHT = np.interp(np.arange(256), (0, 75, 100), (255, 190, 0)).astype(np.uint8)
_DARKNESS_BY_DEPTH = (56 * (1 - np.exp(-np.arange(256) / 16))).astype(np.uint8)
# A sensor's colour filters overlap, which mutes every paint.
_CROSSTALK = 0.82 * np.eye(3) + 0.06
_NOISE_SLACK = 64


@dataclass(frozen=True)
class Day:
    """The light of one recording."""

    level: float
    warmth: float
    sun: float
    """The strength of the patch under the roof light."""
    sun_x: float
    cloud_phase: float
    dimming_s: float
    """When the lamps over one side are turned down."""
    dimmed_side: float
    slant: tuple[float, float]
    """Of shadows, in metres aside a metre down."""

    def light(self, time_s: float) -> NDArray[np.float32]:
        """(45, 80) gain over the picture."""
        cloud = math.sin(time_s / 5 + self.cloud_phase) * math.cos(time_s / 13)
        band = (_ACROSS + 0.45 * _DOWN - self.sun_x - time_s * 0.002) / 0.26
        daylight = self.sun * (1 + 0.6 * cloud) * np.exp(-(band**4))
        pools = 0.06 * np.cos(_ACROSS * 6.5) * np.cos(_DOWN * 4)
        dimmed = 0.11 * (time_s > self.dimming_s) * (1 + self.dimmed_side * _ACROSS)
        return self.level * (1 + 0.04 * cloud + daylight + pools - dimmed) * _VIGNETTE


def pick_day(rng: Generator, level: float, seconds: float) -> Day:
    return Day(
        level=level,
        warmth=rng.uniform(-0.04, 0.05),
        sun=rng.uniform(0, 0.22),
        sun_x=rng.uniform(-0.8, 0.8),
        cloud_phase=rng.uniform(0, math.tau),
        dimming_s=rng.uniform(0.2, 2) * seconds,
        dimmed_side=rng.choice([-1.0, 1.0]).item(),
        slant=(rng.uniform(0.14, 0.3), rng.uniform(0.08, 0.22)),
    )


def expose(
    canvas: Canvas, shadow: Plane, day: Day, time_s: float, welding: bool, rng: Generator
) -> Picture:
    size = WIDTH, HEIGHT
    small = np.asarray(cv2.resize(canvas, size, interpolation=cv2.INTER_AREA), np.uint8)
    height = heights(small)
    # What lies lower than its surroundings gets less of the hall's diffuse light.
    hollow = cv2.LUT(cv2.subtract(cv2.blur(height, (11, 11)), height), _DARKNESS_BY_DEPTH)
    soft = cv2.resize(cv2.GaussianBlur(shadow, (0, 0), 1.6), size)
    shade = cv2.multiply(soft, cv2.LUT(height, _SHADOW_BY_HEIGHT), scale=0.3 / 255)
    light = cv2.resize(cv2.convertScaleAbs(day.light(time_s), alpha=160), size)
    gain = cv2.multiply(light, cv2.bitwise_not(cv2.add(hollow, shade)), scale=1 / 255)
    balance = np.diag([1 + day.warmth, 1, 1 - day.warmth]) @ _CROSSTALK
    colour = cv2.transform(cv2.cvtColor(small, cv2.COLOR_RGBA2RGB), balance)
    lit = cv2.multiply(colour, cv2.merge([gain] * 3), scale=1 / 142)
    if welding:
        _add_sparks(np.asarray(lit), rng)
    x, y = rng.integers(_NOISE_SLACK, size=2)
    # The camera turns its gain up in the dark, and its noise with it.
    grain = 0.14 / day.level
    noise = _noise()[y : y + HEIGHT, x : x + WIDTH]
    blurred = cv2.GaussianBlur(lit, (3, 3), 0.5)
    return np.asarray(cv2.addWeighted(blurred, 0.96, noise, grain, 7 - 128 * grain))


def _add_sparks(picture: Picture, rng: Generator) -> None:
    x, y = (project([WELD])[0][0] / OVERSAMPLING).astype(int).tolist()
    around = picture[y - 32 : y + 32, x - 32 : x + 32]
    flash = np.zeros_like(around)
    cv2.circle(flash, (32, 32), 11, (70, 80, 100), -1)
    flash[:] = cv2.GaussianBlur(flash, (0, 0), 7)
    for flight in rng.normal(0, 9, (9, 2)):
        start, end = (32 + np.outer((0.6, 1), flight)).astype(int).tolist()
        cv2.line(flash, start, end, (170, 130, 60), 1, cv2.LINE_AA)
    cv2.add(around, flash, around)


@cache
def _noise() -> Picture:
    """About 128, and larger than a frame: a window on it costs far less than fresh noise."""
    rng = np.random.default_rng(0)
    shape = HEIGHT + _NOISE_SLACK, WIDTH + _NOISE_SLACK
    colour = cv2.blur(rng.normal(0, 20, (*shape, 3)), (3, 3))
    return (128 + rng.normal(0, 16, (*shape, 1)) + colour).clip(0, 255).astype(np.uint8)
