"""Run programs under clvet, the OpenCL validation layer, and read what it found."""

from clvet.limits import NO_LIMIT, limit
from clvet.records import Finding, Frame, Kernel, Launches, Related, Summary, Unchecked
from clvet.runner import Result, Runner

__all__ = [
    "NO_LIMIT",
    "Finding",
    "Frame",
    "Kernel",
    "Launches",
    "Related",
    "Result",
    "Runner",
    "Summary",
    "Unchecked",
    "limit",
]
