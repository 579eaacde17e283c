"""Labelling by people: strokes, queues, suggestions, review, agreement and label formats."""
