"""Synthetic footage of a belt-picking robot cell, from a camera above it."""

from cellwarden.demo.cell.fence import region_mask
from cellwarden.demo.cell.recording import Recording, Shot
from cellwarden.demo.cell.schedule import recordings

__all__ = ["Recording", "Shot", "recordings", "region_mask"]
