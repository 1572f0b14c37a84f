"""Runs a native program under clvet."""

from __future__ import annotations

import contextlib
import os
import signal
import subprocess
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from clvet.installation import Installation
from clvet.records import Finding, Record, Summary, findings_in, read_records, summary_of

Command = Sequence[str | os.PathLike[str]]
Via = Literal["run", "preload", "layer"]


@dataclass(frozen=True)
class Result:
    status: int
    """The exit status, or minus the signal that killed the program."""
    findings: list[Finding]
    """Of every severity, in the order of the log."""
    stdout: str
    stderr: str
    summary: Summary
    log: Path
    records: list[Record] = field(repr=False)

    @property
    def output(self) -> str:
        return self.stdout + self.stderr

    @property
    def errors(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity == "error"]

    @property
    def warnings(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity == "warning"]

    @property
    def ids(self) -> list[str]:
        """The ids of the errors and warnings, sorted, each once."""
        return sorted({finding.id for finding in self.errors + self.warnings})

    def with_id(self, check: str) -> list[Finding]:
        return [finding for finding in self.findings if finding.id == check]


class Runner:
    """Gives each program a run and a log of its own, in `folder`."""

    def __init__(self, folder: Path, on_result: Callable[[Result], None] | None = None) -> None:
        self.installation = Installation.find()
        self._folder = folder
        self._on_result = on_result

    def run(
        self,
        command: Command,
        *,
        mode: str | None = None,
        options: Command = (),
        via: Via = "run",
        env: Mapping[str, str] | None = None,
        cwd: Path | None = None,
        input: str = "",
        timeout: float | None = None,
    ) -> Result:
        """`options` are flags of `clvet run`, and `env` adds to the environment.

        After `timeout` seconds the program and its children are killed, which shows as status -9.
        """
        if options and via != "run":
            raise ValueError(f"options are flags of 'clvet run'; with via={via!r}, pass CLVET_* variables in env")
        log = Path(tempfile.mkdtemp(prefix="run-", dir=self._folder)) / "log.jsonl"
        environment = _environment_outside_any_run() | {"CLVET_LOG": str(log).replace("%", "%%")}
        if mode:
            environment["CLVET_MODE"] = mode
        environment |= env or {}
        if via == "run":
            command = [self.installation.command, "run", *options, "--", *command]
        else:
            variable = {"preload": "LD_PRELOAD", "layer": "OPENCL_LAYERS"}[via]
            environment[variable] = ":".join(filter(None, [str(self.installation.layer), environment.get(variable)]))

        status, stdout, stderr = _run_in_own_group(command, environment, cwd, input, timeout)
        records = read_records(log)
        result = Result(status, findings_in(records), stdout, stderr, summary_of(records), log, records)
        if self._on_result:
            self._on_result(result)
        return result


def _environment_outside_any_run() -> dict[str, str]:
    of_outer_run = {"CLVET_RUN", "CLVET_SUPERVISED", "CLVET_REGION", "CLVET_QUIET", "CLVET_ERROR_EXITCODE"}
    of_outer_run |= {"CLVET_RESULTS", "CLVET_RESULTS_BY_TEST"}
    in_run = "CLVET_RUN" in os.environ
    return {name: value for name, value in os.environ.items() if not (in_run and name in of_outer_run)}


def _run_in_own_group(
    command: Command, environment: dict[str, str], cwd: Path | None, input: str, timeout: float | None
) -> tuple[int, str, str]:
    # The output goes to files, since a pipe stays open for as long as any descendant lives.
    with tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
        process = subprocess.Popen(
            command,
            env=environment,
            cwd=cwd,
            stdin=subprocess.PIPE,
            stdout=stdout,
            stderr=stderr,
            start_new_session=True,
        )
        try:
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.communicate(input.encode(), timeout)
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
        status = process.wait()
        stdout.seek(0)
        stderr.seek(0)
        return status, stdout.read().decode(errors="replace"), stderr.read().decode(errors="replace")
