"""Mistakes in the wiring that must not compile."""

import json
import shlex
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture(scope="module")
def compile_commands(build_dir):
    return {entry["file"]: entry for entry in json.loads((build_dir / "compile_commands.json").read_text())}


@pytest.fixture
def errors_in(compile_commands):
    def compile_text(header, text):
        entry = compile_commands[str(ROOT / "layer/entry/routes.cpp")]
        words = shlex.split(entry["command"])
        command = [*words[: words.index("-o")], "-fsyntax-only", "-w", "-x", "c++", "-"]
        source = f'#include "{header}"\nusing namespace clvet;\n{text}\n'
        done = subprocess.run(command, input=source, capture_output=True, text=True, check=False)
        return [line for line in done.stderr.splitlines() if " error: " in line]

    return compile_text


def test_every_source_has_a_compile_command(compile_commands):
    tops = ["checks", "cli", "common", "compiler", "layer", "prover", "tools", "tests/unit"]
    sources = {str(file) for top in tops for file in (ROOT / top).rglob("*.cpp")}
    assert sorted(sources - compile_commands.keys()) == []


def test_a_call_needs_a_tracker_whose_hooks_have_the_right_signature(errors_in):
    missing, wrong = errors_in(
        "layer/entry/trackers.hpp",
        """struct NewCall : call::Flush {};
        track::Declared<NewCall> missing;
        void hook(const call::Flush&, cl_int);
        track::CallTracker<call::Flush> right{.record = hook};
        track::CallTracker<call::Finish> wrong{.record = hook};""",
    )
    assert "this call has no tracker" in missing
    assert wrong.startswith("<stdin>:7:")


def test_the_lock_gives_nothing_that_can_be_written(errors_in):
    errors = errors_in(
        "layer/model/state.hpp",
        """void read(const LockedState& state) { (void)state->find<Memory>(nullptr)->storage->unwritten.empty(); }
        void a(const LockedState& state) { state->unmodelled.calls = 0; }
        void b(const LockedState& state) { state->share<Memory>(nullptr)->storage->size = 0; }
        void c(const LockedState& state, const Memory& memory) { state->edit(memory).size = 0; }""",
    )
    assert sorted({error.split(":")[1] for error in errors}) == ["4", "5", "6"]
