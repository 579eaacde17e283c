"""A comparison in words and rows, the same on the command line, on the page and in a CSV file."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from cellwarden.evaluation.intervals import Estimate
from cellwarden.evaluation.ranking import METRICS, Category, Ranking
from cellwarden.evaluation.recommendation import Candidate, Recommendation
from cellwarden.evaluation.resampling import Metric, Standing
from cellwarden.media.spreadsheets import as_csv
from cellwarden.prose import counted, label_name

Row = dict[str, Any]

_TOO_FEW = "too few events"
_AGAINST_FIRST = {
    Standing.BETTER: "▲ better",
    Standing.WORSE: "▼ worse",
    Standing.TIE: "≈ tie",
    Standing.UNKNOWN: "? not enough evidence",
}
# A spreadsheet reads a cell that starts with one of these as a formula.


def category_name(category: Category) -> str:
    return label_name(category) if category else "All"


def area(estimate: Estimate) -> str:
    bounds = _TOO_FEW if estimate.low is None else f"{estimate.low:.3f}–{estimate.high:.3f}"
    return f"{estimate.value:.4f} ({bounds})"


def outcome(ranking: Ranking) -> str:
    """What the test shows, in a sentence."""
    first, *others = ranking.entries
    value = area(first.areas[None]["pr_auc"]).removesuffix(f" ({_TOO_FEW})")
    opening = f"On {counted(len(ranking.frames), 'test frame')}, '{first.run}' has"
    opening += f" the highest PR-AUC, {value}" if others else f" a PR-AUC of {value}"
    if lacking := ranking.lacking[None]:
        return f"{opening}. That is not enough evidence: an interval takes a test with {lacking}."
    tied = [f"'{other.run}'" for other in others if other.standing("pr_auc") == Standing.TIE]
    if tied:
        named = " and ".join(tied) if len(tied) < 3 else counted(len(tied), "other run")
        return f"{opening}, in a tie with {named}."
    return opening + (", clearly above the rest." if others else ".")


def overall(ranking: Ranking) -> list[Row]:
    rows: list[Row] = []
    for entry in ranking.entries:
        found, top = entry.report.overall, entry is ranking.entries[0]
        rows.append(
            {"Run": entry.run, "Model": entry.report.model}
            | {name: area(entry.areas[None][metric]) for metric, name in METRICS.items()}
            | {
                "Against the top": "top" if top else _AGAINST_FIRST[entry.standing("pr_auc")],
                "Intrusions caught": f"{found.intrusions_caught} of {found.intrusions}",
                "False stops": entry.report.normal.false_stops,
                "ms a frame": round(entry.ms, 1),
            }
        )
    return rows


def by_category(ranking: Ranking, metric: Metric) -> list[Row]:
    """A row for each category; after its name, a column for each run."""
    return [
        # The space keeps a run that is named Category from taking this column's place.
        {"Category ": category_name(category)}
        | {entry.run: area(entry.areas[category][metric]) for entry in ranking.entries}
        for category in ranking.lacking
    ]


def figures(rankings: Sequence[Ranking]) -> list[Row]:
    """Every figure as a number, a row for each run and category. An unknown bound is None."""
    rows = []
    for number, ranking in enumerate(rankings, 1):
        for entry in ranking.entries:
            report = entry.report
            for category, areas in entry.areas.items():
                found = report.categories[category] if category else report.overall
                row: Row = {"test_set": number, "run": entry.run, "model": report.model}
                row |= {"category": category or "all", "frames": found.frames}
                row |= {"intrusions": found.intrusions, "caught": found.intrusions_caught}
                for name, own in areas.items():
                    row |= {name: own.value, f"{name}_low": own.low, f"{name}_high": own.high}
                row |= {"against_top": None if category else entry.standing("pr_auc").value}
                row |= {"false_stops": report.normal.false_stops, "ms": round(entry.ms, 3)}
                rows.append(row | {"synthetic": report.synthetic})
    return rows


def validation(
    kinds: Sequence[str], candidates: Sequence[Candidate], advice: Recommendation | None
) -> list[Row]:
    """`kinds` has each trial's kind."""
    parts = {kind: np.array(kinds) == kind for kind in kinds}
    rows = []
    for own in candidates:
        row: Row = {"Run": own.run, f"Caught, of {len(kinds)}": own.count}
        row |= {f"{kind}, of {at.sum()}": int(own.caught[at].sum()) for kind, at in parts.items()}
        row["ms a frame"] = round(own.ms, 1)
        if advice:
            tie = "≈ tie" if own.run in advice.tied else "▼ caught fewer"
            row["Choice"] = "★ recommended" if own.run == advice.run else tie
        rows.append(row)
    return rows


def to_csv(rows: Sequence[Mapping[str, object]]) -> bytes:
    return as_csv([rows[0], *(row.values() for row in rows)] if rows else [])
