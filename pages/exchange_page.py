"""Export to other tools, and Label Studio."""

from cellwarden_app.channels import views_of
from cellwarden_app.in_hand import dataset_page, views
from cellwarden_app.widgets.words import answer

dataset = dataset_page("Export and sync")
own = views_of(dataset.channel)
answer(own.holdings(dataset), dataset)
shown = own.exchange_views()
shown[views(list(shown)) if len(shown) > 1 else next(iter(shown))](dataset)
