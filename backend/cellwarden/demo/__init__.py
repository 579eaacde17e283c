"""Simulated footage, and the workspace built from it."""
