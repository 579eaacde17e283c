"""A run's live record, in words and rows."""

from cellwarden.monitor.record import LiveRecord
from cellwarden.prose import counted, duration


def live_summary(record: LiveRecord) -> str:
    if not record.sessions:
        return "No monitor has used this run yet."
    counts = record.counts
    said = (
        f"Watched for {duration(record.watched_s)}: {counted(counts['stop'], 'stop')}, "
        f"{counted(counts['fault'], 'fault')} and {counted(counts['reset'], 'reset')}. "
        f"Operators marked {record.true_stops:,} true and {record.false_stops:,} false."
    )
    if rehearsed := sum(not session.on_a_line for session in record.sessions):
        starts = counted(len(record.sessions), "start")
        said += f" {rehearsed:,} of {starts} played files and guarded no line."
    return said


def live_rows(record: LiveRecord, most: int) -> list[dict[str, str]]:
    """Newest first."""
    marks = {key: "true" if kept.value.true else "false" for key, kept in record.marks.items()}
    return [
        {
            "Time (UTC)": f"{event.time:%Y-%m-%d %H:%M:%S}",
            "Event": event.kind,
            "Reason": event.reason,
            "By": event.by,
            "Marked": marks.get(event.id, ""),
        }
        for event in record.events[: -most - 1 : -1]
    ]
