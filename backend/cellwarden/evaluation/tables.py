"""A report in words and rows, the same on the command line and on the pages."""

from collections.abc import Callable

from cellwarden.evaluation.intervals import Estimate
from cellwarden.evaluation.report import Detection, Report
from cellwarden.prose import duration, label_name, per_hour, percent

UNKNOWN = "unknown"


def interval(estimate: Estimate | None, show: Callable[[float], str]) -> str:
    if estimate is None or estimate.low is None or estimate.high is None:
        return "too few for an interval"
    return f"95%: {show(estimate.low)} to {show(estimate.high)}"


def estimated(estimate: Estimate | None, show: Callable[[float], str]) -> str:
    return f"{show(estimate.value)} ({interval(estimate, show)})" if estimate else UNKNOWN


def by_category(report: Report) -> list[dict[str, str]]:
    def area(value: float | None) -> str:
        return UNKNOWN if value is None else f"{value:.4f}"

    def row(name: str, found: Detection) -> dict[str, str]:
        recall = percent(found.recall or 0)
        return {
            "Category": name,
            "Intrusions caught": f"{found.intrusions_caught} of {found.intrusions}",
            "Misses per intrusion": estimated(found.miss_rate, percent),
            "Frames caught": f"{found.frames_caught} of {found.frames} ({recall})",
            "Time to alarm": duration(found.time_to_alarm_s.value)
            if found.time_to_alarm_s
            else UNKNOWN,
            "PR-AUC": area(found.pr_auc),
            "ROC-AUC": area(found.roc_auc),
        }

    rows = [row(label_name(label), found) for label, found in report.categories.items()]
    return [row("All", report.overall), *rows] if len(rows) > 1 else rows


def pasted(report: Report) -> list[str]:
    return [
        f"Estimate only: {found.frames_caught} of {found.frames} pasted, synthetic {found.kind} "
        f"{percent(found.size)} of the frame's height were flagged "
        f"({interval(found.recall, percent)})."
        for found in report.pasted
    ]


def findings(report: Report) -> list[str]:
    """All that the table by category leaves out, a sentence each."""
    normal, lines = report.normal, []
    if normal.false_alarm_rate is not None:
        lines += [
            f"False alarms: {normal.false_alarms} of {normal.frames} Ok frames "
            f"({percent(normal.false_alarm_rate)}).",
            f"False stops per hour: {estimated(normal.false_stops_per_hour, per_hour)}.",
        ]
    if report.overall.time_to_alarm_s:
        lines.append(f"Time to alarm: {estimated(report.overall.time_to_alarm_s, duration)}.")
    for claim in report.claims:
        lines.append(
            f"{claim.claim}: {claim.status}." + (claim.needs and f" It takes {claim.needs}.")
        )
    lines += pasted(report)
    if not report.overall.intrusions:
        lines.append(
            "To measure the miss rate, record a walk test and import it with "
            "--label ko --split test. The Evaluate page says how."
        )
    return lines + [f"Leak: {leak}" for leak in report.leaks]
