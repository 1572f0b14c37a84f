import json
from pathlib import Path

import pytest


@pytest.fixture
def launch(clvet, compile_c, tmp_path):
    """Runs the kernel 'k' of a file 'k.cl'. launch.c explains the range and the arguments."""

    def run(source, range_, *arguments, **settings):
        (tmp_path / "k.cl").write_bytes(source.encode())
        program = compile_c(Path(__file__).with_name("launch.c"))
        return clvet.run([program, "k.cl", range_, *arguments], cwd=tmp_path, **settings)

    return run


@pytest.fixture
def report_as_json(command):
    return lambda log, *options: json.loads(command("report", log, *options).stdout)
