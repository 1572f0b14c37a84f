import re
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent


class Kernels:
    """Runs launches, written as "KERNEL GLOBAL LOCAL ARGUMENT..." for run_kernels.c, natively or under clvet."""

    def __init__(self, program, clvet):
        self.program = program
        self.clvet = clvet

    def command(self, files, launches, build_options):
        paths = ",".join(str(HERE / name) for name in (files if isinstance(files, list) else [files]))
        return [self.program, paths, build_options, *(word for each in launches for word in ["--", *each.split()])]

    def native(self, files, *launches, build_options=""):
        command = self.command(files, launches, build_options)
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout

    def checked(self, files, *launches, build_options="", **settings):
        return self.clvet.run(self.command(files, launches, build_options), **settings)

    def on_device(self, files, *launches, **settings):
        return self.checked(files, *launches, options=["--proofs", "off"], **settings)

    @staticmethod
    def lines_marked(name, mark):
        lines = (HERE / name).read_text().split("\n")
        return {number for number, line in enumerate(lines, 1) if re.search(rf"\S.*// {mark}$", line)}


@pytest.fixture
def kernels(compile_c, clvet):
    return Kernels(compile_c(HERE / "run_kernels.c"), clvet)
