"""What every channel's evaluation has in common."""

from typing import TYPE_CHECKING, Literal

from pydantic import BaseModel

from cellwarden.prose import duration, per_hour, percent

if TYPE_CHECKING:  # scipy takes a while to import, and scoring reads only a run's record
    from cellwarden.evaluation.intervals import Estimate


class Figure(BaseModel, frozen=True):
    """One figure of merit, with its 95% interval where it has one."""

    title: str
    value: float | None = None
    """None where the data does not give it."""
    low: float | None = None
    high: float | None = None
    unit: Literal["share", "seconds", "per hour", "number"] = "number"
    lower_is_better: bool = False

    def within(self, estimate: "Estimate | None") -> "Figure":
        return self.model_copy(update=estimate.model_dump()) if estimate else self

    def show(self, value: float | None) -> str:
        if value is None:
            return "unknown"
        shown = {"share": percent, "seconds": duration, "per hour": per_hour}
        return shown.get(self.unit, "{:.3f}".format)(value)

    @property
    def interval(self) -> str:
        known = self.low is not None and self.high is not None
        return f"95%: {self.show(self.low)} to {self.show(self.high)}" if known else ""

    def __str__(self) -> str:
        return self.show(self.value) + (self.interval and f" ({self.interval})")


class Tally(BaseModel, frozen=True):
    """The counts that acceptance criteria are held against."""

    events: int
    """Independent things that had to stop the line: intrusions, faulty cycles, new movements."""
    events_caught: int
    false_stops: int
    normal_s: float
    """The normal work that was watched."""
    slowest_alarm_s: float | None

    def figures(self, event: str) -> list[Figure]:
        """Misses per `event`, and false stops per hour."""
        from cellwarden.evaluation.intervals import proportion, rate

        misses = Figure(title=f"Misses per {event}", unit="share", lower_is_better=True)
        stops = Figure(title="False stops per hour", unit="per hour", lower_is_better=True)
        return [
            misses.within(proportion(self.events - self.events_caught, self.events)),
            stops.within(rate(self.false_stops, self.normal_s / 3600)),
        ]


class Headline(BaseModel, frozen=True):
    """Worked out from an evaluation's results alone, so that an auditor can repeat it."""

    figures: list[Figure] = []
    """The first is the one by which runs are ranked and followed over time."""
    tally: Tally | None = None
    """None for a run that guards nothing."""


class BaseReport(BaseModel, frozen=True):
    """A channel's `Report` adds its own figures to these."""

    run: str
    model: str
    dataset: str
    dataset_version: int
    synthetic: bool
    summary: str
    """The answer, in one plain sentence."""
    leaks: list[str]
    ms: float | None
    """The median time for one verdict."""
    headline: Headline = Headline()
    results: str | None = None
    """The SHA-256 of the results in the media store: Parquet, a row for each verdict."""

    def rows(self) -> list[dict[str, str]]:
        """The table that `evaluate` prints."""
        return [{"Figure": figure.title, "Value": str(figure)} for figure in self.headline.figures]

    def findings(self) -> list[str]:
        """All that the table leaves out, a sentence each."""
        return [f"Leak: {leak}" for leak in self.leaks]
