"""The half of the plugin that sees the whole run: its summary and its exit status."""

from __future__ import annotations

import dataclasses
import warnings
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

from clvet.installation import Installation
from clvet.layer import REGION_SEPARATOR
from clvet.policy import Policy
from clvet.records import Finding, Launches, Unchecked, findings_in, latest_counts, launches_in, unchecked_in
from clvet.run_log import RunLog, not_in_baseline, render
from clvet.watcher import RETURNED_TO_TEST

if TYPE_CHECKING:
    from _pytest.terminal import TerminalReporter

_MOST_LISTED = 30
_NO_CALLS = (
    "clvet saw no OpenCL call in the whole run, so nothing was checked.\n"
    "Either no test that ran uses OpenCL, or it was in use before clvet was loaded. 'clvet doctor' tests the set-up."
)
_NO_KERNEL = "kernels ran, but no kernel was checked. Set clvet_fail_on = unchecked to fail such a run."
_CHOSEN_CAUSES = ("api-mode", "not-selected")
_ADVICE_FOR_PYTEST = {"api-mode": "use --clvet=default"}


class NoKernelCheckedWarning(UserWarning):
    """Kernels ran, and clvet could check none of them."""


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
        self._in_baseline = 0
        self._suppressed = 0
        self._new_tests = 0
        self._launches = Launches()
        self._unchecked: tuple[Unchecked, ...] = ()

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self._tests_ran = self._tests_ran or report.when != "setup" or report.skipped
        if facts := getattr(report, "clvet", None):
            self._judged.update(facts["judged"])
            self._tolerated_in[facts["region"]] = facts["tolerated"]
            self._new_tests += facts["is_new"]

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        records = self._log.new_records()
        self._saw_calls = any(record["type"] == "start" for record in records)
        self._findings = findings_in(record for record in records if RETURNED_TO_TEST not in record)
        if self._policy.baseline:
            self._drop_those_in(self._policy.baseline)
        self._stray = [
            finding
            for finding in self._findings
            if finding.identity not in self._judged and self._policy_for(finding).fails_on(finding)
        ]
        counts = latest_counts(records)
        self._launches, self._unchecked = launches_in(counts), unchecked_in(counts)
        self._suppressed = sum(record.get("suppressed", 0) for record in counts)
        if self._missed_every_kernel():
            self._warn_that_no_kernel_was_checked(session.config)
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
        if self._new_tests:
            tests = "1 test has" if self._new_tests == 1 else f"{self._new_tests} tests have"
            terminalreporter.line(f"not compared: {tests} no stored results", yellow=True)
        self._write_launches(terminalreporter)
        terminalreporter.line(f"in full: clvet report {self._log.path}")

    def _drop_those_in(self, baseline: Path) -> None:
        new = not_in_baseline(self._installation, self._findings, baseline)
        alarms, new_alarms = (sum(finding.severity != "note" for finding in each) for each in (self._findings, new))
        self._in_baseline = alarms - new_alarms
        self._findings = new

    def _checked_any_kernel(self) -> bool:
        return self._launches.proven + self._launches.instrumented > 0

    def _missed_every_kernel(self) -> bool:
        """A process that died has counted no launch, but has logged the notes of those that were unchecked."""
        has_note = any(finding.id == "not-checked" and finding.kernel for finding in self._findings)
        has_gap = any(entry.cause not in _CHOSEN_CAUSES for entry in self._unchecked)
        return (has_gap or has_note) and not self._checked_any_kernel()

    def _warn_that_no_kernel_was_checked(self, config: pytest.Config) -> None:
        """A warning turns pytest's last line yellow, even under --no-summary. No filter makes an error of this one."""
        warning = NoKernelCheckedWarning(_NO_KERNEL)
        message = warnings.WarningMessage(warning, NoKernelCheckedWarning, filename=str(self._log.path), lineno=0)
        config.hook.pytest_warning_recorded.call_historic(
            kwargs={"warning_message": message, "when": "runtest", "nodeid": "", "location": None}
        )

    def _write_launches(self, terminal: TerminalReporter) -> None:
        launches = self._launches
        terminal.line(
            f"launches: {launches.total} ({launches.proven} proven, {launches.instrumented} instrumented, "
            f"{launches.unchecked} unchecked, {launches.refused} refused)"
        )
        for entry in self._unchecked:
            terminal.line(entry.headline, yellow=True)
            terminal.line(f"  help: {_ADVICE_FOR_PYTEST.get(entry.cause, entry.advice)}")
        if self._missed_every_kernel():
            terminal.line(_NO_KERNEL, red=True)
        elif not self._checked_any_kernel():
            terminal.line("no kernel was checked", yellow=True)

    def _policy_for(self, finding: Finding) -> Policy:
        region = finding.region
        while region:
            if region in self._tolerated_in:
                return dataclasses.replace(self._policy, ignore=self._tolerated_in[region])
            region = region.rpartition(REGION_SEPARATOR)[0]
        return self._policy

    def _summary_lines(self) -> list[str]:
        alarms = [finding for finding in self._findings if finding.severity != "note"]
        listed = [finding for finding in alarms if not self._policy_for(finding).tolerates(finding)]
        identities = {finding.identity for finding in listed}
        follow_ons = Counter(finding.follows for finding in listed)
        causes = [finding for finding in listed if finding.follows not in identities]
        causes.sort(key=lambda finding: finding.severity != "error")
        lines = []
        for finding in causes[:_MOST_LISTED]:
            more = follow_ons[finding.identity]
            lines.append(f"{finding.region}: {finding.headline}" + (f" (and {more} following from it)" if more else ""))
        if len(causes) > _MOST_LISTED:
            lines.append(f"... and {len(causes) - _MOST_LISTED} more")
        severities = Counter(finding.severity for finding in listed)
        unchecked = sum(finding.id == "not-checked" for finding in self._findings)
        lines.append(
            f"errors: {severities['error']}, warnings: {severities['warning']}, "
            f"expected or ignored: {len(alarms) - len(listed)}, not checked: {unchecked}"
        )
        if self._suppressed:
            lines[-1] += f", suppressed: {self._suppressed}"
        if self._policy.baseline:
            lines[-1] += f", in the baseline: {self._in_baseline}"
        return lines
