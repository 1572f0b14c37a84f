"""`pytest --clvet-results` and `--clvet-compare`."""

import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
SUITE = """
import os, subprocess
import numpy as np, pyopencl as cl

context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
queue = cl.CommandQueue(context)
fill = cl.Program(context, "kernel void fill(global int* x, int with) { x[get_global_id(0)] = with; }").build().fill
changed = int(os.environ["CHANGED"])

def launch(value):
    fill(queue, (8,), None, cl.Buffer(context, 0, 32), np.int32(value))

def test_same():
    launch(1)

def test_changed():
    launch(1)
    launch(2 + changed)

def test_shorter():
    for _ in range(2 - changed):
        launch(1)

def test_child():
    subprocess.run([os.environ["SCENES"], "image", str(changed)], check=True)

def test_new():
    if changed:
        launch(1)
"""


def test_a_test_fails_at_its_first_differing_launch(python_with, compile_c, tmp_path):
    scenes = compile_c(ROOT / "tests/e2e/differ/scenes.c")
    (tmp_path / "test_suite.py").write_text(SUITE)

    def run(*options, changed):
        environment = os.environ | {"PYTHONPATH": str(ROOT / "python"), "CHANGED": changed, "SCENES": str(scenes)}
        environment.pop("PYTEST_XDIST_WORKER", None)
        command = [python_with("pyopencl"), "-m", "pytest", "-p", "clvet.plugin", "-rfE", *options]
        return subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=300)

    stored = run("--clvet-results", "stored", changed="0")
    assert stored.returncode == 0, stored.stdout + stored.stderr
    same = run("--clvet-compare", "stored", "-k", "changed or child", changed="0")
    assert same.returncode == 0, same.stdout + same.stderr

    output = run("--clvet-compare", "stored", changed="1").stdout
    failed = [line.split()[1].split("::")[1] for line in output.split("\n") if line.startswith(("FAILED", "ERROR"))]
    assert sorted(failed) == ["test_changed", "test_child", "test_shorter"], output
    assert "with is 2 in the stored run, 3 in this run" in output
    assert "1 test has no stored results" in output
    assert "No such file" in run("--clvet-compare", "missing", changed="0").stderr
