"""The log of the run that this process belongs to."""

from __future__ import annotations

import json
import os
import subprocess
from collections.abc import Sequence
from pathlib import Path

from clvet.installation import Installation
from clvet.launch import LaunchError
from clvet.records import Finding, Record, parse_records

_FINDINGS_STATUS = 66


class RunLog:
    def __init__(self) -> None:
        pattern = os.environ.get("CLVET_LOG", "")
        if not pattern or "CLVET_RUN" not in os.environ:
            raise LaunchError("this process has no log: it is a remote worker, or no folder can be written")
        if "%" in pattern.replace("%%", ""):
            raise LaunchError(f"the plugin needs one log for all processes, not the pattern {pattern}")
        self.path = Path(pattern.replace("%%", "%"))
        self.run = os.environ["CLVET_RUN"]
        self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._offset = 0

    def new_records(self) -> list[Record]:
        """Returns the records of this run that were completed since the last call."""
        if not self.path.exists():
            return []
        with self.path.open("rb") as log:
            log.seek(self._offset)
            text = log.read()
        whole_lines = text[: text.rfind(b"\n") + 1]
        self._offset += len(whole_lines)
        return [record for record in parse_records(whole_lines) if record.get("run") == self.run]

    def adopt(self, records: Sequence[Record]) -> None:
        """Makes the records of another run part of this one."""
        lines = "".join(_line_of(record | {"run": self.run}) for record in records)
        descriptor = os.open(self.path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
        try:
            os.write(descriptor, lines.encode())
        finally:
            os.close(descriptor)


def _line_of(record: Record) -> str:
    return json.dumps(record, separators=(",", ":")) + "\n"


def _report_on(installation: Installation, findings: Sequence[Finding], *options: str) -> list[Record]:
    report = subprocess.run(
        [installation.command, "report", "--format", "json", *options, "-"],
        input="".join(_line_of(finding.record) for finding in findings),
        capture_output=True,
        text=True,
        check=False,
    )
    if not report.stdout:
        raise LaunchError(report.stderr.strip())
    reported: list[Record] = json.loads(report.stdout)["findings"]
    return reported


def render(installation: Installation, findings: Sequence[Finding]) -> str:
    """The findings as the terminal shows them."""
    text = ""
    for finding in _report_on(installation, findings):
        text += f"  {finding['folded']}\n" if "folded" in finding else "\n" + finding["rendered"]
    return text.removeprefix("\n")


def not_in_baseline(installation: Installation, findings: Sequence[Finding], baseline: Path) -> list[Finding]:
    """The command compares them, so that a baseline means the same here as in `clvet report`."""
    if not findings:
        return []
    keys = {key for finding in _report_on(installation, findings, f"--baseline={baseline}") for key in finding["keys"]}
    return [finding for finding in findings if finding.record.get("key") in keys]


def check_baseline(installation: Installation, baseline: Path) -> None:
    command = [str(installation.command), "report", "--format", "json", "--fail-on", "error", str(baseline)]
    report = subprocess.run(command, capture_output=True, text=True, check=False)
    if report.returncode not in (0, _FINDINGS_STATUS):
        raise LaunchError(report.stderr.strip())
