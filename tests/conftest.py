"""Set-up that all end-to-end tests share: the build under test, the driver, and private caches."""

import functools
import hashlib
import os
import subprocess
from pathlib import Path

import pytest
from clvet import Runner

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("CLVET_BUILD", ROOT / "build")).resolve()
SECONDS_BEFORE_A_HANG = 300
# From scripts/sanitize: the runtime that a sanitized layer needs in front of the C library.
SANITIZER = os.environ.get("TEST_SANITIZER", "").split()


@pytest.fixture(scope="session", autouse=True)
def private_environment(tmp_path_factory):
    """Keeps the user's settings out and the user's home clean. All tests share the caches, PoCL's included."""
    folder = tmp_path_factory.getbasetemp()
    if "PYTEST_XDIST_WORKER" in os.environ:
        folder = folder.parent
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("CLVET_") and name != "CLVET_BUILD"]:
            patch.delenv(name)
        patch.setenv("CLVET_PREFIX", str(BUILD))
        patch.setenv("XDG_CACHE_HOME", str(folder / "cache"))
        patch.setenv("XDG_STATE_HOME", str(folder / "state"))
        patch.setenv("OCL_ICD_VENDORS", os.environ.get("OCL_ICD_VENDORS", "pocl.icd"))
        yield


@pytest.fixture(scope="session")
def build_dir():
    return BUILD


@pytest.fixture
def clvet(clvet: Runner):
    """The plugin's fixture, with a limit that turns a hang into a failure."""
    clvet.run = functools.partial(clvet.run, timeout=SECONDS_BEFORE_A_HANG)
    return clvet


@pytest.fixture(scope="session")
def command():
    """`command("report", log)` runs the clvet command and returns the completed process."""

    def run(*arguments, env=None, **options):
        return subprocess.run(
            [BUILD / "bin/clvet", *arguments],
            env=os.environ | (env or {}),
            capture_output=True,
            text=True,
            timeout=SECONDS_BEFORE_A_HANG,
            **options,
        )

    return run


@pytest.fixture(scope="session")
def compile_c(tmp_path_factory):
    """`compile_c(path_or_text, *flags)` builds a program, once a session, that can include case.h and clvet.h."""
    folder = tmp_path_factory.mktemp("programs")

    @functools.cache
    def compile_program(source, *flags, compiler="cc"):
        own_folder = folder / hashlib.sha256(repr((source, flags, compiler)).encode()).hexdigest()[:12]
        own_folder.mkdir(exist_ok=True)
        if not isinstance(source, Path):
            text, source = source, own_folder / ("program.cpp" if "++" in compiler else "program.c")
            source.write_text(text)
        program = own_folder / source.stem
        includes = [f"-I{ROOT / 'tests/cases'}", f"-I{ROOT / 'include'}"]
        libraries = ["-Wl,--as-needed", "-lOpenCL", "-lm", "-lpthread", "-ldl"]
        if SANITIZER and "-shared" not in flags:
            libraries = ["-Wl,--no-as-needed", *SANITIZER, *libraries]
        subprocess.run([compiler, "-g", "-w", *includes, source, "-o", program, *flags, *libraries], check=True)
        return program

    return compile_program
