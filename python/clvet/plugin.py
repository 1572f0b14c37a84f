"""The pytest plugin's options, and its start-up. Without --clvet it only offers the fixture."""

from __future__ import annotations

import argparse
import os
import subprocess
from collections.abc import Generator
from pathlib import Path

import pytest

from clvet import launch, pools, results
from clvet.installation import Installation, NotInstalledError
from clvet.policy import Policy
from clvet.run_log import check_baseline
from clvet.runner import Runner
from clvet.verdict import Verdict
from clvet.watcher import Watcher

_MODES = ("api", "default", "deep")
_IS_LAUNCHED = pytest.StashKey[bool]()
_WATCHER = pytest.StashKey[Watcher]()


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("clvet", "OpenCL validation")
    group.addoption("--clvet", action="store_true", help="Fail each test that makes an OpenCL mistake")
    # Each mode is an option of its own, because an optional value would swallow the path in `pytest --clvet tests`.
    for mode in _MODES:
        group.addoption(
            f"--clvet={mode}", action="store_const", const=mode, dest="clvet_mode", help=f"The same, in mode {mode}"
        )
    group.addoption("--clvet-report", metavar="FILE", help="Also write a report: .html, .sarif, .json or .xml")
    group.addoption("--clvet-log", metavar="FILE", help="Also keep the log in this file")
    group.addoption("--clvet-baseline", metavar="LOG", help="Fail no test for a finding that this older log has")
    group.addoption("--clvet-target", metavar="FILE|minimum", help="Also check against this device")
    group.addoption("--clvet-results", metavar="DIR", help="Store what each test's launches wrote")
    group.addoption("--clvet-compare", metavar="DIR", help="Fail a test at its first launch that differs from DIR")
    parser.addini("clvet_tolerance", "The relative error that --clvet-compare allows floating-point values")
    parser.addini("clvet_baseline", "An older log whose findings fail no test, relative to the root folder")
    parser.addini("clvet_mode", "The mode of a plain --clvet: api, default or deep")
    parser.addini("clvet_fail_on", "What fails a test: error, warning or unchecked", default="error")
    parser.addini("clvet_ignore", "Ids of checks that fail no test", type="args")
    parser.addini("clvet_suppress", "A suppression file, relative to the root folder")
    parser.addini("clvet_target", "A profile to check against, relative to the root folder, or 'minimum'")
    parser.addini("clvet_pool_limits", "Whether blocks of pyopencl's pools end at the size asked for", "bool", True)
    parser.addini("clvet_options", "More options of 'clvet run'", type="args")


def _is_asked_for(options: argparse.Namespace) -> bool:
    suffixes = ("", "_mode", "_report", "_log", "_baseline", "_target", "_results", "_compare")
    return any(getattr(options, f"clvet{suffix}", None) for suffix in suffixes)


def _run_options(config: pytest.Config, options: argparse.Namespace) -> list[str]:
    suppress = config.getini("clvet_suppress")
    target = config.getini("clvet_target")
    flags = {
        "--target": options.clvet_target or (target if target in ("", "minimum") else config.rootpath / target),
        "--mode": options.clvet_mode or config.getini("clvet_mode"),
        "--suppress": suppress and config.rootpath / suppress,
        "--log": options.clvet_log,
        "--results": results.folder_for_run(options),
    }
    return [*config.getini("clvet_options"), *(f"{flag}={value}" for flag, value in flags.items() if value)]


def _find_installation() -> Installation:
    try:
        return Installation.find()
    except NotInstalledError as error:
        raise pytest.UsageError(f"clvet: {error}") from None


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> Generator[None, None, None]:
    """Runs before any conftest.py can import OpenCL, and before pytest takes over the standard streams."""
    options = early_config.known_args_namespace
    if _is_asked_for(options) and not options.help:
        if launch.was_restarted():
            early_config.stash[_IS_LAUNCHED] = True
        elif launch.is_pytest_command(early_config.invocation_params.args):
            report = [f"--report={options.clvet_report}"] if options.clvet_report else []
            launch.restart_under_clvet(_find_installation(), _run_options(early_config, options) + report)
        elif "PYTEST_XDIST_WORKER" not in os.environ:
            _launch_in_place(early_config, options)
        _watch_pools(early_config)
    yield


def _watch_pools(config: pytest.Config) -> None:
    if config.getini("clvet_pool_limits"):
        pools.watch()


def _launch_in_place(config: pytest.Config, options: argparse.Namespace) -> None:
    """This serves `pytest.main()`. It lacks the preload, and misses a loader that is already in use."""
    installation = _find_installation()
    patch = pytest.MonkeyPatch()
    config.add_cleanup(patch.undo)
    try:
        environment = launch.environment_of_run(installation, _run_options(config, options))
    except launch.LaunchError as error:
        raise pytest.UsageError(str(error)) from None
    for name, value in environment.items():
        patch.setenv(name, value)
    if options.clvet_report:
        command = [str(installation.command), "report", "-o", str(Path(options.clvet_report).absolute())]
        config.add_cleanup(lambda: _write_report(command))
    config.stash[_IS_LAUNCHED] = True


def _write_report(command: list[str]) -> None:
    subprocess.run(command, check=False)


def _refuse_to_overwrite(baseline: Path, log: str | None) -> None:
    if log and Path(log).resolve() == baseline.resolve():
        raise pytest.UsageError(f"clvet: {log} cannot be both the baseline and the log of this run")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "clvet(expect=ids, ignore=ids): findings that the test must make, or may make")
    if not _is_asked_for(config.option) or config.option.help:
        return
    worker = getattr(config, "workerinput", {}).get("workerid", "")
    if not worker and _IS_LAUNCHED not in config.stash:
        _launch_in_place(config, config.option)
    _watch_pools(config)
    installation, policy = _find_installation(), Policy.of_run(config)
    try:
        if policy.baseline and not worker:
            _refuse_to_overwrite(policy.baseline, config.option.clvet_log)
            check_baseline(installation, policy.baseline)
        comparer = results.Comparer(installation, config, bool(worker)) if config.option.clvet_compare else None
        config.stash[_WATCHER] = Watcher(installation, policy, worker, comparer)
    except launch.LaunchError as error:
        raise pytest.UsageError(f"clvet: {error}") from None
    config.pluginmanager.register(config.stash[_WATCHER], "clvet-watcher")
    if not worker:
        config.pluginmanager.register(Verdict(installation, policy), "clvet-verdict")


@pytest.fixture
def clvet(request: pytest.FixtureRequest, tmp_path_factory: pytest.TempPathFactory) -> Runner:
    """`clvet.run([...])` runs a program under clvet and returns its status, output and findings."""
    watcher = request.config.stash.get(_WATCHER, None)
    return Runner(tmp_path_factory.mktemp("clvet"), on_result=watcher.adopt if watcher else None)
