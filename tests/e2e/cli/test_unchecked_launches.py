"""Frameworks' kernel caches hide no launch, and each summary accounts for the launches that stay unchecked."""

import json
import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

USES_PYOPENCL = """
import numpy, pyopencl, pyopencl.array
context = pyopencl.Context(pyopencl.get_platforms()[0].get_devices()[:1])
queue = pyopencl.CommandQueue(context)
print((pyopencl.array.to_device(queue, numpy.arange(5, dtype="f")) * 2).get())
"""
USES_OPENCV = """
import cv2, numpy
print(cv2.flip(cv2.UMat(numpy.arange(35, dtype="B").reshape(5, 7)), 1).get())
"""
WHY_AND_HELP = r"{} unchecked launches of 'ramp': its program came from a binary.*\n.*help: let it build from source"


@pytest.fixture
def own_cache(tmp_path):
    """The test gets an empty home for caches. PoCL keeps the one that all tests share."""
    of_pocl = os.environ.get("POCL_CACHE_DIR", os.environ["XDG_CACHE_HOME"] + "/pocl")
    return {"XDG_CACHE_HOME": str(tmp_path / "cache"), "POCL_CACHE_DIR": of_pocl}


def files_below(folder):
    return {path: (path.stat().st_mtime_ns, path.read_bytes()) for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("is_filled", [False, True], ids=["clean", "filled"])
@pytest.mark.parametrize(
    ("module", "folder", "script"),
    [("pyopencl", "pyopencl", USES_PYOPENCL), ("cv2", "opencv", USES_OPENCV)],
    ids=["pyopencl", "opencv"],
)
def test_framework_is_checked_and_its_cache_is_left_alone(
    clvet, python_with, own_cache, module, folder, script, is_filled
):
    command = [python_with(module), "-c", script]
    env = own_cache | {"OPENCV_OPENCL_DEVICE": ":ALL:0"}
    cache = Path(env["XDG_CACHE_HOME"])
    cache.mkdir()
    if is_filled:
        subprocess.run(command, env=os.environ | env, check=True, capture_output=True)
        if not files_below(cache / folder):
            pytest.skip("this version keeps no binaries on this driver")
    before = files_below(cache / folder)

    for _ in ("cold", "warm"):
        run = clvet.run(command, env=env)
        assert (run.status, run.summary.launches.unchecked) == (0, 0), run.output
        assert run.summary.launches.total > 0
    assert files_below(cache / folder) == before


def test_private_cache_is_kept_until_clvet_forgets_its_binaries(clvet, cached_binary, own_cache):
    command = ["sh", "-c", 'exec "$0" "$OPENCV_OPENCL_CACHE_DIR/ramp.bin"', cached_binary]
    store = Path(own_cache["XDG_CACHE_HOME"]) / "clvet"

    def unchecked_in_a_run():
        return clvet.run(command, env=own_cache).summary.launches.unchecked

    def evict(keeps):
        for entry in store.iterdir():
            if entry.is_file() and not keeps(entry):
                entry.unlink()

    assert unchecked_in_a_run() == 0
    saved = files_below(store / "frameworks")
    assert len(saved) == 1
    assert unchecked_in_a_run() == 0
    assert files_below(store / "frameworks") == saved

    oldest = min((entry for entry in store.iterdir() if entry.is_file()), key=lambda entry: entry.stat().st_mtime)
    assert oldest.suffix == ".stamp", "eviction must take the stamp first"
    evict(keeps=lambda entry: False)
    assert unchecked_in_a_run() == 0

    evict(keeps=lambda entry: entry.suffix == ".stamp")
    assert [unchecked_in_a_run(), unchecked_in_a_run()] == [2, 0]

    shutil.rmtree(store)
    assert unchecked_in_a_run() == 0


def test_switches_respect_what_the_user_has_set(clvet, own_cache):
    def variables(mode):
        env = own_cache | {"CLFFT_CACHE_PATH": "/mine", "CACHEDB": "/mine", "GMX_OCL_GENCACHE": "1"}
        return dict(line.split("=", 1) for line in clvet.run(["env", "-0"], mode=mode, env=env).stdout.split("\0")[:-1])

    given = variables("default")
    assert given["CLFFT_CACHE_PATH"].startswith(own_cache["XDG_CACHE_HOME"])
    assert Path(given["CLFFT_CACHE_PATH"]).is_dir()
    assert given["CACHEDB"] == "/mine"
    assert not {"VIENNACL_CACHE_PATH", "GMX_OCL_GENCACHE"} & set(given)
    assert variables("api")["CLFFT_CACHE_PATH"] == "/mine"


@pytest.mark.parametrize("via", ["run", "preload", "layer"])
def test_layer_says_how_many_why_and_what_to_do(clvet, foreign_binary, via):
    run = clvet.run(foreign_binary, via=via)
    assert len(re.findall(WHY_AND_HELP.format(2), run.stderr)) == 1, run.stderr
    [entry] = run.summary.unchecked
    assert (entry.cause, entry.launches, entry.kernels) == ("binary-without-source", 2, ("ramp",))
    assert [note.help for note in run.with_id("not-checked")] == [entry.advice]


def test_command_and_reports_sum_up_processes_whose_output_is_hidden(clvet, command, foreign_binary):
    hidden = shlex.join(map(str, foreign_binary)) + " 2>/dev/null"
    run = clvet.run(["sh", "-c", f"{hidden}; {hidden}"])
    assert re.search(WHY_AND_HELP.format(4), run.stderr)
    assert re.search(WHY_AND_HELP.format(4), command("report", run.log).stdout)
    for form in ("html", "sarif", "junit"):
        assert "4 unchecked launches of" in command("report", "--format", form, run.log).stdout
    [entry] = json.loads(command("report", "--format", "json", run.log).stdout)["summary"]["unchecked"]
    assert entry["launches"] == 4


@pytest.mark.parametrize(("options", "cause"), [(["--mode=api"], "api-mode"), (["--kernels=other"], "not-selected")])
def test_launches_that_the_user_left_out_are_accounted_for(clvet, overrun, options, cause):
    run = clvet.run([overrun, "fixed"], options=options)
    assert [(entry.cause, entry.launches) for entry in run.summary.unchecked] == [(cause, 3)]
    assert run.with_id("not-checked") == []
