"""A simulated assembly bench: one hand fits holders and seats to a model car."""
