"""Gets the layer into the pytest process and its descendants."""

from __future__ import annotations

import json
import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from clvet.installation import Installation

_RESTARTED = "CLVET_PYTEST_RESTARTED"
_PRINT_ENVIRONMENT = "import json, os; print(json.dumps(dict(os.environ)))"


class LaunchError(RuntimeError):
    pass


def is_pytest_command(arguments: Sequence[str]) -> bool:
    """Tells whether this process is just `pytest ARGUMENTS`, so that starting it again repeats no work."""
    program = Path(sys.argv[0])
    name = program.parent.name if program.name == "__main__.py" else program.name
    return name.startswith(("pytest", "py.test")) and not name.endswith(".py") and list(arguments) == sys.argv[1:]


def was_restarted() -> bool:
    """Returns true only once, so that a pytest which a test starts gets a run of its own."""
    return os.environ.pop(_RESTARTED, None) is not None


def _run_command(installation: Installation, options: Sequence[str]) -> list[str]:
    # The plugin shows the findings and decides the exit status.
    return [str(installation.command), "run", "--quiet", "--error-exitcode", "0", *options, "--", sys.executable]


def _environment_for_run() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name != "CLVET_LOG"}


def restart_under_clvet(installation: Installation, options: Sequence[str]) -> NoReturn:
    """A preload has to be there from the start, and the checks on host memory need it."""
    sys.stdout.flush()
    sys.stderr.flush()
    command = [*_run_command(installation, options), *sys.orig_argv[1:]]
    os.execve(command[0], command, _environment_for_run() | {_RESTARTED: "1"})


def environment_of_run(installation: Installation, options: Sequence[str]) -> dict[str, str]:
    """Provides what `clvet run` would give a program, for a process that cannot start again."""
    command = [*_run_command(installation, options), "-I", "-c", _PRINT_ENVIRONMENT]
    child = subprocess.run(command, env=_environment_for_run(), capture_output=True, text=True, check=False)
    if child.returncode != 0:
        raise LaunchError(child.stderr.strip())
    environment: dict[str, str] = json.loads(child.stdout)
    return environment
