"""Helpers shared between tests: `from support.<module> import ...`."""
