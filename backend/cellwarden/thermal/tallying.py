"""The thermal channel's headline figures, from each test frame's boxes and verdict."""

from collections.abc import Sequence
from itertools import groupby

import pyarrow as pa

from cellwarden.evaluation.alarm import AlarmRule
from cellwarden.evaluation.headline import Figure, Headline, Tally
from cellwarden.evaluation.intervals import proportion
from cellwarden.evaluation.report import measure, outcomes
from cellwarden.items import OK
from cellwarden.thermal.draws import drawn_aps, estimates
from cellwarden.thermal.precision import mean_ap, rank, recall
from cellwarden.thermal.results import Result, from_table


def headline(results: pa.Table, rule: AlarmRule) -> Headline:
    judged, roles = from_table(results)
    truth, found = [r.truth for r in judged], [r.found for r in judged]
    rankings = rank(truth, found)
    ap50, ap = estimates(mean_ap(rankings), drawn_aps(rankings, [r.frame for r in judged]))
    caught, people = recall(
        [roles.people_in(t) for t in truth], [f.over(rule.threshold) for f in found]
    )
    tally = tally_of(judged, rule)
    return Headline(
        figures=[
            Figure(title="AP50").within(ap50),
            Figure(title="AP50-95").within(ap),
            Figure(title="People found", unit="share").within(proportion(caught, people)),
            *tally.figures("intrusion"),
        ],
        tally=tally,
    )


def tally_of(judged: Sequence[Result], rule: AlarmRule) -> Tally:
    scores, ms = {r.frame.id: r.score for r in judged}, {r.frame.id: r.ms for r in judged}
    found, _, normal = measure(outcomes([r.frame for r in judged], rule, scores, ms), rule, scores)
    # A stop that comes a frame early, or lasts while a person is held, belongs to its intrusion.
    stops = groupby(judged, lambda result: (result.frame.recording, result.unsafe))
    false = sum(unsafe and all(r.frame.label == OK for r in own) for (_, unsafe), own in stops)
    return Tally(
        events=found.intrusions,
        events_caught=found.intrusions_caught,
        false_stops=false,
        normal_s=normal.seconds,
        slowest_alarm_s=found.slowest_alarm_s,
    )
