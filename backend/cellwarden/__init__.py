"""Cellwarden."""
