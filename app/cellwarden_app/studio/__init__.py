"""The annotation studio: its routes, and its place on the pages. Its code is in assets/studio."""

from cellwarden_app.studio.routes import ROUTES

__all__ = ["ROUTES"]
