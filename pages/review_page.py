"""Clashes, doubts and labels that wait for a second look; progress and agreement."""

from cellwarden_app import served
from cellwarden_app.in_hand import dataset_page, heading, pick_dataset, views
from cellwarden_app.studio.team import team_view
from cellwarden_app.studio.widget import studio

if not served.datasets():
    dataset_page("Review")

with heading("Review"):
    view = views(["Frames", "Progress and agreement"])
    dataset = pick_dataset()
if view == "Frames":
    studio(dataset, reviewing=True)
else:
    team_view(dataset)
