"""Stacks of programs whose debug information is in a file of its own."""

import shutil
import subprocess
from pathlib import Path

import pytest

OVERRUN = Path(__file__).resolve().parent / "overrun.c"


@pytest.mark.parametrize("place", ["symbols", ".debug/symbols"])
def test_lines_come_from_a_linked_debug_file(clvet, compile_c, tmp_path, place):
    program, symbols = tmp_path / "stripped", tmp_path / place
    shutil.copy(compile_c(OVERRUN), program)
    expected = clvet.run([program]).errors[0].stack[0]
    assert Path(expected.file) == OVERRUN

    symbols.parent.mkdir(exist_ok=True)
    subprocess.run(["objcopy", "--only-keep-debug", program, symbols], check=True)
    subprocess.run(["objcopy", "--strip-all", f"--add-gnu-debuglink={symbols}", program], check=True)
    frame = clvet.run([program]).errors[0].stack[0]
    assert (frame.file, frame.line) == (expected.file, expected.line)

    symbols.unlink()
    frame = clvet.run([program]).errors[0].stack[0]
    assert (frame.module, frame.line) == (str(program), 0)
