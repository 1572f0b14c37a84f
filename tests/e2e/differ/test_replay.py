"""`clvet run --capture`, `clvet replay` and its export."""

import shutil
import stat
import subprocess

import pytest

# This would end a C string, and forms a trigraph.
AWKWARD_OPTION = "-D UNUSED=*/??/x"


@pytest.fixture(scope="session")
def everything(command, scenes, tmp_path_factory):
    """Its headers are gone by the time it is replayed."""
    folder = tmp_path_factory.mktemp("everything")
    (folder / "project/include").mkdir(parents=True)
    (folder / "project/include/scale.h").write_text('#include "../types.h"\n')
    (folder / "project/types.h").write_text("typedef struct { float by; int unused; } Scale;\n")
    options = {"OPTIONS": f"-I project/include {AWKWARD_OPTION}"}
    result = command("run", "--capture-launch", "k:2", "--", scenes, "everything", cwd=folder, env=options)
    assert "clvet replay" in result.stderr
    shutil.rmtree(folder / "project")
    assert [path.name for path in folder.iterdir()] == ["k-2.clvet"]
    return folder / "k-2.clvet"


def test_a_launch_replays_with_all_that_it_uses(command, everything):
    result = command("replay", everything)
    assert (result.returncode, "outputs agree" in result.stderr) == (0, True), result.stderr
    assert stat.S_IMODE(everything.stat().st_mode) == 0o600


def test_the_exported_program_stands_alone(command, everything, tmp_path):
    assert command("replay", everything, "--export", tmp_path / "out").returncode == 0
    assert [path.name for path in tmp_path.iterdir()] == ["out"]
    compiler = ["cc", "-std=c11", "-Wall", "-Werror", "main.c", "-lOpenCL", "-o", "launch"]
    subprocess.run(compiler, cwd=tmp_path / "out", check=True)
    result = subprocess.run(["./launch"], cwd=tmp_path / "out", capture_output=True, text=True, timeout=300)
    assert (result.returncode, result.stdout.count("as captured")) == (0, 2), result.stdout + result.stderr


def test_a_finding_on_the_device_is_captured_as_it_was_before(clvet, command, scenes, tmp_path):
    run = clvet.run([scenes, "gather"], options=["--capture", tmp_path / "saved"])
    assert "clvet run --capture-launch k:3" in run.stderr
    assert [path.name for path in (tmp_path / "saved").iterdir()] == ["k-3.clvet"]
    result = command("replay", tmp_path / "saved/k-3.clvet")
    assert result.returncode == 66
    assert run.errors[0].message in result.stderr


def test_deep_mode_finds_the_line_behind_a_difference(command, planted, tmp_path):
    command("run", "--capture-launch", "mirror:1", "--", planted, "local", cwd=tmp_path)
    result = command("replay", "--mode", "deep", "--fail-on", "warning", tmp_path / "mirror-1.clvet")
    assert result.returncode == 66
    assert "uninitialized-read" in result.stderr
    assert "tile[63 - l]" in result.stderr


def test_other_outputs_are_a_finding(command, scenes, tmp_path):
    # The capture's unwritten memory holds another pattern than the replay's.
    choices = {"CLVET_CHOICES": "second"}
    command("run", "--capture-launch", "k:1", "--", scenes, "unwritten", cwd=tmp_path, env=choices)
    result = command("replay", "--mode", "api", tmp_path / "k-1.clvet")
    assert result.returncode == 66
    assert "error[results-differ]" in result.stderr
    assert "1 in the replay" in result.stderr


def test_shared_memory_is_captured_unless_it_holds_pointers(command, scenes, tmp_path):
    result = command("run", "--capture-launch", "k:1,k:2", "--", scenes, "svm", "1", cwd=tmp_path)
    if result.returncode == 77:
        pytest.skip("the device has no SVM")
    assert "launch 1 of kernel 'k' is not captured: its memory holds pointers" in result.stderr
    assert "launch 2 of kernel 'k' is not captured: this process did not run it" in result.stderr
    assert list(tmp_path.iterdir()) == []
    command("run", "--capture-launch", "k:1", "--", scenes, "svm", cwd=tmp_path)
    assert "outputs agree" in command("replay", tmp_path / "k-1.clvet").stderr


@pytest.mark.parametrize(("scene", "number"), [("gated", 4), ("linked", 1)])
def test_gated_launches_and_linked_programs_are_captured(command, scenes, tmp_path, scene, number):
    command("run", "--capture-launch", f"k:{number}", "--", scenes, scene, "1", cwd=tmp_path)
    assert "outputs agree" in command("replay", tmp_path / f"k-{number}.clvet").stderr


def test_bad_input_is_refused(command, everything, tmp_path):
    data = everything.read_bytes()
    last_frame = data.rindex(b"\x28\xb5\x2f\xfd")
    for damaged, cause in [(data[:-3], "cut short"), (data[:last_frame], "cut short"), (b"", "not a captured")]:
        (tmp_path / "bad").write_bytes(damaged)
        result = command("replay", tmp_path / "bad")
        assert (result.returncode, cause in result.stderr) == (2, True), result.stderr
    result = command("replay", everything, "--device", "abacus")
    assert (result.returncode, "no device is named like 'abacus'" in result.stderr) == (2, True), result.stderr
