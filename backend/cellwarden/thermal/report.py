"""What an evaluation of a detector says."""

from typing import Self

from pydantic import BaseModel

from cellwarden.evaluation.headline import BaseReport
from cellwarden.prose import percent
from cellwarden.thermal.detector import Timing
from cellwarden.thermal.layout import Layout
from cellwarden.thermal.misses import Misses
from cellwarden.thermal.precision import COCO_POINTS, PAPER_POINTS, Ranking, mean_ap


class Precision(BaseModel, frozen=True):
    """Of one class, or the mean over classes."""

    objects: int
    ap50: float
    ap50_95: float
    ap50_11_point: float
    ap50_95_11_point: float

    @classmethod
    def of(cls, rankings: dict[str, Ranking]) -> Self:
        (ap50, ap), (paper50, paper) = (
            mean_ap(rankings, points=points) for points in (COCO_POINTS, PAPER_POINTS)
        )
        objects = sum(int(ranking.objects.sum()) for ranking in rankings.values())
        return cls(
            objects=objects, ap50=ap50, ap50_95=ap, ap50_11_point=paper50, ap50_95_11_point=paper
        )

    def row(self) -> dict[str, str]:
        return {
            "Objects": f"{self.objects:,}",
            "AP50": f"{self.ap50:.3f}",
            "AP50-95": f"{self.ap50_95:.3f}",
            "AP50, 11 points": f"{self.ap50_11_point:.3f}",
            "AP50-95, 11 points": f"{self.ap50_95_11_point:.3f}",
        }


class Times(BaseModel, frozen=True):
    """The median milliseconds of each step."""

    preprocessing: float
    inference: float
    postprocessing: float

    @classmethod
    def of(cls, timing: Timing) -> Self:
        return cls(**timing._asdict())

    def __str__(self) -> str:
        return (
            f"A frame takes {self.preprocessing:.1f} ms of pre-processing, {self.inference:.1f} ms "
            f"of inference and {self.postprocessing:.1f} ms of post-processing."
        )


class Report(BaseReport, frozen=True):
    frames: int
    cut: float
    mean: Precision | None
    """None where the test holds no box."""
    classes: dict[str, Precision]
    times: Times | None
    missed_by_height: list[Misses]
    missed_by_overlap: list[Misses]
    layout: Layout
    """By which the verdicts were given."""
    paper_split: Precision | None = None
    """The same model under the paper's random split, once `try_paper_split` has run."""

    def rows(self) -> list[dict[str, str]]:
        named = [*self.classes.items(), ("Mean", self.mean)]
        named.append(("Mean, the paper's random split", self.paper_split))
        return [{"Class": name} | own.row() for name, own in named if own]

    def findings(self) -> list[str]:
        said = [f"{f.title}: {f}." for f in self.headline.figures if f.value is not None]
        for what, groups in (
            ("height", self.missed_by_height),
            ("overlap", self.missed_by_overlap),
        ):
            listed = (f"{g.group}, {percent(g.rate.value)} of {g.people:,}" for g in groups)
            said += [f"People missed, by {what}: {'; '.join(listed)}."] * bool(groups)
        return [*said, *[str(self.times)] * bool(self.times), *super().findings()]
