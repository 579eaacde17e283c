"""Sections as HTML and as PDF. Neither holds a script, and users' text is only ever data."""

import base64
import json
import shutil
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from jinja2 import Environment, FileSystemLoader
from numpy.typing import NDArray

from cellwarden.evaluation.style import Look
from cellwarden.evidence.pack.sections import Section
from cellwarden.prose import label_name

_HERE = Path(__file__).with_name("templates")
_TEMPLATES = Environment(loader=FileSystemLoader(_HERE), autoescape=True)
_MEDIA_TYPES = {".jpg": "image/jpeg", ".svg": "image/svg+xml"}
_MOST_LABELS, _MOST_POINTS = 10, 300


def to_html(sections: Sequence[Section], folder: Path) -> str:
    """With the pictures that they name in `folder` inside it."""

    def inline(file: str) -> str:
        data = base64.b64encode((folder / file).read_bytes()).decode()
        return f"data:{_MEDIA_TYPES[Path(file).suffix]};base64,{data}"

    return _TEMPLATES.get_template("report.html").render(sections=sections, inline=inline)


def to_pdf(sections: Sequence[Section], footer: str, folder: Path) -> bytes:
    import typst

    content = {"sections": [section.model_dump() for section in sections], "footer": footer}
    # Typst reads no file outside the folder of its source.
    source = Path(shutil.copy(_HERE / "summary.typ", folder))
    try:
        pdf = typst.compile(str(source), sys_inputs={"content": json.dumps(content)})
    finally:
        source.unlink()
    assert isinstance(pdf, bytes)
    return pdf


def scores_chart(results: pa.Table, threshold: float, channel: str) -> str:
    """An SVG with a row of points for each label: its scores' quantiles, so the extremes show."""
    labels = [label for label in pc.unique(results["label"]).to_pylist() if label][:_MOST_LABELS]
    groups = [results["score"].filter(pc.equal(results["label"], label)) for label in labels]
    ranked = [np.sort(group.to_numpy()) for group in groups]
    shown = [r[np.linspace(0, len(r) - 1, min(len(r), _MOST_POINTS)).astype(int)] for r in ranked]
    every = np.concatenate([[threshold], *shown])
    # A few huge scores would crowd the rest, and the threshold, into one corner.
    low, high = every.min(), min(every.max(), threshold + 4 * (threshold - every.min()) or np.inf)

    def place(values: NDArray[np.float64]) -> list[float]:
        return np.interp(values, (low, high), (0, 1)).round(4).tolist()

    rng = np.random.default_rng(0)
    rows = [
        {
            "name": f"{label_name(label, channel)[:24]} ({len(group):,})",
            "colour": Look(label, labels).colour,
            "points": zip(place(scores), rng.uniform(-8, 8, len(scores)).round(1), strict=True),
        }
        for label, group, scores in zip(labels, groups, shown, strict=True)
    ]
    ends = f"{low:.3g}", f"{high:.3g}" + " or more" * bool(high < every.max())
    return _TEMPLATES.get_template("scores.svg").render(
        rows=rows, ends=ends, threshold=threshold, at=place(every)[0]
    )
