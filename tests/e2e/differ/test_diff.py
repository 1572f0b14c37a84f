"""`clvet run --results` and `clvet diff`."""

import json
import re
import shutil
import stat
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent


def place_of(comment):
    lines = (HERE / "planted.c").read_text().split("\n")
    return next(f"planted.c:{number}" for number, line in enumerate(lines, 1) if f"/* {comment} */" in line)


@pytest.fixture
def diff(command, recorded):
    def compare(program, first, second, *options):
        return command("diff", *options, recorded(*program, *first), recorded(*program, *second))

    return compare


def assert_says(result, status, *texts):
    assert result.returncode == status, result.stdout + result.stderr
    assert [text for text in texts if text not in result.stdout] == [], result.stdout


@pytest.mark.parametrize(
    ("mistake", "texts"),
    [
        ("scalar", ["launch 250 of kernel 'advance' gets another value in 'by'", "by is 0.5 in", "0.75 in"]),
        ("line", ["launch 1 of kernel 'bend' writes", "launch 400 of 1000", "x[17]", "3 elements", "if (i >= 17)"]),
        ("upload", ["launch 1 of kernel 'advance' gets other data in 'x'", "x[9]: 10 in", place_of("the upload")]),
        ("short", ["stop matching in shape after 999 launches", "no more launches"]),
    ],
)
def test_names_the_planted_launch(diff, planted, mistake, texts):
    assert_says(diff([planted], [], [mistake]), 66, "results-differ", place_of("the launch"), *texts)


@pytest.mark.parametrize(
    ("mistake", "texts"),
    [
        ("local", ["launch 1 of kernel 'mirror' writes", "launch 600 of 1000", "local memory"]),
        ("group", ["launch 1 of kernel 'total' writes", "launch 800 of 1000", "sum[0]", "leaves the local size"]),
    ],
)
def test_other_choices_expose_luck(command, planted, mistake, texts):
    assert_says(command("diff", "--", planted, mistake), 66, *texts)


def test_other_choices_expose_unwritten_global_memory(command, scenes):
    assert_says(command("diff", "--", scenes, "unwritten"), 66, "sum[0]", "64 of 64")


def test_other_choices_leave_correct_programs_alone(command, planted, scenes):
    assert_says(command("diff", "--", planted), 0, "no difference between the two runs in 1000 launches")
    assert_says(command("diff", "--", scenes, "noise"), 0, "no difference")
    assert "side effects happen twice" in command("diff", "--help").stdout


def test_floats_have_a_tolerance(diff, planted):
    assert_says(diff([planted], [], ["rounding"]), 0, "no difference", "within the tolerance")
    assert_says(diff([planted], [], ["rounding"], "--tolerance", "0"), 66, "launch 1 of kernel 'advance'")


def test_a_run_that_dies_leaves_what_it_had(command, recorded, planted):
    result = command("diff", recorded(planted), recorded(planted, "dies", status=3))
    assert_says(result, 66, "after 699 launches", "died")


def test_padding_unwritten_bytes_and_addresses_are_no_difference(diff, scenes):
    assert_says(diff([scenes, "noise"], ["1"], ["2"]), 0, "no difference")
    assert_says(diff([scenes, "noise"], ["1"], ["9"]), 66, "in[5].mass: 5 in")
    assert_says(diff([scenes, "svm"], ["1"], ["2"]), 0, "no difference")


def test_a_difference_outside_the_sample_is_located(diff, scenes):
    result = diff([scenes, "large"], ["0"], ["1"])
    assert_says(result, 66, "outside the sample")
    first, last = map(int, re.search(r"between x\[(\d+)\] and x\[(\d+)\]", result.stdout).groups())
    assert first <= 700001 <= last
    assert_says(diff([scenes, "large"], ["0"], ["2"]), 0, "within the tolerance")


