"""The half of the plugin that sees the whole run: its summary and its exit status."""

from __future__ import annotations

import dataclasses
from collections import Counter
from typing import TYPE_CHECKING

import pytest

from clvet.installation import Installation
from clvet.policy import Policy
from clvet.records import Finding, findings_in
from clvet.run_log import RunLog, render
from clvet.watcher import RETURNED_TO_TEST, is_within

if TYPE_CHECKING:
    from _pytest.terminal import TerminalReporter

_MOST_LISTED = 30
_NO_CALLS = (
    "clvet saw no OpenCL call in the whole run, so nothing was checked.\n"
    "Either no test that ran uses OpenCL, or it was in use before clvet was loaded. 'clvet doctor' tests the set-up."
)


class Verdict:
    def __init__(self, installation: Installation, policy: Policy) -> None:
        self._installation = installation
        self._policy = policy
        self._log = RunLog()
        self._judged: set[str] = set()
        self._tolerated_in: dict[str, list[str]] = {}
        self._tests_ran = False
        self._saw_calls = False
        self._findings: list[Finding] = []
        self._stray: list[Finding] = []

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self._tests_ran = self._tests_ran or report.when != "setup" or report.skipped
        if facts := getattr(report, "clvet", None):
            self._judged.update(facts["judged"])
            self._tolerated_in[facts["region"]] = facts["tolerated"]

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        records = self._log.new_records()
        self._saw_calls = any(record["type"] == "start" for record in records)
        self._findings = findings_in(record for record in records if RETURNED_TO_TEST not in record)
        self._stray = [
            finding
            for finding in self._findings
            if finding.identity not in self._judged and self._policy_for(finding).fails_on(finding)
        ]
        if session.exitstatus == pytest.ExitCode.OK and (self._stray or (self._tests_ran and not self._saw_calls)):
            session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def pytest_terminal_summary(self, terminalreporter: TerminalReporter) -> None:
        if not self._tests_ran and not self._saw_calls:
            return
        terminalreporter.section("clvet")
        if not self._saw_calls:
            terminalreporter.line(_NO_CALLS, red=True)
            return
        if self._stray:
            terminalreporter.line("These fail the run. They came outside a test, or after it had ended:", red=True)
            terminalreporter.line(render(self._installation, self._stray))
        for line in self._summary_lines():
            terminalreporter.line(line)

    def _policy_for(self, finding: Finding) -> Policy:
        for region, tolerated in self._tolerated_in.items():
            if is_within(finding.region, region):
                return dataclasses.replace(self._policy, ignore=tolerated)
        return self._policy

    def _summary_lines(self) -> list[str]:
        alarms = [finding for finding in self._findings if finding.severity != "note"]
        listed = [finding for finding in alarms if not self._policy_for(finding).tolerates(finding)]
        listed.sort(key=lambda finding: finding.severity != "error")
        lines = [f"{finding.region}: {finding.headline}" for finding in listed[:_MOST_LISTED]]
        if len(listed) > _MOST_LISTED:
            lines.append(f"... and {len(listed) - _MOST_LISTED} more")
        severities = Counter(finding.severity for finding in listed)
        unchecked = sum(finding.id == "not-checked" for finding in self._findings)
        lines.append(
            f"errors: {severities['error']}, warnings: {severities['warning']}, "
            f"expected or ignored: {len(alarms) - len(listed)}, not checked: {unchecked}"
        )
        return [*lines, f"in full: clvet report {self._log.path}"]
