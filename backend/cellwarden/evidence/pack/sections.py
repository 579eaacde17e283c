"""A pack's words and tables, the same in its HTML and its PDF."""

from collections import Counter
from collections.abc import Mapping, Sequence

from pydantic import BaseModel

from cellwarden.evidence.assurance import Assurance
from cellwarden.evidence.live import live_rows, live_summary
from cellwarden.prose import counted, duration, label_name
from cellwarden.registry import get_channel
from cellwarden.workspace.datasets import count_items
from cellwarden.workspace.folder import Workspace
from cellwarden.workspace.looks import labelling_of_test

NOT_CERTIFIED = (
    "Cellwarden is a supplementary monitor, not a certified safety function. No performance level "
    "is claimed."
)


class Shown(BaseModel, frozen=True):
    file: str
    """Its path in the pack."""
    caption: str = ""


class Section(BaseModel, frozen=True):
    title: str
    level: int = 2
    alert: str = ""
    lines: list[str] = []
    rows: Sequence[Mapping[str, str]] = []
    chart: str = ""
    """The path of an SVG in the pack."""
    pictures: list[Shown] = []


def named(values: Mapping[str, object]) -> list[dict[str, str]]:
    return [{"Name": name, "Value": str(value)} for name, value in values.items()]


def run_sections(
    found: Assurance, report_rows: Sequence[Mapping[str, str]], chart: str
) -> list[Section]:
    run, report, signed = found.run, found.report, found.sign_off
    assert report
    comment = signed.kept and signed.kept.value.statement.comment
    about = (
        f"{run.record.model} on the {found.dataset.channel} dataset '{found.dataset.name}' at the "
        f"site '{found.dataset.site}'. Trained by {run.author} on {run.time[:10]}. "
        f"{run.record.said}"
    )
    alerts = ["The data is synthetic."] * found.dataset.synthetic
    alerts += [] if signed.holds else [f"NOT SIGNED OFF. {signed}"]
    sections = [
        Section(
            title=run.name,
            level=1,
            alert=" ".join(alerts),
            lines=[report.summary, about, f"SHA-256 of the run: {run.sha256}"],
        ),
        Section(
            title="Acceptance criteria",
            lines=[found.criteria_origin] if found.judgements else [found.summary],
            rows=judgement_rows(found),
        ),
        Section(title="The test", rows=report_rows, chart=chart),
        Section(title="How far the test can be believed", rows=concern_rows(found)),
    ]
    if get_channel(found.dataset.channel).live:
        sweep, live = found.sweep, found.live
        sections += [
            Section(
                title="Robustness",
                lines=[sweep.summary if sweep else "No sweep has been run."],
                rows=sweep.rows() if sweep else [],
            ),
            Section(title="Minimum distance", lines=[found.distance_said]),
            Section(title="On the line", lines=[live_summary(live)], rows=live_rows(live, 20)),
        ]
    audit = [drawn.summary for drawn in found.samples] + [str(signed)]
    audit += [f"Comment: {comment}"] if comment else []
    return [*sections, Section(title="Audit", lines=audit, rows=finding_rows(found))]


def judgement_rows(found: Assurance) -> list[dict[str, str]]:
    return [
        {
            "Criterion": judgement.criterion,
            "At most": judgement.limit,
            "Measured": judgement.measured,
            "Status": judgement.status,
            "Next": judgement.needs,
        }
        for judgement in found.judgements
    ]


def concern_rows(found: Assurance) -> list[dict[str, str]]:
    return [
        {"Topic": topic, "State": "sound" if sound else "concern", "Found": said}
        for topic, sound, said in found.concerns
    ]


def finding_rows(found: Assurance) -> list[dict[str, str]]:
    return [
        {
            "Finding": f"{kept.key}. {finding.text} ({finding.raised_by})",
            "Answer": finding.answer and f"{finding.answer} ({finding.answered_by})",
            "State": f"closed by {finding.closed_by}" if finding.closed_by else "open",
        }
        for kept in found.findings
        for finding in [kept.value]
    ]


def model_card(found: Assurance) -> list[Section]:
    run, record = found.run, found.run.record
    purpose = get_channel(found.dataset.channel).question
    return [
        Section(
            title=f"Model card: {run.name}",
            level=1,
            alert=run.warning,
            lines=[
                f"{record.model} answers: {purpose} {record.said}",
                f"Trained by {run.author} at {run.time}, in {duration(record.seconds)}, on version "
                f"{run.dataset.version} of '{run.dataset.name}'. It is meant for that site and "
                "those sensors, as they were set up then.",
                NOT_CERTIFIED,
            ],
        ),
        Section(title="Settings", rows=named(record.settings)),
        Section(title="Threshold and alarm rule", rows=named(record.rule.model_dump())),
        Section(title="What the training chose", rows=named(record.facts)),
        Section(title="Software", rows=named(record.packages)),
        Section(title="Files, by SHA-256", rows=named(record.files)),
    ]


def data_card(workspace: Workspace, found: Assurance) -> list[Section]:
    dataset, counts = found.dataset, count_items(workspace, found.dataset)
    labelling = labelling_of_test(workspace, dataset).values()
    labellers = Counter(name for item in labelling for name in item.labelled_by)
    reviewers = Counter(item.reviewed_by or "nobody" for item in labelling)
    recordings = counted(len({count.recording for count in counts}), "recording")
    return [
        Section(
            title=f"Data card: {dataset.name}",
            level=1,
            alert="This data is synthetic." * dataset.synthetic,
            lines=[
                f"Version {dataset.version} of a {dataset.channel} dataset at the site "
                f"'{dataset.site}', with {recordings}."
            ],
        ),
        Section(title="How far its test can be believed", rows=concern_rows(found)),
        Section(title="Test items labelled by", rows=named(labellers)),
        Section(title="Test items reviewed by", rows=named(reviewers)),
        Section(
            title="Recordings",
            rows=[
                {
                    "Recording": count.recording,
                    "Split": count.split or "",
                    "Label": label_name(count.label, dataset.channel) if count.label else "",
                    "Items": f"{count.frames:,}",
                }
                for count in counts
            ],
        ),
    ]
