"""The paper's four scenarios, each recorded on several days with other people."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from cellwarden.demo.thermal import camera
from cellwarden.demo.thermal.bodies import Cobot, Participant, Vector
from cellwarden.demo.thermal.camera import Degrees, Limb, Thing
from cellwarden.items import TEST, TRAIN, VAL, Box

FPS = 1.0
# The paper's interaction area, of 4.5 m by 4 m.
AREA = (-2.25, 0.0), (2.25, 0.0), (2.25, 4.0), (-2.25, 4.0)
R1, R2 = Cobot(-1.4, 3.6, 0.44), Cobot(1.4, 3.6, 0.39)
SCENARIOS = {
    "one-walks": (1, None),
    "two-walk": (2, None),
    "guiding-r2": (1, R2),
    "guiding-r1": (1, R1),
}
"""How many people walk about, and the cobot that one more guides by hand."""
_DAYS = (*[(TRAIN, 30)] * 5, (VAL, 20), (TEST, 30), (TEST, 30))


@dataclass(frozen=True)
class Recording:
    scenario: str
    day: int
    split: str
    frames: int

    @property
    def name(self) -> str:
        return f"{self.scenario}-day{self.day}"

    def shots(self) -> Iterator[tuple[Degrees, list[Box]]]:
        rng = np.random.default_rng([self.day, list(SCENARIOS).index(self.scenario)])
        walkers, guided = SCENARIOS[self.scenario]
        air = rng.uniform(21.5, 22.9)
        hall, fixtures = _hall(air, rng)
        people = [(Participant.random(rng), rng.uniform(0, 100, 4)) for _ in range(walkers)]
        guide, phases = Participant.random(rng), rng.uniform(0, 100, (2, 3))
        warmth = rng.uniform(30, 35, 2)
        for time_s in np.arange(self.frames) / FPS:
            things = [*fixtures, *(_walking(person, time_s, own) for person, own in people)]
            for cobot, own, celsius in zip((R1, R2), phases, warmth, strict=True):
                turn, lean, bend = np.sin(time_s * np.array([0.37, 0.53, 0.71]) + own)
                inward = -math.copysign(1, cobot.x)
                turn = -math.pi / 2 + (inward * 1.2 + 0.3 * turn if cobot is guided else 2.4 * turn)
                joints = cobot.joints(turn, 0.4 + 0.35 * lean, 1.0 + 0.35 * bend)
                things += [cobot.table(air), cobot.pose(joints, celsius)]
                if cobot is guided:
                    x, y, z = joints[-1]
                    spot = np.array([x + inward * 0.5, y - 0.15])
                    heading = math.atan2(0.15, -inward)
                    things.append(guide.pose(spot, heading, 0.2 * lean, grip=(x, y, z)))
            yield camera.photograph(hall, things, rng)


def recordings() -> list[Recording]:
    return [
        Recording(scenario, day, split, frames)
        for day, (split, frames) in enumerate(_DAYS, 1)
        for scenario in SCENARIOS
    ]


def _walking(person: Participant, time_s: float, phases: Vector) -> Thing:
    """A figure of eight that leaves the view at each side, with a squat or a stretch at times."""

    def spot(at: float) -> Vector:
        turn = (0.2 + phases[3] / 1000) * at + phases[0]
        drift = 0.35 * math.sin(0.13 * at + phases[1])
        return np.array([3.5 * math.sin(turn), 1.45 + 1.2 * math.sin(2 * turn) + drift])

    x, y = spot(time_s + 0.1) - spot(time_s)
    whim = math.sin(0.45 * time_s + phases[2])
    squat, stretch = max(0, 6 * whim - 5), max(0, -4 * whim - 3)
    stride = math.sin(5.3 * time_s + phases[1]) * (1 - squat)
    return person.pose(spot(time_s), math.atan2(y, x), stride, squat, stretch)


def _hall(air: float, rng: np.random.Generator) -> tuple[Degrees, list[Thing]]:
    """With the other sources of heat that a workshop has: cabinets, screens, pipes, a drum."""
    size = camera.WIDTH * camera.FINE, camera.HEIGHT * camera.FINE
    hall = np.full(size[::-1], air - 0.6, np.float32)

    def upright(x: float, width: float, bottom: float, top: float, celsius: float) -> None:
        corners = [(x, bottom), (x + width, bottom), (x + width, top), (x, top)]
        camera.face(hall, [(across, 6.0, z) for across, z in corners], celsius)

    camera.face(hall, [(x, y, 0) for x, y in AREA], air - 0.2)
    upright(-6, 12, 0, 5, air + 0.5)
    for x in np.arange(-4.2, 4.2, 1.05):
        upright(
            x + rng.uniform(0, 0.1), 0.8, 0, rng.uniform(0.8, 1.9), air + rng.uniform(-0.8, 2.5)
        )
        bottom = rng.uniform(0.2, 1.3)
        upright(x + 0.2, rng.uniform(0.2, 0.5), bottom, bottom + 0.3, air + rng.uniform(0, 13))
    for cells, kelvin in ((6, 0.3), (40, 0.08)):
        blots = rng.standard_normal((cells, cells), np.float32)
        hall += kelvin * cv2.resize(blots, size, interpolation=cv2.INTER_CUBIC)
    pipe, drum = rng.uniform(-3.5, 3.5), rng.uniform(-3, 3)
    return hall, [
        Thing(None, [Limb((pipe, 5.8, 0), (pipe, 5.8, 3), 0.05, rng.uniform(28, 38))]),
        Thing(None, [Limb((drum, 5.3, 0.25), (drum, 5.3, 0.6), 0.25, rng.uniform(25, 33))]),
    ]
