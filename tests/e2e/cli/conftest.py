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
