import subprocess
import sys
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def overrun(compile_c):
    return compile_c(Path(__file__).with_name("overrun.c"))


@pytest.fixture(scope="session")
def overrun_log(overrun, command, tmp_path_factory):
    """One error that was made three times, and one warning."""
    log = tmp_path_factory.mktemp("overrun") / "log.jsonl"
    assert command("run", "--log", log, "--", overrun, env={"LEAK": "1"}).returncode == 66
    return log


@pytest.fixture(scope="session")
def cached_binary(compile_c):
    return compile_c(Path(__file__).with_name("cached_binary.c"))


@pytest.fixture(scope="session")
def foreign_binary(cached_binary, tmp_path_factory):
    """This command launches the kernel 'ramp' twice, from a binary that was made without clvet."""
    command = [cached_binary, tmp_path_factory.mktemp("binary") / "ramp.bin"]
    subprocess.run(command, check=True)
    return command


@pytest.fixture(scope="session")
def python_with():
    """`python_with("cv2")` returns a Python that has these modules, or skips the test."""

    def find(*modules):
        finds_modules = f"from importlib.util import find_spec; assert all(map(find_spec, {modules!r}))"
        for candidate in (sys.executable, "/usr/bin/python3"):
            if subprocess.run([candidate, "-c", finds_modules], capture_output=True).returncode == 0:
                return candidate
        pytest.skip(f"needs the Python modules {', '.join(modules)}")

    return find
