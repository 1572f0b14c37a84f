"""`clvet run` as a parent: arguments, environment, signals and exit status."""

import json
import os
import re
import shutil
import signal
import stat
import subprocess
from pathlib import Path

import pytest


def test_passes_on_stdin_stdout_and_status(clvet):
    result = clvet.run(["sh", "-c", "cat; exit 7"], input="text")
    assert (result.status, result.stdout) == (7, "text")


def test_says_when_no_call_was_made_and_writes_no_log(clvet):
    result = clvet.run(["true"])
    assert result.status == 0
    assert "no OpenCL call" in result.stderr
    assert not result.log.exists()


def test_flags_after_the_program_are_its_own(command):
    assert command("run", "--color", "printf", "%s,", "--mode", "--", "x").stdout == "--mode,--,x,"


def test_dies_as_the_program_did(clvet):
    assert clvet.run(["sh", "-c", "kill -USR1 $$"]).status == -signal.SIGUSR1


@pytest.mark.parametrize("sent", [signal.SIGTERM, signal.SIGINT, signal.SIGKILL])
def test_signal_reaches_the_program(build_dir, sent):
    script = "trap 'echo caught; exit 3' TERM INT; echo ready; while :; do sleep 0.05; done"
    run = [build_dir / "bin/clvet", "run", "--quiet", "--", "sh", "-c", script]
    restore = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731
    with subprocess.Popen(run, stdout=subprocess.PIPE, text=True, preexec_fn=restore) as parent:
        assert parent.stdout.readline() == "ready\n"
        parent.send_signal(sent)
        outcome = (parent.communicate(timeout=60)[0], parent.returncode)
    assert outcome == (("", -signal.SIGKILL) if sent == signal.SIGKILL else ("caught\n", 3))


def test_keeps_the_users_own_variables(clvet, build_dir):
    mine = {"LD_PRELOAD": "libm.so.6", "LD_LIBRARY_PATH": "/mine", "ASAN_OPTIONS": "detect_leaks=0"}
    seen = dict(line.split("=", 1) for line in clvet.run(["env", "-0"], env=mine).stdout.split("\0") if line)
    assert seen["LD_PRELOAD"] == f"{build_dir}/lib/libclvet.so:libm.so.6"
    assert seen["LD_LIBRARY_PATH"] == f"{build_dir}/lib/clvet/shim:/mine"
    assert seen["ASAN_OPTIONS"] == "intercept_tls_get_addr=0:detect_leaks=0:verify_asan_link_order=0"


def test_error_in_a_descendant_fails_the_run_but_not_the_descendant(clvet, overrun):
    result = clvet.run(["sh", "-c", f"cd / && {overrun} && echo went on"])
    assert (result.status, result.stdout) == (66, "went on\n")


def test_programs_own_failure_wins(clvet, overrun):
    assert clvet.run(["sh", "-c", f"{overrun}; exit 5"]).status == 5


@pytest.mark.parametrize(
    ("options", "status"), [([], 0), (["--fail-on", "warning"], 66), (["--fail-on=warning", "--error-exitcode=9"], 9)]
)
def test_warning_counts_only_when_asked(clvet, overrun, options, status):
    assert clvet.run([overrun, "fixed"], options=options, env={"LEAK": "1"}).status == status


def test_earlier_run_in_the_same_log_does_not_count(command, overrun, overrun_log, tmp_path):
    log = shutil.copy(overrun_log, tmp_path)
    assert command("run", "--log", log, "--", overrun, "fixed").returncode == 0


def test_logs_per_process_are_private_judged_and_found_again(command, overrun, tmp_path):
    state = {"XDG_STATE_HOME": str(tmp_path / "state")}
    script = f"{overrun} fixed; cd /; {overrun}"
    assert command("run", "--log", "%p.jsonl", "sh", "-c", script, cwd=tmp_path, env=state).returncode == 66
    assert [stat.S_IMODE(log.stat().st_mode) for log in tmp_path.glob("*.jsonl")] == [0o600, 0o600]
    assert len(json.loads(command("report", "--format", "json", env=state).stdout)["processes"]) == 2


@pytest.mark.parametrize("log", ["/dev/null", "/dev/full", "/proc/no/folder/log"])
def test_error_fails_the_run_even_without_a_usable_log(command, overrun, log):
    result = command("run", "--log", log, "--", overrun)
    assert result.returncode == 66
    assert "no OpenCL call" not in result.stderr


def test_program_built_with_address_sanitizer_runs(clvet, compile_c):
    program = compile_c("int main(void) { return 0; }", "-fsanitize=address")
    assert clvet.run([program]).status == 0


def test_leak_sanitizer_survives_wherever_thread_local_storage_lands(clvet, compile_c):
    """The program steers a library's block to 16 bytes into a page, as clvet's own allocations can by chance."""
    library = compile_c("__thread void* kept; void** slot(void) { return &kept; }", "-shared", "-fPIC")
    source = """#include <dlfcn.h>
        #include <stdint.h>
        #include <stdio.h>
        #include <stdlib.h>
        void* filler[4096];
        int main(int argc, char** argv) {
          void** (*slot)(void) = dlsym(dlopen(argv[1], RTLD_NOW), "slot");
          for (int i = 0; i < 4096; i++) {
            filler[i] = malloc(8);
            if ((uintptr_t)filler[i] % 4096 == 4080) break;
          }
          void** kept = slot();
          *kept = malloc(100);
          printf("%d", (int)((uintptr_t)kept % 4096));
        }"""
    run = clvet.run([compile_c(source, "-fsanitize=address"), library])
    assert (run.status, run.stdout) == (0, "16"), run.stderr


