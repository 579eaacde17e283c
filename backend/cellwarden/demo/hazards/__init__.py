"""A synthetic register of robot-cell hazards, model-written and model-labelled."""
