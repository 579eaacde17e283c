"""Export to other tools, and Label Studio."""

from cellwarden_app.in_hand import dataset_page, views
from cellwarden_app.widgets.exchange import export_view, holdings
from cellwarden_app.widgets.exchange_label_studio import label_studio_view
from cellwarden_app.widgets.words import answer

dataset = dataset_page("Export and sync")
answer(holdings(dataset), dataset)
{"Export": export_view, "Label Studio": label_studio_view}[views(["Export", "Label Studio"])](
    dataset
)
