"""Splits, thresholds, metrics, intervals and figures, for every channel."""
