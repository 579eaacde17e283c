"""Bringing footage and its labels into a dataset."""
