"""The half of the plugin that lives where tests run: it turns findings into failures."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Generator
from dataclasses import dataclass, field
from typing import Any

import pytest

from clvet.installation import Installation
from clvet.layer import REGION_SEPARATOR, Layer
from clvet.policy import Policy
from clvet.records import Finding, findings_in
from clvet.results import Comparer, Outcome
from clvet.run_log import RunLog, not_in_baseline, render
from clvet.runner import Result

RETURNED_TO_TEST = "returned_to_test"
"""Marks the records of a program that the `clvet` fixture ran, which the test judges for itself."""


@dataclass
class _CurrentTest:
    region: str
    policy: Policy
    judged: list[Finding] = field(default_factory=list)
    may_be_compared: bool = True


class Watcher:
    def __init__(self, installation: Installation, policy: Policy, worker: str, comparer: Comparer | None) -> None:
        self._comparer = comparer
        self._installation = installation
        self._policy = policy
        self._log = RunLog()
        self._layer = Layer(installation)
        self._outside = f"no test ({worker})" if worker else "no test"
        self._attempts: Counter[str] = Counter()
        self._test = _CurrentTest(self._outside, policy)
        self._layer.enter(self._outside)

    def adopt(self, result: Result) -> None:
        if result.records:
            marks = {RETURNED_TO_TEST: True, "region": self._test.region}
            self._log.adopt([record | marks for record in result.records])

    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        """Refuses a bad marker before any test runs."""
        for item in items:
            self._policy.for_test(item)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> None:
        # The layer folds repeats within a region, so a test that is run again needs a new one.
        self._attempts[item.nodeid] += 1
        attempt = self._attempts[item.nodeid]
        name = item.nodeid.encode(errors="backslashreplace").decode()
        self._test = _CurrentTest(name if attempt == 1 else f"{name} (run {attempt})", self._policy.for_test(item))
        self._log.new_records()
        self._layer.enter(self._test.region)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item: pytest.Item, call: pytest.CallInfo[None]) -> Generator[None, Any, None]:
        """Fails the phase as an exception would, so that xfail, JUnit XML and other plugins treat it as one."""
        if call.when == "setup":
            self._test.may_be_compared = call.excinfo is None
            yield
            return
        findings = self._findings_of_test()
        item.user_properties += [("clvet", finding.headline) for finding in findings if finding.severity != "note"]
        failed_already = call.excinfo is not None and not call.excinfo.errisinstance(pytest.skip.Exception)
        complaint = self._complaint(findings, expectations_are_due=call.when == "call" and call.excinfo is None)
        compared = self._compare_results(call)
        complaint = "\n".join(filter(None, [complaint, compared.complaint]))
        if complaint and not failed_already:
            call.excinfo = pytest.CallInfo.from_call(lambda: pytest.fail(complaint, pytrace=False), call.when).excinfo

        report = (yield).get_result()
        if complaint and failed_already and hasattr(report.longrepr, "addsection"):
            report.longrepr.addsection("clvet", complaint)
        elif complaint and failed_already:
            report.sections.append(("clvet", complaint))
        # These are plain values, so that pytest-xdist can carry them to the controller.
        report.clvet = {
            "region": self._test.region,
            "judged": [finding.identity for finding in findings],
            "tolerated": [*self._test.policy.ignore, *self._test.policy.expect],
            "is_new": compared.is_new and call.when == "teardown",
        }
        if call.when == "teardown":
            self._layer.enter(self._outside)

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish(self) -> None:
        self._layer.collect()
        self._layer.log_progress()

    def _compare_results(self, call: pytest.CallInfo[None]) -> Outcome:
        """A test that stopped early lacks launches, and one that has failed for a difference need not fail again."""
        test = self._test
        is_skipped = call.excinfo is not None and call.excinfo.errisinstance(pytest.skip.Exception)
        test.may_be_compared = test.may_be_compared and not is_skipped
        if not self._comparer or not test.may_be_compared or test.policy.ignores("results-differ"):
            return Outcome()
        outcome = self._comparer.compare(test.region, is_over=call.when == "teardown")
        test.may_be_compared = not outcome.complaint and call.excinfo is None
        return outcome

    def _findings_of_test(self) -> list[Finding]:
        self._layer.collect()
        findings = [finding for finding in findings_in(self._log.new_records()) if self._is_of_test(finding)]
        self._test.judged += findings
        return findings

    def _is_of_test(self, finding: Finding) -> bool:
        if RETURNED_TO_TEST in finding.record:
            return False
        # A program may have been given a copy of the environment from before the test.
        stale_copy = finding.pid != os.getpid() and is_within(finding.region, self._outside)
        return stale_copy or is_within(finding.region, self._test.region)

    def _complaint(self, findings: list[Finding], expectations_are_due: bool) -> str:
        parts = []
        failing = [finding for finding in findings if self._test.policy.fails_on(finding)]
        if self._policy.baseline:
            failing = not_in_baseline(self._installation, failing, self._policy.baseline)
        if failing:
            parts.append(render(self._installation, failing))
        if expectations_are_due and (missing := self._test.policy.missing_from(self._test.judged)):
            found = ", ".join(sorted({finding.id for finding in self._test.judged})) or "nothing"
            parts.append(f"clvet: expected {', '.join(missing)}, but found {found}")
        return "\n".join(parts)


def is_within(region: str, outer: str) -> bool:
    return region == outer or region.startswith(outer + REGION_SEPARATOR)
