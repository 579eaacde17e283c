"""Acceptance criteria, fixed before the test, and how a run's test stands against them."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from cellwarden.evaluation import intervals
from cellwarden.evaluation.alarm import HOUR_S
from cellwarden.evaluation.headline import Figure, Tally
from cellwarden.evaluation.report import MISS_RATE_LIMIT
from cellwarden.prose import counted, duration
from cellwarden.workspace.datasets import get_dataset
from cellwarden.workspace.folder import Workspace
from cellwarden.workspace.records import Ledger

Status = Literal["met", "not met", "not enough evidence"]
# The slowest of 59 alarms bounds 95% of all alarms, at 95% confidence.
_SLOW_SHARE = 0.05


class Criteria(BaseModel):
    """For every run of one dataset. The defaults hold until someone sets others."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    miss_rate: float = Field(
        default=MISS_RATE_LIMIT,
        ge=1e-5,
        le=0.5,
        title="Misses per event, at most",
        description="0.01 is one in a hundred intrusions, faulty cycles or new movements.",
    )
    false_stops_per_hour: float = Field(default=1.0, gt=0, title="False stops per hour, at most")
    response_s: float = Field(
        default=1.0,
        gt=0,
        title="Response time, at most (s)",
        description="From the start of an event to the stop signal.",
    )


CRITERIA = Ledger("criteria", Criteria)


class Judgement(BaseModel, frozen=True):
    criterion: str
    limit: str
    measured: str
    status: Status
    needs: str = ""
    """What to record or do next."""


def set_criteria(workspace: Workspace, dataset: str, criteria: Criteria) -> None:
    with workspace.write("set criteria") as write:
        name = get_dataset(workspace, dataset).name
        CRITERIA.put(write, {name: criteria})
        write.detail = {"dataset": name} | criteria.model_dump()


def judge(tally: Tally, now: Criteria, before_the_test: Criteria) -> list[Judgement]:
    """A limit that is met only because it was loosened after the test is no evidence."""
    judged = []
    for found, fixed in zip(_judge(tally, now), _judge(tally, before_the_test), strict=True):
        late = {
            "status": "not enough evidence",
            "needs": f"The limit was {fixed.limit} when this run was first tested. Train again, "
            "and test on new recordings.",
        }
        judged.append(
            found.model_copy(update=late if found.status == "met" != fixed.status else {})
        )
    return judged


def _judge(tally: Tally, criteria: Criteria) -> list[Judgement]:
    misses, stops = tally.figures("event")
    missed = tally.events - tally.events_caught
    more = intervals.trials_needed(missed, criteria.miss_rate) - tally.events
    hours = intervals.exposure_needed(tally.false_stops, criteria.false_stops_per_hour)
    more_s = hours * HOUR_S - tally.normal_s
    slowest = tally.slowest_alarm_s
    timed = 0 if slowest is None else tally.events_caught
    more_timed = intervals.trials_needed(0, _SLOW_SHARE) - timed
    return [
        _one(
            misses,
            criteria.miss_rate,
            f"{missed:,} of {tally.events:,}",
            f"Record {counted(more, 'more independent event')} with no miss." * (more > 0),
        ),
        _one(
            stops,
            criteria.false_stops_per_hour,
            f"{tally.false_stops:,} in {duration(tally.normal_s)}" * bool(tally.normal_s),
            f"Record {duration(abs(more_s))} more of normal work with no stop." * (more_s > 0),
        ),
        _one(
            Figure(title="Worst response time", value=slowest, low=slowest, unit="seconds"),
            criteria.response_s,
            f"slowest of {timed:,}",
            f"Record {counted(more_timed, 'more timed event')}." * (more_timed > 0),
        ),
    ]


def _one(figure: Figure, limit: float, counts: str, needs: str) -> Judgement:
    status: Status = "not enough evidence" if needs else "met"
    if (figure.low or 0) > limit:
        status, needs = "not met", "Improve the monitor or its view, and test on new recordings."
    return Judgement(
        criterion=figure.title,
        limit=figure.show(limit),
        measured=str(figure) if figure.value is None else f"{counts}: {figure}",
        status=status,
        needs=needs,
    )
