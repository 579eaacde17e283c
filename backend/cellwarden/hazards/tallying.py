"""The headline figures of an evaluation, from its results alone."""

import pyarrow as pa

from cellwarden.evaluation.alarm import AlarmRule
from cellwarden.evaluation.headline import Figure, Headline
from cellwarden.hazards.metrics import kappa_within, share_within

KAPPA = Figure(title="Weighted kappa")


def headline(results: pa.Table, rule: AlarmRule) -> Headline:
    truth, estimates, commonest, events, referred = (
        results[name].to_numpy()
        for name in ("true_index", "risk_index", "majority", "event", "needs_assessor")
    )
    right = estimates == truth
    too_low = Figure(title="Too low by two or more", unit="share", lower_is_better=True)
    shares = {
        "Accuracy": (right, events),
        "Majority class": (commonest == truth, events),
        "Accuracy, no assessor asked": (right[~referred], events[~referred]),
        "Accuracy, sent to an assessor": (right[referred], events[referred]),
    }
    return Headline(
        figures=[
            KAPPA.within(kappa_within(truth, estimates, events)),
            too_low.within(share_within(truth - estimates >= 2, events)),
            *(Figure(title=t, unit="share").within(share_within(*of)) for t, of in shares.items()),
        ]
    )
