import functools
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent


@pytest.fixture(scope="session")
def planted(compile_c):
    return compile_c(HERE / "planted.c")


@pytest.fixture(scope="session")
def scenes(compile_c):
    return compile_c(HERE / "scenes.c")


@pytest.fixture(scope="session")
def recorded(command, tmp_path_factory):
    """`recorded(program, *arguments)` returns the folder with the results of that run, made once a session."""

    @functools.cache
    def record(*program, status=0):
        folder = tmp_path_factory.mktemp("results")
        result = command("run", "--error-exitcode=0", "--results", folder, "--", *program)
        if result.returncode == 77:
            pytest.skip("the device lacks what the scene needs")
        assert result.returncode == status, result.stderr
        return folder

    return record
