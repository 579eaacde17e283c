"""Sending frames to a Label Studio server, and fetching what people made of them."""

from cellwarden_annotations.label_studio.fetching import fetch
from cellwarden_annotations.label_studio.sending import send

__all__ = ["fetch", "send"]