def test_reordering_by_atomics_is_told_apart(diff, scenes):
    assert_says(diff([scenes, "atomics"], ["0"], ["1"]), 0, "another order", "launch 2 of kernel 'k': not judged")
    assert_says(diff([scenes, "atomics"], ["0"], ["2"]), 66, "list[", "atomics")


def test_threads_may_interleave_differently(diff, scenes):
    assert_says(diff([scenes, "threads"], ["0"], ["1"]), 0, "in 60 launches")
    assert_says(diff([scenes, "threads"], ["0"], ["2"]), 66, "by is 2 in", "52 in")


def test_user_events_callbacks_and_mappings_are_recorded_without_deadlock(command, diff, scenes):
    result = command("diff", "--", scenes, "gated", "1")
    assert_says(result, 0, "in 10 launches")
    assert "note" not in result.stdout
    assert_says(diff([scenes, "gated"], ["1"], ["2"]), 66, "launch 5 of kernel 'k'")


def test_reports_draw_the_difference(diff, scenes, tmp_path):
    assert_says(diff([scenes, "image"], ["0"], ["2"], "-o", tmp_path / "diff.html"), 66, "picture(3, 5).s1: 0 in")
    assert '<path class="differs" d="M30 50h9v9h-9z"/>' in (tmp_path / "diff.html").read_text()
    report = json.loads(diff([scenes, "image"], ["0"], ["2"], "--format", "json").stdout)
    assert [finding["id"] for finding in report["findings"]] == ["results-differ"]


def test_a_folder_holds_one_private_run(command, scenes, tmp_path):
    for _ in range(2):
        command("run", "--results", tmp_path / "a/b", "--", scenes, "image")
    [file] = (tmp_path / "a/b").iterdir()
    assert [stat.S_IMODE(path.stat().st_mode) for path in (file, file.parent)] == [0o600, 0o700]


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda data: data[:-5], "cut short"),
        (lambda data: b"text" * 9, "not a file of recorded results"),
        (lambda data: data[:8] + b"\x02" + data[9:], "version 2"),
        (lambda data: data[:-1] + bytes([data[-1] ^ 1]), "damaged"),
        (lambda data: data + b"\x28\xb5\x2f\xfd\xe0" + (1 << 40).to_bytes(8, "little"), "too large"),
    ],
)
def test_a_bad_file_is_refused(command, recorded, scenes, tmp_path, damage, cause):
    good = recorded(scenes, "image", "0")
    [file] = shutil.copytree(good, tmp_path / "bad").iterdir()
    file.write_bytes(damage(file.read_bytes()))
    result = command("diff", good, tmp_path / "bad")
    assert (result.returncode, cause in result.stderr, file.name in result.stderr) == (2, True, True), result.stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["diff", "."], "two folders"),
        (["diff", ".", "."], "holds no results"),
        (["diff", "missing", "."], "No such file"),
        (["diff", "--tolerance", "-1", ".", "."], "--tolerance"),
        (["diff", "--", "true"], "no OpenCL call"),
        (["run", "--results", "/dev/null/x", "true"], "cannot write"),
        (["run", "--capture-launch", "blur", "true"], "blur:3"),
    ],
)
def test_misuse_names_its_cause(command, tmp_path, arguments, cause):
    result = command(*arguments, cwd=tmp_path)
    assert (result.returncode, cause in result.stderr) == (2, True), result.stderr


def test_recording_changes_no_finding_in_deep_mode(clvet, scenes, tmp_path):
    def findings(*options):
        result = clvet.run([scenes, "gather"], mode="deep", options=options)
        return [(finding.id, finding.message) for finding in result.findings]

    assert findings("--results", tmp_path, "--capture", tmp_path) == findings() != []


def test_the_layer_exports_nothing_of_zstd(build_dir):
    symbols = subprocess.check_output(["nm", "-D", "--defined-only", build_dir / "lib/libclvet.so"], text=True)
    assert "clFinish" in symbols
    assert "ZSTD" not in symbols
