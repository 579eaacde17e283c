"""A detector's evaluation: by class, its misses, its curves, and the paper's two checks."""

import streamlit as st

from cellwarden.evaluating import read_results
from cellwarden.items import TEST
from cellwarden.prose import counted, duration
from cellwarden.thermal import figures
from cellwarden.thermal.clever_hans import Removal, latest_clever_hans
from cellwarden.thermal.paper_split import latest_paper_split
from cellwarden.thermal.precision import Ranking, rank
from cellwarden.thermal.report import Report
from cellwarden.thermal.results import from_table
from cellwarden.workspace.runs import Run
from cellwarden_app import served
from cellwarden_app.in_hand import views
from cellwarden_app.navigation import go_to, link
from cellwarden_app.widgets.charts import PLOTLY, chart, show_rows
from cellwarden_app.widgets.gallery import gallery
from cellwarden_app.widgets.jobs import job_button, show_jobs, step
from cellwarden_app.widgets.words import plain


def results_view(run: Run) -> None:
    report: Report = served.report(run.name)
    if report.mean:
        shown = {
            "Classes": _classes,
            "Missed people": _misses,
            "Random split": _random_split,
            "Watermarks (Clever Hans)": _clever_hans,
        }
        shown[views(list(shown))](run, report)
    else:
        link("label", "Draw boxes on its test frames", dataset=run.dataset.name)


@served.until_changed
def _ranked(run: str) -> tuple[dict[str, Ranking], list[int]]:
    results, _ = from_table(read_results(served.workspace(), served.report(run)))
    rankings = rank([r.truth for r in results], [r.found for r in results])
    return rankings, [result.frame.id for result in results]


def _classes(run: Run, report: Report) -> None:
    for item in chart(figures.pr_curves(*_ranked(run.name), report.cut), f"curves {run.id}")[:1]:
        go_to("inspect", run=run.name, frame=item)
    show_rows(report.rows())
    st.caption(
        "Click a curve to open a frame. Average precision (AP) is COCO's; the paper's takes 11 "
        f"points. {report.times} An intrusion is a stretch in which the labelled boxes would stop "
        f"the line. {plain(report.layout.describe())}"
    )


def _misses(run: Run, report: Report) -> None:
    kinds = {"Height": report.missed_by_height, "Covered by another box": report.missed_by_overlap}
    chosen, rows = [], []
    for column, (title, groups) in zip(st.columns(2), kinds.items(), strict=True):
        with column:
            bars = chart(figures.miss_bars(groups, title), f"misses {run.id} {title}")
        chosen += [groups[at] for at in bars]
        rows += groups
    items = served.items(served.datasets()[run.dataset.name])
    wanted = dict.fromkeys(item for group in chosen or rows for item in group.items)
    frames = [items[item] for item in wanted if item in items]
    which = " or ".join(group.group for group in chosen)
    st.caption(
        f"{counted(len(frames), 'frame')} with a person missed at the threshold of {report.cut:g}"
        + (f": {which}." if chosen else ". Click a bar to see only its own.")
    )
    gallery(run.dataset, frames, f"missed {which}", run=run.name, per_page=10)


def _random_split(run: Run, report: Report) -> None:
    assert report.mean
    busy = show_jobs("paper split", quiet=True)
    trial = latest_paper_split(served.workspace(), run)
    rows = [{"Split": "By recording, or as brought"} | report.mean.row()]
    rows += [{"Split": "At random, as in the paper"} | trial.random.row()] if trial else []
    show_rows(rows)
    st.caption(
        "The paper deals frames at random, 70% to 30%, so near copies land on both sides. Go by "
        "the first row. For the second, a model with this run's settings is trained and discarded."
    )
    label = f"Train on a random split (about {duration(run.record.seconds)})"
    if not trial and not busy:
        job_button(label, f"Random split of {run.name}", step("paper split", run=run.name))


def _clever_hans(run: Run, report: Report) -> None:
    busy = show_jobs("clever hans", quiet=True)
    test = latest_clever_hans(served.workspace(), run)
    last = test.removal if test else Removal(x0=0, y0=0.9, x1=0.25, y1=1, how="cover")
    left, right = st.columns([4, 3])
    with right:
        st.caption(
            "Does the run lean on a watermark, a clock or another fixed part of the picture?"
        )
        across = st.slider(
            "Across", 0, 100, (round(100 * last.x0), round(100 * last.x1)), 1, "%d%%"
        )
        down = st.slider("Down", 0, 100, (round(100 * last.y0), round(100 * last.y1)), 1, "%d%%")
        ways = {"cover": "Cover it", "crop": "Crop it off"}
        how = st.radio("Removal", list(ways), list(ways).index(last.how), ways.get, horizontal=True)
        region = [edge / 100 for edge in (across[0], down[0], across[1], down[1])]
        removal = Removal.of(region, how)
        if not busy:
            job_button(
                "Evaluate without it",
                f"Clever Hans test of {run.name}",
                step("clever hans", run=run.name, region=region, how=how),
            )
        if test:
            st.markdown(f"**{plain(test.summary)}**")
            show_rows(test.rows())
    items = served.items(served.datasets()[run.dataset.name]).values()
    frame = next((item for item in items if item.split == TEST), next(iter(items)))
    size = frame.width, frame.height
    figure = figures.frame_figure(served.workspace().media.picture(frame.sha256), size)
    figures.add_region(figure, removal.gone(*size)[0])
    left.plotly_chart(figure, config=PLOTLY)
