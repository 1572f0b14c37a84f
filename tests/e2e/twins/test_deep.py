"""The deep checks that run on the device. Each kernel of deep.cl has a right and a wrong form."""

import pytest

MISTAKES = {
    "missing_barrier 32 16 zeros:32": "data-race",
    "wrong_fence 32 16 zeros:32 zeros:32": "data-race",
    "neighbours 32 16 zeros:8 zeros:64": "data-race",
    "first_reader_writes 32 16 zeros:32 zeros:2": "data-race",
    "plain_beside_atomics 32 16 zeros:1": "data-race",
    "uneven_trips 32 16 ramp:64 local:16": "barrier-divergence",
    "split_barriers 32 16 ramp:32": "barrier-divergence",
    "double_buffer 32 16 zeros:32 ramp:64": "async-copy-unwaited",
    "own_arguments 16 16 zeros:16 ramp:32": "async-copy-unwaited",
    "copy_too_soon 32 16 zeros:32": "data-race",
    "divides 32 16 ramp:32": "division-by-zero",
    "unfilled_tile 32 16 zeros:32": "uninitialized-read",
    "tree_in_branch 32 16 ramp:32": "barrier-divergence",
    "after_swap_loop 32 16 zeros:1 zeros:32": "data-race",
    "total_too_soon 32 16 zeros:2": "data-race",
    "listed_events 32 16 zeros:32 ramp:32": "async-copy-unwaited",
    "moved_padding 32 16 zeros:32": "uninitialized-read",
}


def lines_shown(finding):
    kernel = finding.record["kernel"]
    return {kernel["line"]} | {other["line"] for other in kernel.get("also", [])}


def test_the_right_forms_give_native_results_and_no_finding(kernels):
    launches = [f"{launch} int:0" for launch in MISTAKES]
    result = kernels.checked("deep.cl", *launches, mode="deep")
    assert result.findings == []
    assert result.stdout == kernels.native("deep.cl", *launches)
    assert result.summary.launches.unchecked == 0


@pytest.mark.parametrize(("launch", "check"), MISTAKES.items(), ids=[launch.split()[0] for launch in MISTAKES])
def test_the_wrong_form_is_reported_at_its_lines(kernels, launch, check):
    result = kernels.checked("deep.cl", f"{launch} int:1", mode="deep")
    assert set(result.ids) == {check}
    assert kernels.lines_marked("deep.cl", launch.split()[0]) in [lines_shown(each) for each in result.with_id(check)]


def test_a_race_names_both_work_items(kernels):
    (finding,) = kernels.checked("deep.cl", "neighbours 32 16 zeros:8 zeros:64 int:1", mode="deep").errors
    for fact in ["work-item 3 ", "work-item 20 ", "byte 3,", "different work-groups"]:
        assert fact in finding.text


def test_one_buffer_in_two_parameters_is_one_memory(kernels):
    assert kernels.checked("deep.cl", "aliased 32 16 ramp:32 same:0 int:0", mode="deep").findings == []
    assert set(kernels.checked("deep.cl", "aliased 32 16 ramp:32 same:0 int:1", mode="deep").ids) == {"data-race"}


@pytest.mark.parametrize("launch", ["same_value 32 16 zeros:1", "last_group 32 16 zeros:2 zeros:1 zeros:1"])
def test_races_that_work_everywhere_are_notes(kernels, launch):
    result = kernels.checked("deep.cl", launch, mode="deep")
    assert {(finding.id, finding.severity) for finding in result.findings} == {("data-race", "note")}


def test_bytes_that_a_scatter_left_out_are_unwritten(kernels):
    def scatter_then_read(count):
        scatter = f"scatter 16 16 fresh:16 ramp:16 int:{count}"
        return kernels.checked("deep.cl", scatter, "consume 16 16 zeros:16 same:0", mode="deep")

    assert scatter_then_read(16).findings == []
    (finding,) = scatter_then_read(15).findings
    assert finding.id == "uninitialized-read"
    assert "work-item 15" in finding.text
    assert "buffer #1 made" in [step.label for step in finding.related]


