"""The cell's headline figures, from each test frame's label and score."""

from collections.abc import Mapping, Sequence

import pyarrow as pa

from cellwarden.evaluation.alarm import AlarmRule
from cellwarden.evaluation.headline import Figure, Headline, Tally
from cellwarden.evaluation.report import measure, outcomes
from cellwarden.items import Item
from cellwarden.workspace.runs import Scored

_FRAME = ("item", *Item._fields[1:])


def results_of(frames: Sequence[Item], scored: Mapping[int, Scored], rule: AlarmRule) -> pa.Table:
    scores = [scored[frame.id].score for frame in frames]
    return pa.table(
        {name: [frame[at] for frame in frames] for at, name in enumerate(_FRAME)}
        | {
            "score": scores,
            "unsafe": [score > rule.threshold for score in scores],
            "ms": [scored[frame.id].ms for frame in frames],
        }
    )


def headline(results: pa.Table, rule: AlarmRule) -> Headline:
    columns = results.to_pydict()
    frames = list(map(Item, *(columns[name] for name in _FRAME)))
    scores, ms = (dict(zip(columns["item"], columns[c], strict=True)) for c in ("score", "ms"))
    found, _, normal = measure(outcomes(frames, rule, scores, ms), rule, scores)
    tally = Tally(
        events=found.intrusions,
        events_caught=found.intrusions_caught,
        false_stops=normal.false_stops,
        normal_s=normal.seconds,
        slowest_alarm_s=found.slowest_alarm_s,
    )
    return Headline(
        figures=[
            Figure(title="ROC-AUC", value=found.roc_auc),
            Figure(title="PR-AUC", value=found.pr_auc),
            *tally.figures("intrusion"),
            Figure(title="Time to alarm", unit="seconds", lower_is_better=True).within(
                found.time_to_alarm_s
            ),
        ],
        tally=tally,
    )
