"""The pages of the hazards channel."""
