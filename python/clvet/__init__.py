"""Run programs under clvet, the OpenCL validation layer, and read what it found."""

from clvet.records import Finding, Frame, Kernel, Launches, Related, Summary, Unchecked
from clvet.runner import Result, Runner

__all__ = ["Finding", "Frame", "Kernel", "Launches", "Related", "Result", "Runner", "Summary", "Unchecked"]
