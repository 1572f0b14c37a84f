"""Twins beside an application's events, headers and cached binaries; canaries where there is no source."""

import subprocess
from pathlib import Path

import pytest

SURVIVED_WITH_ERRORS = 66


@pytest.fixture
def application(compile_c):
    return compile_c(Path(__file__).with_name("application.c"))


def test_a_launch_behind_a_user_event_keeps_its_event_and_blocks_nothing(clvet, application, tmp_path):
    result = clvet.run([application, "behind_user_event", tmp_path])
    assert (result.status, result.ids) == (SURVIVED_WITH_ERRORS, ["kernel-out-of-bounds"])


def test_launches_that_share_and_reuse_report_buffers_keep_their_own_reports(clvet, application, tmp_path):
    result = clvet.run([application, "series", tmp_path])
    (finding,) = result.findings
    assert (finding.kernel.name, finding.launch.number, finding.count) == ("narrow", 153, 2)
    assert "3 work-items do it" in finding.text
    assert result.summary.launches.instrumented == 600


def test_a_deleted_header_is_still_checked_and_so_is_its_binary_in_a_later_run(clvet, application, tmp_path):
    for scenario in ("save_binary", "load_binary"):
        result = clvet.run([application, scenario, tmp_path, "16"])
        (finding,) = result.findings
        assert result.status == SURVIVED_WITH_ERRORS
        assert (Path(finding.kernel.file).name, finding.kernel.line) == ("gather.h", 2)


def test_a_binary_of_unknown_source_runs_between_canaries(clvet, application, tmp_path, monkeypatch):
    subprocess.run([application, "save_binary", tmp_path], check=True)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))

    fitting = clvet.run([application, "load_binary", tmp_path, "16"], mode="deep")
    assert (fitting.status, [finding.id for finding in fitting.findings]) == (0, ["not-checked"])

    short = clvet.run([application, "load_binary", tmp_path, "13"], mode="deep")
    (finding,) = short.errors
    assert "bytes past the end of argument 0" in finding.message
    assert "bytes [52, " in finding.text
    assert (short.status, short.summary.launches.unchecked) == (SURVIVED_WITH_ERRORS, 1)