@pytest.mark.parametrize("via", ["run", "preload", "layer"])
def test_leak_sanitizer_finds_no_block_of_clvets(clvet, compile_c, via):
    """The driver may leak too, so only the code that called the allocator counts."""
    program = compile_c(Path(__file__).with_name("overrun.c"), "-fsanitize=address")
    options = "protect_shadow_gap=0:verify_asan_link_order=0:intercept_tls_get_addr=0"
    options += ":stack_trace_format='#%n %m':malloc_context_size=3"
    run = clvet.run([program], via=via, mode="deep", env={"ASAN_OPTIONS": options, "LSAN_OPTIONS": "log_threads=1"})
    assert "kernel-out-of-bounds" in run.ids
    assert "Processing thread" in run.stderr, "LeakSanitizer did not run"
    for leak in re.findall(r"^Direct leak.*?\n\n", run.stderr, re.M | re.S):
        assert not re.search(r"#[12] .*(libclvet|clvet/shim)", leak), leak


@pytest.mark.parametrize(
    "allocation",
    [
        "p = malloc(8)",
        "p = calloc(1, 8)",
        "p = realloc(p, 8)",
        "p = aligned_alloc(64, 64)",
        "posix_memalign(&p, 64, 8)",
    ],
)
def test_suppressions_of_leak_sanitizer_still_match(clvet, compile_c, allocation):
    source = f"""#include <stdlib.h>
        void* p;
        const char* __lsan_default_suppressions(void) {{ return "leak:known_leak"; }}
        void known_leak(void) {{ for (int i = 0; i < 9; i++, p = 0) {allocation}; }}
        int main(void) {{ known_leak(); }}"""
    run = clvet.run([compile_c(source, "-fsanitize=address", "-rdynamic")])
    assert (run.status, "Suppressions used" in run.stderr) == (0, True), run.stderr


def test_report_is_written_after_the_run(clvet, overrun, tmp_path):
    assert clvet.run([overrun], options=["--report", tmp_path / "r.sarif"]).status == 66
    assert json.loads((tmp_path / "r.sarif").read_text())["runs"][0]["results"][0]["ruleId"] == "kernel-out-of-bounds"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "no command"),
        (["rnu"], "did you mean 'run'"),
        (["run"], "no program"),
        (["run", "--mdoe", "api", "true"], "did you mean '--mode'"),
        (["run", "--mode", "fast", "true"], "'fast' is not one of api, default, deep"),
        (["run", "--disable", "map-laek", "true"], "did you mean 'map-leak'"),
        (["run", "--error-exitcode", "300", "true"], "0 to 255"),
        (["run", "--suppress", "missing.toml", "true"], "missing.toml: cannot read"),
        (["report", "missing.jsonl"], "missing.jsonl: No such file"),
        (["report", "--format", "pdf"], "'pdf' is not one of"),
        (["explain", "-20"], "not an OpenCL error code"),
        (["explain", "CL_INVALID_KERNAL"], "did you mean 'CL_INVALID_KERNEL'"),
    ],
)
def test_misuse_exits_2_and_names_the_cause(command, arguments, cause):
    result = command(*arguments)
    assert (result.returncode, result.stdout) == (2, "")
    assert cause in result.stderr


def test_missing_program_gives_the_shells_status(command):
    result = command("run", "--", "./no-such-program")
    assert result.returncode == 127
    assert result.stderr == "clvet: cannot run './no-such-program': No such file or directory\n"


@pytest.mark.skipif(not shutil.which("mpirun"), reason="needs Open MPI")
@pytest.mark.parametrize("clvet_is_outside", [True, False])
def test_mpi_ranks_are_named_and_merged(build_dir, command, overrun, tmp_path, clvet_is_outside):
    mpirun = ["mpirun", "--allow-run-as-root", "--oversubscribe", "-np", "4"]
    run = [build_dir / "bin/clvet", "run", "--error-exitcode", "0", "--log", tmp_path / "log.jsonl", "--"]
    cold_cache = {"XDG_CACHE_HOME": str(tmp_path), "POCL_CACHE_DIR": os.environ["XDG_CACHE_HOME"] + "/pocl/kcache"}
    launcher = run + mpirun if clvet_is_outside else mpirun + run
    # mpirun itself looks for OpenCL devices, through hwloc.
    environment = os.environ | cold_cache | {"HWLOC_COMPONENTS": "-opencl"}
    subprocess.run([*launcher, overrun], env=environment, check=True, timeout=300)

    report = json.loads(command("report", "--format", "json", tmp_path / "log.jsonl").stdout)
    [finding] = report["findings"]
    assert sorted(process["rank"] for process in finding["processes"]) == [0, 1, 2, 3]
    assert finding["count"] == 12
    assert "seen 12 times, in ranks 0, 1, 2, 3" in command("report", tmp_path).stdout
