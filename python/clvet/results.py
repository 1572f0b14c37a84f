"""Stores each test's results, and compares them with stored ones."""

from __future__ import annotations

import argparse
import os
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import pytest

from clvet.installation import Installation

BY_TEST_VARIABLE = "CLVET_RESULTS_BY_TEST"
_FOLDER_VARIABLE = "CLVET_RESULTS"
_NOT_STORED = "test that only this run has"


def folder_for_run(options: argparse.Namespace) -> str | None:
    """Returns where this run records, which is a temporary folder if it only compares."""
    stored, compared = options.clvet_results, options.clvet_compare
    if compared:
        try:
            next(Path(compared).iterdir(), None)
        except OSError as error:
            raise pytest.UsageError(f"clvet: cannot read the folder {compared}: {error.strerror}") from None
        if stored and Path(stored).resolve() == Path(compared).resolve():
            raise pytest.UsageError(f"clvet: {stored} cannot be both compared with and overwritten")
    if not stored and not compared:
        return None
    os.environ[BY_TEST_VARIABLE] = "1"
    return stored or tempfile.mkdtemp(prefix="clvet-results-")


@dataclass(frozen=True)
class Outcome:
    complaint: str = ""
    is_new: bool = False


class Comparer:
    def __init__(self, installation: Installation, config: pytest.Config, is_worker: bool) -> None:
        recorded = os.environ[_FOLDER_VARIABLE]
        tolerance = config.getini("clvet_tolerance")
        self._command = [
            str(installation.command),
            "diff",
            *([f"--tolerance={tolerance}"] if tolerance else []),
            str(config.invocation_params.dir / config.option.clvet_compare),
            recorded,
        ]
        if not config.option.clvet_results and not is_worker:
            config.add_cleanup(lambda: shutil.rmtree(recorded, ignore_errors=True))

    def compare(self, test: str, is_over: bool) -> Outcome:
        command = [*self._command, f"--test={test}", *([] if is_over else ["--so-far"])]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
        if result.returncode != 0:
            return Outcome(complaint=result.stdout + result.stderr)
        return Outcome(is_new=_NOT_STORED in result.stdout)
