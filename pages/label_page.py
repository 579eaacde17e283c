"""The annotation studio."""

from cellwarden_app import served
from cellwarden_app.in_hand import dataset_page, heading, pick_dataset
from cellwarden_app.studio.widget import setup_menu, studio

if not served.datasets():
    dataset_page("Label")

with heading("Label"):
    dataset = pick_dataset()
    setup_menu(dataset)
studio(dataset)
