"""Turns what drivers publish into clean readings of one set of joints on one steady clock."""

from .choice import MAX_JOINTS
from .intake import Intake
from .reading import Reading, Skip

__all__ = ["MAX_JOINTS", "Intake", "Reading", "Skip"]
