"""A judged cycle beside its reference, with its score curve, step bar and strips."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import streamlit as st

from cellwarden.media.images import Picture, shrink, to_jpeg
from cellwarden.procedure.footage import Frames
from cellwarden.procedure.steps import step_at
from cellwarden.procedure.viewing import Viewing
from cellwarden_app.routes import picture_url
from cellwarden_app.widgets.assets import component, inline

WIDTH = 640


@dataclass(frozen=True)
class Drawn:
    """What takes a pass over the video to draw."""

    where: str
    strip: list[tuple[float, list[bytes]]]

    @classmethod
    def of(cls, viewing: Viewing, shown: Picture, frames: Frames) -> Self:
        columns = viewing.strip(frames)
        return cls(
            inline(viewing.with_heat(shrink(shown, WIDTH)), WIDTH),
            [(c.time_s, [*map(to_jpeg, (c.actual, c.predicted, c.difference))]) for c in columns],
        )


def sentence(viewing: Viewing) -> str:
    judged, threshold = viewing.judged, viewing.monitor.rule.threshold
    step = step_at(viewing.steps, judged.at_s)
    why = f"Faulty: {judged.said}" + (f", near the step '{step}'" if step else "")
    return (
        f"{why if judged.unsafe else 'Correct'}. The score of {judged.score:.3g} is "
        f"{'above' if judged.unsafe else 'within'} the threshold of {threshold:.3g}."
    )


def player(
    viewing: Viewing,
    drawn: Drawn,
    name: str,
    times: Sequence[float],
    pictures: Sequence[str],
    marked_s: float | None = None,
) -> None:
    """`pictures` are the addresses of the cycle's frames at `times`."""
    judged, aligned = viewing.judged, viewing.judged.sequence is not None
    marks = [(judged.at_s, "found"), (marked_s, "labelled")]
    data = {
        "name": name,
        "reference": f"{'In step' if aligned else 'Stretched evenly'}: {viewing.reference.name}",
        "frames": {
            "times": list(times),
            "own": list(pictures),
            "reference": [picture_url(frame.sha256, WIDTH) for frame in viewing.beside(times)],
        },
        "where": {
            "picture": drawn.where,
            "time": judged.shown_s,
            "caption": f"{'Where it shows' if judged.unsafe else 'Nothing stands out'}, "
            f"at {judged.shown_s:.1f} s",
        },
        "times": judged.times,
        "scores": judged.scores,
        "threshold": viewing.monitor.rule.threshold,
        "steps": [list(span) for span in viewing.steps],
        "marks": [[at_s, f"{how} at {at_s:.1f} s"] for at_s, how in marks if at_s is not None],
        "start": judged.at_s or 0.0,
    }
    component("cycle_player")(data=data, key="player")
    if aligned and not viewing.steps:
        st.caption("For a step bar, name the steps of a training cycle on the Label page.")

    titles = ("Actual", "Reference" if aligned else "Predicted", "Difference")
    for row, title in enumerate(titles):
        side, *cells = st.columns([0.6] + [1] * len(drawn.strip), vertical_alignment="center")
        side.caption(title)
        for cell, (time_s, column) in zip(cells, drawn.strip, strict=True):
            cell.image(column[row], f"{time_s:.1f} s" if title == titles[-1] else None, "stretch")
