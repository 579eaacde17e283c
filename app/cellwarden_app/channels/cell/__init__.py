"""The cell on the shared pages."""
