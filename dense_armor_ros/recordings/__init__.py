"""Bags and CSV files as streams of samples."""

from .opening import open_recording
from .recording import Recording

__all__ = ["Recording", "open_recording"]
