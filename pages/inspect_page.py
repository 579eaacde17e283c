"""A run's verdict on any frame, upload or video."""

import streamlit as st

from cellwarden.media.images import shrink, to_jpeg
from cellwarden_app import served
from cellwarden_app.in_hand import dataset_page, held, run_page, views
from cellwarden_app.navigation import link
from cellwarden_app.routes import FULL
from cellwarden_app.widgets import inspector
from cellwarden_app.widgets.new_footage import new_footage_view
from cellwarden_app.widgets.words import answer

media = served.workspace().media
trained = {run.dataset.name for run in served.runs().values()}
untrained = held("dataset") in served.datasets().keys() - trained and "run" not in st.query_params
if untrained or not trained:
    dataset = dataset_page("Inspect")
    answer("No run is trained on this dataset yet, so its frames have no verdict.", dataset)
    link("train", "Train a monitor", dataset=dataset.name)
    frames, at = inspector.pick_frame(dataset, None)
    st.image(to_jpeg(shrink(media.picture(frames[at].sha256), FULL)))
    st.caption(inspector.caption_of(frames[at]))
    st.stop()

run = run_page("Inspect")
top = st.container()
if views(["Dataset frames", "New pictures or video"]) == "Dataset frames":
    dataset = served.datasets()[run.dataset.name]
    frames, at = inspector.pick_frame(dataset, run)
    picture = media.picture(frames[at].sha256)
    verdict = served.viewer(run.name).monitor.judge(picture)
    with top:
        answer(inspector.verdict_sentence(run, verdict), dataset)
    inspector.show_verdict(run, picture, verdict, inspector.caption_of(frames[at]), frames[at].id)
    inspector.recording_timeline(run, frames, at)
else:
    new_footage_view(run, top)
