"""Simulated tasks whose events have classes, the demo that teaches one, and their measurements."""
