"""What users stored with an earlier release still opens. Never regenerate an archive: add one for each release.

Each archive holds a traced run of docs/examples/overrun.c, a run that was killed and its recorder file, and the
suppressions that were generated from the first.
"""

import json
import tarfile
from pathlib import Path

import pytest
from clvet.records import findings_in, read_records, summary_of

HERE = Path(__file__).resolve().parent
EXAMPLE = HERE.parent.parent / "docs/examples/overrun.c"
MESSAGE = "kernel 'square' writes 4 bytes past the end of 'squares'"
ENVELOPE = {"type", "run", "pid", "host", "key"}


@pytest.fixture(scope="module", params=["0.1.0", "0.2.0"])
def release(request):
    return request.param


@pytest.fixture(scope="module")
def stored(release, tmp_path_factory):
    folder = tmp_path_factory.mktemp(release)
    with tarfile.open(HERE / f"{release}.tar.xz") as archive:
        for member in archive:
            (folder / member.name).write_bytes(archive.extractfile(member).read())
    return folder


@pytest.fixture
def report(command):
    """Returns the exit status and the JSON report. Nothing in the logs may be skipped."""

    def run(*arguments):
        result = command("report", "--format", "json", *arguments)
        content = json.loads(result.stdout)
        assert (content["problems"], result.stderr) == ([], "")
        return result.returncode, content

    return run


def fields_of(log, record_type):
    (record,) = [record for record in read_records(log) if record["type"] == record_type]
    return {name: value for name, value in record.items() if name not in ENVELOPE}


@pytest.mark.parametrize(
    ("name", "fingerprint"), [("finished.jsonl", "e0183ac4bbedd7f2:1"), ("killed.jsonl", "65be5a9a462febeb:1")]
)
def test_finding_keeps_every_field_and_its_fingerprint(report, stored, name, fingerprint):
    _, content = report(stored / name)
    (finding,) = content["findings"]
    logged = fields_of(stored / name, "finding")
    assert {field: finding[field] for field in logged} == logged
    assert (finding["message"], finding["fingerprint"], finding["count"]) == (MESSAGE, fingerprint, 1)


def test_finished_log_keeps_its_process_device_and_summary(report, stored):
    _, content = report(stored / "finished.jsonl")
    (process,) = content["processes"]
    assert (process["argv"], process["via"], process["finished"]) == (["./overrun"], ["preload", "layer"], True)
    assert [device["driver"] for device in content["devices"]] == ["3.1+debian"]
    logged = fields_of(stored / "finished.jsonl", "summary")
    assert content["summary"] == logged | {"off": sorted(logged["off"], key=lambda check: check["id"])}
    assert content["unfinished"] == []


def test_traced_calls_tell_the_history_of_an_object(report, stored):
    _, content = report("--object", "buffer #1", stored / "finished.jsonl")
    (history,) = content["history"]
    calls = [row[-1].partition("(")[0] for row in history["rows"]]
    assert calls == ["clCreateBuffer", "clSetKernelArg", "clEnqueueReadBuffer", "clReleaseMemObject"]


def test_recorder_file_tells_the_last_calls_of_the_killed_process(report, stored):
    _, content = report(stored / "killed.jsonl")
    (review,) = content["unfinished"]
    assert review["ending"].startswith("was killed by SIGKILL")
    assert [finding["fingerprint"] for finding in content["findings"]] == ["65be5a9a462febeb:1"]
    assert review["suspects"] == [], "the kernel had ended long before the kill"
    assert [(call["sequence"], call["name"]) for call in review["calls"]] == [
        (10, "clSetKernelArg"),
        (11, "clEnqueueNDRangeKernel"),
        (12, "clEnqueueReadBuffer"),
        (13, "clReleaseMemObject"),
        (14, "clReleaseKernel"),
        (15, "clReleaseProgram"),
        (16, "clReleaseCommandQueue"),
        (17, "clReleaseContext"),
    ]
    launch = review["calls"][1]
    assert (launch["site"], launch["result"]) == ("killed+0x1478", "CL_SUCCESS")
    assert (launch["arguments"]["kernel"], launch["arguments"]["global_work_size"]) == ("kernel #1", "{1024}")
    assert (review["in_flight"], review["objects"], review["mappings"]) == ([], [], [])


def test_python_package_reads_the_log(release, stored):
    # The first release counted the lines of the kernel's string, and later ones those of its file.
    line = 3 if release == "0.1.0" else 13
    records = read_records(stored / "finished.jsonl")
    (finding,) = findings_in(records)
    assert (finding.message, finding.kernel.line, finding.stack[0].line) == (MESSAGE, line, 37)
    assert (summary_of(records).calls, summary_of(records).launches.instrumented) == (17, 1)


def test_old_log_is_a_baseline_for_a_new_run(clvet, compile_c, report, stored):
    run = clvet.run([compile_c(EXAMPLE)])
    assert run.ids == ["kernel-out-of-bounds"]
    status, content = report("--baseline", stored / "finished.jsonl", run.log)
    assert (status, content["findings"], content["summary"]["in_baseline"]) == (0, [], 1)
    # The killed program made the same mistake in another function, which excuses nothing here.
    status, content = report("--baseline", stored / "killed.jsonl", run.log)
    assert (status, len(content["findings"])) == (66, 1)


def test_old_suppressions_match_a_new_run_and_an_old_log(clvet, compile_c, report, stored):
    run = clvet.run([compile_c(EXAMPLE)], options=["--suppress", stored / "known.toml"])
    assert (run.status, run.ids, run.summary.suppressed) == (0, [], 1)
    _, content = report("--suppress", stored / "known.toml", stored / "finished.jsonl")
    assert (content["findings"], content["summary"]["suppressed"]) == ([], 1)


@pytest.mark.parametrize(
    ("old_severity", "new_severity", "status"), [("error", "warning", 0), ("warning", "error", 66)]
)
def test_a_baseline_excuses_a_reworded_finding_that_is_no_graver(
    report, stored, tmp_path, old_severity, new_severity, status
):
    text = (stored / "finished.jsonl").read_text()
    old, new = tmp_path / "old.jsonl", tmp_path / "new.jsonl"
    old.write_text(text.replace('"severity":"error"', f'"severity":"{old_severity}"'))
    new.write_text(text.replace('"severity":"error"', f'"severity":"{new_severity}"').replace(MESSAGE, "an overrun"))
    assert report("--baseline", old, new)[0] == status
