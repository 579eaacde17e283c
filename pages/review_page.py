"""Clashes, doubts and labels that wait for a second look; progress and agreement."""

from cellwarden.registry import WITH_FRAMES
from cellwarden_app.in_hand import need_dataset, pick_dataset, views
from cellwarden_app.studio.team import team_view
from cellwarden_app.studio.widget import studio

with need_dataset("Review", WITH_FRAMES):
    view = views(["Frames", "Progress and agreement"])
    dataset = pick_dataset(WITH_FRAMES)
if view == "Frames":
    studio(dataset, reviewing=True)
else:
    team_view(dataset)
