"""Queues, review, agreement, label formats and Label Studio."""
