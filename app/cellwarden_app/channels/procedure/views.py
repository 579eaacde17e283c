"""The procedure channel's part of each shared page."""

from cellwarden.workspace.runs import Run
from cellwarden_app import served
from cellwarden_app.channels.views import ChannelViews
from cellwarden_app.widgets.lineup import figure_cards
from cellwarden_app.widgets.words import answer


class Views(ChannelViews):
    def evaluation(self, run: Run) -> None:
        figure_cards(served.report(run.name).headline.figures)

    def inspect(self, run: Run) -> None:
        answer(run.record.said, run.dataset)
