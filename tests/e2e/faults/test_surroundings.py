"""Damaged caches, missing folders, full disks, and applications that rearrange their process."""

import os
import random
import shutil
import subprocess
from pathlib import Path

import pytest
from clvet.records import findings_in, read_records


@pytest.mark.parametrize("disturbance", ["close-descriptors", "close-stdin-and-stderr", "fork", "fork-and-exec"])
def test_application_rearranges_its_process(clvet, workload, own_cache, assert_undisturbed, driver, disturbance):
    if disturbance == "close-descriptors":
        driver.need_cpu("a GPU's driver needs its descriptors")
    result = clvet.run([workload, disturbance], env=own_cache)
    assert_undisturbed(result)
    assert (result.status, result.summary.processes) == (66, 1)


def test_relative_paths_survive_a_change_of_directory(clvet, workload, native_output, tmp_path):
    shutil.copy(workload, tmp_path / "app")
    (tmp_path / "known.toml").write_text('[[suppress]]\nid = "map-leak"\nreason = "unused"\n')
    variables = {"CLVET_LOG": "log.jsonl", "CLVET_SUPPRESS": "known.toml"}
    result = clvet.run(["./app", "chdir"], via="preload", env=variables, cwd=tmp_path)
    assert (result.status, result.stdout) == (0, native_output)
    assert "unused suppression at" in result.stderr
    [finding] = findings_in(read_records(tmp_path / "log.jsonl"))
    assert finding.stack[0].function == "launch"


def flip_a_bit(entry):
    data = bytearray(entry.read_bytes())
    data[random.Random(1).randrange(len(data))] ^= 1
    entry.write_bytes(data)


DAMAGE = [
    flip_a_bit,
    lambda entry: os.truncate(entry, entry.stat().st_size // 2),
    lambda entry: (entry.unlink(), os.mkfifo(entry)),
    lambda entry: (entry.unlink(), entry.mkdir()),
]


def test_damaged_cache_entries_are_worked_out_again(clvet, workload, own_cache, assert_undisturbed):
    assert_undisturbed(clvet.run([workload], env=own_cache))
    for damage in DAMAGE:
        entries = [
            entry for entry in Path(own_cache["XDG_CACHE_HOME"], "clvet").iterdir() if entry.name != "frameworks"
        ]
        assert entries
        for entry in entries:
            damage(entry)
        assert_undisturbed(clvet.run([workload], env=own_cache))


@pytest.fixture
def bound_by_permissions():
    """A prefix for commands, without which root could write anywhere."""
    prefix = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    if prefix and not (shutil.which("setpriv") and subprocess.run([*prefix, "true"]).returncode == 0):
        pytest.skip("root needs setpriv for this")
    return prefix


def test_read_only_cache_and_home(clvet, workload, own_cache, assert_undisturbed, bound_by_permissions, tmp_path):
    cache = Path(own_cache["XDG_CACHE_HOME"], "clvet")
    cache.mkdir(parents=True, mode=0o500)
    variables = own_cache | {"HOME": str(cache), "TMPDIR": str(tmp_path)}
    assert_undisturbed(clvet.run([*bound_by_permissions, workload], env=variables))
    # Only the program is bound by the permissions, and the command that starts it makes the frameworks' folders.
    assert [entry for entry in cache.iterdir() if not entry.name.startswith("frameworks")] == []


def test_no_home(build_dir, workload, native_output, own_cache, tmp_path):
    variables = {name: value for name, value in os.environ.items() if name != "HOME" and not name.startswith("XDG_")}
    variables |= {"TMPDIR": str(tmp_path), "POCL_CACHE_DIR": own_cache["POCL_CACHE_DIR"]}

    def command(*arguments):
        return subprocess.run([build_dir / "bin/clvet", *arguments], env=variables, capture_output=True, text=True)

    run = command("run", workload)
    assert (run.returncode, run.stdout) == (66, native_output)
    assert "error[kernel-out-of-bounds]" in command("report").stdout
    assert (tmp_path / f"clvet-{os.geteuid()}").stat().st_mode & 0o777 == 0o700


def assert_warned_once_and_went_on(result, native_output):
    assert (result.status, result.stdout) == (0, native_output), result.stderr
    assert result.stderr.count("clvet: warning:") == 1, result.stderr
    assert "cannot write the log" in result.stderr
    assert "error[kernel-out-of-bounds]" in result.stderr


@pytest.mark.parametrize("log", ["/dev/full", "{tmp}", "{tmp}/a-file/log.jsonl"])
def test_unwritable_log(clvet, workload, native_output, tmp_path, log):
    (tmp_path / "a-file").touch()
    result = clvet.run([workload], via="preload", env={"CLVET_LOG": log.format(tmp=tmp_path)})
    assert_warned_once_and_went_on(result, native_output)


def test_log_at_the_limit_of_file_size(clvet, workload, native_output, tmp_path):
    log = tmp_path / "log.jsonl"
    with log.open("wb") as file:
        file.truncate(1 << 30)
    result = clvet.run(["prlimit", f"--fsize={1 << 30}", workload], via="preload", env={"CLVET_LOG": str(log)})
    assert_warned_once_and_went_on(result, native_output)


def test_full_disk(clvet, workload, native_output, own_cache, tmp_path):
    """The log, the flight recorder and the cache lie on a small file system that only this run sees."""
    fill = f"mount -t tmpfs -o size=16k none '{tmp_path}' && head -c 16k /dev/zero >'{tmp_path}/filler' && exec \"$@\""
    prefix = ["unshare", "--map-root-user", "--mount", "sh", "-c", fill, "sh"]
    if not shutil.which("unshare") or subprocess.run([*prefix, "true"], capture_output=True).returncode != 0:
        pytest.skip("needs a mount namespace")
    result = clvet.run([*prefix, workload], via="layer", env=own_cache | {"CLVET_LOG": f"{tmp_path}/log.jsonl"})
    assert_warned_once_and_went_on(result, native_output)
