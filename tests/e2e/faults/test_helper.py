"""Whatever happens to the helper programs, the application runs as it would, and clvet says what it skipped."""

import shutil
import sys

import pytest

CRASH = f"exec '{sys.executable}' -S -c 'import ctypes; ctypes.string_at(0)'"
# The pages are never touched, so only a limit on the address space makes this fail.
ALLOCATE = f"'{sys.executable}' -S -c 'import mmap; mmap.mmap(-1, {{gib}} << 30, mmap.MAP_PRIVATE, mmap.PROT_READ)'"


@pytest.fixture
def run_with_helper(clvet, build_dir, workload, own_cache, tmp_path):
    """Runs the workload under a copy of the layer, one of whose helpers is a shell script or is missing."""

    def run(script, *arguments, name="clvet-compiler"):
        layer = shutil.copy(build_dir / "lib/libclvet.so", tmp_path)
        (tmp_path / "clvet").mkdir(exist_ok=True)
        for part in (build_dir / "lib/clvet").iterdir():
            (tmp_path / "clvet" / part.name).unlink(missing_ok=True)
            if part.name != name:
                (tmp_path / "clvet" / part.name).symlink_to(part)
        if script:
            helper = tmp_path / "clvet" / name
            helper.write_text(f"#!/bin/sh\nreal='{build_dir}/lib/clvet/{name}'\ncd '{tmp_path}'\n{script}\n")
            helper.chmod(0o700)
        variables = [f"OPENCL_LAYERS={layer}", *(f"{name}={value}" for name, value in own_cache.items())]
        return clvet.run(["env", *variables, workload, *arguments], via="layer")

    return run


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        pytest.param(None, "could not be started", id="missing"),
        pytest.param(CRASH, "crashed", id="crashes"),
        pytest.param("head -c 10 >/dev/null; kill -KILL $$", "crashed", id="killed-while-reading"),
        pytest.param('"$real" | head -c 100; kill -KILL $$', "crashed", id="killed-while-answering"),
        pytest.param('"$real" | head -c 100', "could not be read", id="answers-half"),
        pytest.param("yes | head -c 4096", "could not be read", id="answers-nonsense"),
        pytest.param(f'{ALLOCATE.format(gib=4)} || exit 1; exec "$real"', "more than 4 GiB", id="out-of-memory"),
        pytest.param("exec sleep 600", "more than 20 s", id="hangs"),
    ],
)
def test_launches_run_unchecked_without_an_analysis(run_with_helper, native_output, script, reason):
    result = run_with_helper(script)
    assert (result.status, result.stdout, result.ids) == (0, native_output, [])
    assert result.summary.launches.unchecked == 17
    assert {note.kernel.name for note in result.with_id("not-checked") if reason in note.text} == {"advance", "gather"}


def test_helper_may_use_memory_below_its_limit(run_with_helper, assert_undisturbed):
    assert_undisturbed(run_with_helper(f'{ALLOCATE.format(gib=3)} || exit 1; exec "$real"'))


def test_proofs_stand_when_the_helper_is_killed_over_a_twin(run_with_helper, native_output):
    result = run_with_helper('cat >request; [ -e answered ] && kill -KILL $$; "$real" <request && touch answered')
    assert (result.status, result.stdout, result.ids) == (0, native_output, [])
    assert (result.summary.launches.proven, result.summary.launches.unchecked) == (8, 9)
    assert {note.kernel.name for note in result.with_id("not-checked")} == {"gather"}


def test_application_closes_all_descriptors_while_the_helper_works(run_with_helper, assert_undisturbed, driver):
    driver.need_cpu("a GPU's driver needs its descriptors")
    assert_undisturbed(run_with_helper('sleep 1; exec "$real"', "close-descriptors"))


def test_failure_is_not_cached(run_with_helper, assert_undisturbed):
    script = '[ -e failed ] && exec "$real"; touch failed; kill -KILL $$'
    assert run_with_helper(script).summary.launches.unchecked == 17
    assert_undisturbed(run_with_helper(script))


@pytest.mark.parametrize("script", [None, CRASH], ids=["missing", "crashes"])
def test_stacks_keep_their_modules_without_the_symbolizer(run_with_helper, native_output, workload, script):
    result = run_with_helper(script, name="clvet-symbolize")
    assert (result.status, result.stdout, result.ids) == (0, native_output, ["kernel-out-of-bounds"])
    assert result.errors[0].stack[0].module == str(workload)
