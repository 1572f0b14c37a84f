import os
import subprocess
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def workload(compile_c):
    return compile_c(Path(__file__).with_name("workload.c"))


@pytest.fixture(scope="session")
def native_output(workload, private_environment):
    return subprocess.check_output([workload], text=True)


@pytest.fixture
def own_cache(tmp_path):
    """Variables that give clvet an empty cache, and leave the driver its warm one."""
    return {
        "XDG_CACHE_HOME": str(tmp_path / "cache"),
        "POCL_CACHE_DIR": os.environ["XDG_CACHE_HOME"] + "/pocl/kcache",
    }


@pytest.fixture
def assert_undisturbed(native_output):
    """The workload's results are as without clvet, and clvet checked all of it."""

    def check(result):
        assert result.stdout == native_output, result.stderr
        assert [finding.id for finding in result.findings] == ["kernel-out-of-bounds"]
        assert result.errors[0].stack[1].function == "overrun_harmlessly"
        assert (result.summary.launches.proven, result.summary.launches.instrumented) == (8, 9)

    return check
