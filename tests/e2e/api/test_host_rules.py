"""What the cases cannot show: notes, the moment of a report, extensions, and drivers other than the one at hand."""

import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent
SKIP = 77


@pytest.fixture
def scene(clvet, compile_c):
    def run(name, mode="api", disguise=None, disable=""):
        environment = {"CLVET_DISABLE": disable} if disable else {}
        if disguise is not None:
            layer = compile_c(HERE / "disguise_layer.cpp", "-shared", "-fPIC", compiler="c++")
            environment |= {"OPENCL_LAYERS": str(layer)} | {f"DISGUISE_{key}": text for key, text in disguise.items()}
        result = clvet.run([compile_c(HERE / "scenes.c"), name], mode=mode, via="preload", env=environment)
        if result.status == SKIP:
            pytest.skip("the driver lacks the extension")
        assert result.status == 0, result.output
        return result

    return run


def test_rules_follow_the_version_of_the_device(scene):
    assert scene("empty-work-and-newer-call").ids == []
    old = scene("empty-work-and-newer-call", disguise={"VERSION": "OpenCL 1.2 old"})
    assert [(finding.id, finding.call) for finding in old.errors] == [
        ("invalid-work-size", "clEnqueueNDRangeKernel"),
        ("invalid-argument", "clEnqueueReadBuffer"),
        ("unsupported-feature", "clCreateCommandQueueWithProperties"),
    ]


def test_group_above_the_kernels_own_limit_is_wrong_only_where_the_driver_refuses_it(scene):
    assert scene("group-of-eight", disguise={}).ids == []
    (error,) = scene("group-of-eight", disguise={"STRICT": "1"}).errors
    assert error.message == "kernel 'idle' is launched with work-groups of 8 work-items, above its own limit of 4"


def test_objects_from_a_vendors_create_call_are_followed_like_others(scene):
    result = scene("vendor-buffers", disguise={})
    assert result.ids == ["object-leak", "transfer-out-of-bounds", "use-after-release"]
    (leak,) = result.with_id("object-leak")
    assert "128 bytes" in leak.text
    assert leak.stack[0].function == "vendor_buffers"


def test_a_described_extension_function_is_checked_in_the_versions_that_have_its_signature(scene):
    (error,) = scene("vendor-buffer-of-no-context", disguise={"EXTENSION_MAJOR": "1"}).errors
    assert (error.id, error.call) == ("invalid-handle", "clCreateBufferNV")
    later = scene("vendor-buffer-of-no-context", disguise={"EXTENSION_MAJOR": "2"})
    assert later.errors == []
    assert [note.message.split()[0] for note in later.with_id("not-checked")] == ["clCreateBufferNV"]


@pytest.mark.parametrize("mode", ["api", "default"])
def test_dead_and_garbage_handles_are_refused_whichever_checks_are_on(scene, mode):
    assert {"invalid-handle", "use-after-release"} <= set(scene("bad-handles", mode=mode).ids)
    checks = "invalid-handle,use-after-release,invalid-argument,kernel-arg-mismatch"
    assert scene("bad-handles", mode=mode, disable=checks).ids == []


@pytest.mark.parametrize("mode", ["api", "default", "deep"])
def test_a_command_buffer_orders_and_writes_like_its_commands(scene, mode):
    result = scene("command-buffer", mode=mode)
    assert result.ids == [], result.output
    assert result.with_id("not-checked") == []
    assert result.summary.launches.unchecked == (20 if mode == "api" else 0)
    (summary,) = [record for record in result.records if record["type"] == "summary"]
    assert [check for check in summary["off"] if "clEnqueueCommandBufferKHR" in check["reason"]] == []


def test_builds_that_end_on_a_thread_of_the_driver_are_followed(scene):
    result = scene("background-builds", mode="default", disguise={})
    (failed,) = result.findings
    assert (failed.id, failed.stack[0].function) == ("build-failed", "build_with_callback")
    assert "missing" in failed.message
    assert result.summary.launches.proven == 1


def test_unwaited_read_is_reported_at_its_queues_release(scene):
    (warning,) = scene("abandoned-read").warnings
    assert warning.id == "unwaited-transfer"
    assert [step.call for step in warning.related] == ["clReleaseCommandQueue"]


def test_errors_that_break_no_rule_are_notes_that_name_the_code(scene, driver):
    driver.skip_on("Intel", "does not report the failure of a marker")
    result = scene("failed-command")
    assert result.ids == []
    ended, probed = result.with_id("api-error")
    assert "(clEnqueueMarkerWithWaitList) ended with" in ended.message
    assert "CL_DEVICE_NOT_FOUND" in probed.message


def test_coverage_page_is_current():
    script = HERE.parents[2] / "scripts/generate_coverage.py"
    done = subprocess.run([sys.executable, script, "--check"], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
