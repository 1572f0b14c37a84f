"""What a proof settles about shared memory is not checked again on the device."""

import pytest


def test_tiled_kernels_run_untouched_in_deep_mode(kernels):
    launches = ["product 144 16 zeros:100 ramp:100 ramp:100 int:10", "reduce 32 16 fresh:2 ramp:100 int:100 local:16"]
    result = kernels.checked("sharing.cl", *launches, mode="deep")
    assert (result.findings, result.summary.launches.proven) == ([], len(launches))


def test_a_histogram_gets_a_twin_without_shadows(kernels):
    """Shadows for this many groups would not fit on the device, and would get a note."""
    result = kernels.checked("sharing.cl", "histogram 4000000 2 zeros:1 ramp:2 local:8000", mode="deep")
    assert (result.findings, result.summary.launches.instrumented) == ([], 1)


@pytest.mark.parametrize(("mode", "twins"), [("default", 0), ("deep", 1)])
def test_a_race_with_a_witness_is_reported_once(kernels, mode, twins):
    result = kernels.checked("sharing.cl", "reverse 32 16 zeros:32", mode=mode)
    (finding,) = result.with_id("data-race")
    kernel = finding.record["kernel"]
    assert (finding.severity, kernel["evidence"], result.summary.launches.instrumented) == ("error", "proof", twins)
    assert {kernel["line"], kernel["also"][0]["line"]} == kernels.lines_marked("sharing.cl", "reverse")
    for fact in ["work-item 0 ", "work-item 15 ", "element 0 ", "one work-group"]:
        assert fact in finding.text


def test_a_proven_tile_still_carries_the_unwritten_bytes_of_a_buffer(kernels):
    result = kernels.checked(
        "sharing.cl", "scatter 16 16 fresh:16 ramp:16", "staged 16 16 zeros:16 same:0", mode="deep"
    )
    (finding,) = result.findings
    assert (finding.id, {finding.kernel.line}) == ("uninitialized-read", kernels.lines_marked("sharing.cl", "staged"))
