"""The annotation studio."""

from cellwarden_app.channels import views_of
from cellwarden_app.in_hand import need_dataset, pick_dataset

with (row := need_dataset("Label")):
    dataset = pick_dataset()
views_of(dataset.channel).label(dataset, row)
