"""Filters that turn readings into the motion state, and a residual into its two bands."""
