"""One run's folder in a pack."""

import json
import shutil
from dataclasses import replace
from pathlib import Path
from typing import Literal

import cv2
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from cellwarden.evaluating import read_results
from cellwarden.evidence.assurance import Assurance
from cellwarden.evidence.cited import cite
from cellwarden.evidence.pack import manifest, sections
from cellwarden.evidence.pack.rendering import scores_chart, to_html
from cellwarden.evidence.pack.sections import Section, Shown
from cellwarden.media.images import Picture, shrink, to_jpeg
from cellwarden.media.spreadsheets import to_cell
from cellwarden.registry import get_channel
from cellwarden.viewing import Viewer
from cellwarden.workspace.audit import sealed_row
from cellwarden.workspace.folder import Workspace
from cellwarden.workspace.looks import labelling_of_test

Pictures = Literal["whole", "blurred", "none"]
_CITED, _WIDTH = 6, 640
# A face that fills a third of the picture's width keeps 10 of these.
_CELLS_ACROSS = 32


def write_run(
    workspace: Workspace, found: Assurance, root: Path, folder: str, pictures: Pictures
) -> list[Section]:
    """Into `folder` below `root`. Returns the run's part of the report."""
    assert found.evaluation
    assert found.report
    assert found.report.results
    channel, home = get_channel(found.dataset.channel), root / folder
    home.mkdir(parents=True)
    sealed = {"runs": found.run.id, "evaluations": found.evaluation.id}
    rows = {table: sealed_row(workspace, table, row) for table, row in sealed.items()}
    texts = {
        manifest.SEALED: json.dumps(rows),
        "run.json": json.dumps(json.loads(found.run.stored), indent=1),
        "report.json": json.dumps(json.loads(found.evaluation.report), indent=1),
        "model-card.html": to_html(sections.model_card(found), root),
        "data-card.html": to_html(sections.data_card(workspace, found), root),
    }
    if found.sign_off.kept:
        texts[manifest.SIGN_OFF] = found.sign_off.kept.value.model_dump_json(indent=1)
    results = read_results(workspace, found.report)
    # A detector's threshold is on confidence, which its frames' scores are not measured in.
    if len(results) and channel.live and not channel.labelled_by_boxes:
        texts["scores.svg"] = scores_chart(results, found.run.record.rule.threshold, channel.name)
    for name, text in texts.items():
        (home / name).write_text(text, encoding="utf-8")
    shutil.copyfile(workspace.media.path(found.report.results), home / manifest.RESULTS)
    pyarrow.csv.write_csv(
        _for_spreadsheets(_with_people(workspace, found, results)), home / "scores.csv"
    )

    whole = channel.evaluating.Report.model_validate_json(found.evaluation.report)
    chart = f"{folder}/scores.svg" * ("scores.svg" in texts)
    parts = sections.run_sections(found, whole.rows(), chart)
    return parts + _cited(workspace, found, root, folder, "none" if channel.tables else pictures)


def _with_people(workspace: Workspace, found: Assurance, results: pa.Table) -> pa.Table:
    assert found.report
    then = replace(found.dataset, version=found.report.dataset_version)
    labelling = labelling_of_test(workspace, then)
    if not labelling or not len(results):
        return results
    at = pc.index_in(results["item"], pa.array(labelling.keys()))
    people = {
        "labelled_by": [", ".join(own.labelled_by) for own in labelling.values()],
        "reviewed_by": [own.reviewed_by or "" for own in labelling.values()],
    }
    for name, values in people.items():
        results = results.append_column(name, pa.array(values).take(at))
    return results


def _for_spreadsheets(results: pa.Table) -> pa.Table:
    """Lists as JSON, and no text that would run as a formula."""

    def flat(column: pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
        if pa.types.is_nested(column.type):
            return pa.array(map(json.dumps, column.to_pylist()), pa.string())
        if pa.types.is_string(column.type) or pa.types.is_dictionary(column.type):
            words = column.cast(pa.string()).combine_chunks().dictionary_encode()
            guarded = pa.array(map(to_cell, words.dictionary.to_pylist()), pa.string())
            return guarded.take(words.indices)
        return column

    return pa.table(list(map(flat, results.columns)), names=results.column_names)


def _cited(
    workspace: Workspace, found: Assurance, root: Path, folder: str, pictures: Pictures
) -> list[Section]:
    viewer = None
    if pictures != "none" and get_channel(found.dataset.channel).unit == "frame":
        viewer = Viewer(workspace, found.run.name)
    parts = []
    for title, normal in (
        ("Events that scored lowest", False),
        ("Normal work that scored highest", True),
    ):
        cited, shown = cite(workspace, found, normal=normal, most=_CITED), []
        for own in cited if pictures != "none" else ():
            picture = workspace.media.picture(own.item.sha256)
            seen = _blurred(picture) if pictures == "blurred" else picture
            drawn = viewer.draw(seen, viewer.monitor.judge(picture), _WIDTH) if viewer else seen
            file = f"{folder}/frames/{own.item.id}.jpg"
            (root / file).parent.mkdir(exist_ok=True)
            # From pixels alone, so nothing of the original's EXIF comes along.
            (root / file).write_bytes(to_jpeg(shrink(drawn, _WIDTH)))
            caption = "{File}. {Label}, judged {Verdict} at {Score}. Labelled by {Labelled by}; "
            caption += "reviewed by {Reviewed by}."
            shown.append(Shown(file=file, caption=caption.format_map(own.row())))
        rows = [] if shown else [own.row() for own in cited]
        parts.append(Section(title=title, rows=rows, pictures=shown))
    return parts


def _blurred(picture: Picture) -> Picture:
    """All of it, since a face detector would miss some."""
    size = picture.shape[1], picture.shape[0]
    coarse = shrink(picture, _CELLS_ACROSS)
    return np.asarray(cv2.resize(coarse, size, interpolation=cv2.INTER_CUBIC), np.uint8)