def test_a_copy_carries_unwritten_bytes_to_the_kernel_that_computes_with_them(kernels):
    launches = ["scatter 16 16 fresh:16 ramp:16 int:15", "copy 16 16 fresh:16 same:0", "consume 16 16 zeros:16 same:2"]
    (finding,) = kernels.checked("deep.cl", *launches, mode="deep").findings
    assert (finding.id, finding.kernel.name) == ("uninitialized-read", "consume")


def test_shadows_that_do_not_fit_are_dropped_with_a_note(kernels, tmp_path):
    source = tmp_path / "roomy.cl"
    source.write_text("__kernel void k(__global int* out, __local char* room) { room[out[0]] += 1; }")
    result = kernels.checked(source, "k 4000000 1 zeros:1 local:8000", mode="deep")
    (note,) = result.findings
    assert (note.id, "does not fit" in note.message) == ("not-checked", True)
    assert result.summary.launches.instrumented == 1


def test_only_the_origin_of_an_infinity_is_reported_and_only_on_request(kernels):
    launches = ["halve 16 16 zeros:16", "ratio 16 16 same:0 ramp:16", "halve 16 16 same:0"]
    (finding,) = kernels.checked("deep.cl", *launches, mode="deep", options=["--enable", "first-nan"]).findings
    assert (finding.id, finding.kernel.name) == ("first-nan", "ratio")
    assert "work-item 5" in finding.text
    assert kernels.checked("deep.cl", *launches, mode="deep").findings == []


def test_a_nan_is_blamed_on_the_operation_that_made_it(kernels, tmp_path):
    source = tmp_path / "root.cl"
    source.write_text(
        "__kernel void k(__global float* out) {\n"
        "  float root = sqrt(2.0f - get_global_id(0));\n"
        "  float scaled = root * 2 / 3;\n"
        "  out[get_global_id(0)] = scaled + 1;\n"
        "}"
    )
    (finding,) = kernels.checked(source, "k 4 4 zeros:4", mode="deep", options=["--enable", "first-nan"]).findings
    assert (finding.id, finding.record["kernel"]["line"], lines_shown(finding)) == ("first-nan", 2, {2, 4})
    assert "made by sqrt" in finding.text


def test_the_checks_on_values_change_no_result(kernels):
    launches = [f"{name} 8 4 ramp:8" for name in ["declarations", "updates", "floats"]]
    result = kernels.checked("values.cl", *launches, mode="deep", options=["--proofs", "off", "--enable", "first-nan"])
    assert result.findings == [], result.output
    assert result.stdout == kernels.native("values.cl", *launches)
    assert result.summary.launches.instrumented == len(launches)


PROTOCOLS = {
    "swap_lock": 1,
    "lock_with_plain_release": 1,
    "ticket_lock": 1,
    "bit_lock": 1,
    "semaphore": 1,
    "group_lock": 4,
    "published_list": 4,
    "second_sibling": 4,
    "look_back": 1,
    "last_in_group": 4,
}


def test_accesses_that_atomics_order_are_never_errors(kernels):
    launches = [f"{name} 8 {group} zeros:16 zeros:16" for name, group in PROTOCOLS.items()]
    result = kernels.checked("protocols.cl", *launches, mode="deep")
    assert result.ids == [], result.output
    assert (result.summary.launches.instrumented, result.with_id("not-checked")) == (len(launches), [])


@pytest.mark.parametrize("launch", ["cleared_by_a_counter 8 4", "slots_two_wide 8 4", "update_after_unlock 8 1"])
def test_an_atomic_that_orders_nothing_excuses_nothing(kernels, launch):
    result = kernels.checked("protocols.cl", f"{launch} zeros:16 zeros:16", mode="deep")
    assert {finding.id for finding in result.errors} == {"data-race"}, result.output
    assert kernels.lines_marked("protocols.cl", launch.split()[0]) in [lines_shown(each) for each in result.errors]
