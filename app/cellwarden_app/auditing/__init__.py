"""The safety case, the audit log and the overview, on their pages."""
