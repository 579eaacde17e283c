"""What each channel shows on the pages that all channels share."""

from pkgutil import resolve_name

from cellwarden_app.channels.views import ChannelViews


def views_of(channel: str) -> ChannelViews:
    return resolve_name(f"cellwarden_app.channels.{channel}.views:Views")()
