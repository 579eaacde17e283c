"""Work cycles on the shared pages."""
