"""Which findings fail a test."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

import pytest

from clvet.records import Finding

FAIL_LEVELS = ("error", "warning", "unchecked")


def _ids_in(value: str | Iterable[str]) -> list[str]:
    words = value.split(",") if isinstance(value, str) else value
    return [word.strip().lower().replace("_", "-") for word in words]


@dataclass(frozen=True)
class Policy:
    fail_on: str
    ignore: Sequence[str]
    expect: Sequence[str] = ()
    baseline: Path | None = None

    @staticmethod
    def of_run(config: pytest.Config) -> Policy:
        fail_on = config.getini("clvet_fail_on")
        if fail_on not in FAIL_LEVELS:
            raise pytest.UsageError(f"clvet_fail_on: {fail_on!r} is not one of {', '.join(FAIL_LEVELS)}")
        baseline = None
        if config.option.clvet_baseline:
            baseline = config.invocation_params.dir / config.option.clvet_baseline
        elif config.getini("clvet_baseline"):
            baseline = config.rootpath / config.getini("clvet_baseline")
        return Policy(fail_on, _ids_in(config.getini("clvet_ignore")), baseline=baseline)

    def for_test(self, item: pytest.Item) -> Policy:
        """Adds the markers of the test, its class and its module."""
        ignore, expect = list(self.ignore), []
        for marker in item.iter_markers("clvet"):
            if marker.args or set(marker.kwargs) - {"expect", "ignore"}:
                raise pytest.UsageError(f"{item.nodeid}: the clvet marker takes only expect=... and ignore=...")
            ignore += _ids_in(marker.kwargs.get("ignore", ()))
            expect += _ids_in(marker.kwargs.get("expect", ()))
        return Policy(self.fail_on, ignore, expect, self.baseline)

    def ignores(self, check: str) -> bool:
        return any(fnmatchcase(check, glob) for glob in self.ignore)

    def tolerates(self, finding: Finding) -> bool:
        return any(fnmatchcase(finding.id, glob) for glob in [*self.ignore, *self.expect])

    def fails_on(self, finding: Finding) -> bool:
        level = "unchecked" if finding.id == "not-checked" else finding.severity
        return level in FAIL_LEVELS[: FAIL_LEVELS.index(self.fail_on) + 1] and not self.tolerates(finding)

    def missing_from(self, findings: Sequence[Finding]) -> list[str]:
        return [glob for glob in self.expect if not any(fnmatchcase(finding.id, glob) for finding in findings)]
