"""Signing in, and holding each request to its user's roles."""
