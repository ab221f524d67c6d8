"""The self-contained HTML report of an evaluation."""

from .page import write_report

__all__ = ["write_report"]
