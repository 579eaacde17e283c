"""Accounts, and the checks on those who sign in."""
