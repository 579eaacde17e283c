"""The default cell model, which learns from Ok frames alone."""
