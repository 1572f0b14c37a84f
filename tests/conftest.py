"""Set-up that all end-to-end tests share: the build under test, the driver, and private caches."""

import functools
import hashlib
import json
import os
import shutil
import subprocess
from dataclasses import dataclass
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
        # NVIDIA's driver cannot start while AddressSanitizer protects the gap in its shadow.
        patch.setenv("ASAN_OPTIONS", os.environ.get("ASAN_OPTIONS", "protect_shadow_gap=0"))
        yield


@pytest.fixture(scope="session")
def build_dir():
    return BUILD


@dataclass
class Driver:
    """The driver and the loader under test. A test that they cannot run skips with the reason."""

    platform: str
    is_cpu: bool
    has_native_kernels: bool
    has_system_svm: bool
    has_layers: bool

    def need_cpu(self, because):
        if not self.is_cpu:
            pytest.skip(f"needs a CPU device, because {because}")

    def need_native_kernels(self):
        if not self.has_native_kernels:
            pytest.skip("the device has no native kernels")

    def skip_on(self, platform, because):
        if self.platform.startswith(platform):
            pytest.skip(f"{platform}'s driver {because}")


@pytest.fixture(scope="session")
def driver(private_environment, compile_c, tmp_path_factory):
    log = tmp_path_factory.mktemp("driver") / "log.jsonl"
    as_layer = {"OPENCL_LAYERS": str(BUILD / "lib/libclvet.so"), "CLVET_LOG": str(log), "CLVET_QUIET": "1"}
    facts = subprocess.check_output([compile_c(ROOT / "tests/describe_driver.c")], env=os.environ | as_layer)
    # Debian's loader has layers, so there a layer that did not load is a failure of clvet and no reason to skip.
    return Driver(**json.loads(facts), has_layers=log.exists() or os.environ["OCL_ICD_VENDORS"] == "pocl.icd")


HAS_SPIRV_AND_USM = """
#include "case.h"
int main(int argc, char** argv) {
  Case c = case_open(argc, argv);
  static char languages[4096], extensions[65536];
  clGetDeviceInfo(c.device, CL_DEVICE_IL_VERSION, sizeof languages, languages, NULL);
  clGetDeviceInfo(c.device, CL_DEVICE_EXTENSIONS, sizeof extensions, extensions, NULL);
  return !(strstr(languages, "SPIR-V") && strstr(extensions, "cl_intel_unified_shared_memory"));
}
"""


@pytest.fixture(scope="session")
def modern_driver(private_environment, compile_c):
    """The `env` that selects a driver with SPIR-V and USM: the one under test, or else the one from scripts/test."""
    vendors = BUILD / "pocl7/etc/OpenCL/vendors"
    for env in [{}, {"OCL_ICD_VENDORS": str(vendors)}]:
        probe = subprocess.run([compile_c(HAS_SPIRV_AND_USM)], env=os.environ | env, capture_output=True)
        if probe.returncode == 0:
            return env
    pytest.skip("needs a driver with SPIR-V and USM; scripts/test installs PoCL 7 where it finds micromamba")


@pytest.fixture
def on_modern_driver(modern_driver, monkeypatch):
    for name, value in modern_driver.items():
        monkeypatch.setenv(name, value)


@pytest.fixture
def compile_spirv(tmp_path):
    """`compile_spirv(path, *flags)` gives the path of a module."""
    translator = next(iter(sorted(Path("/usr/bin").glob("llvm-spirv-*"))), None)
    clang = translator and shutil.which(translator.name.replace("llvm-spirv", "clang"))
    if not clang:
        pytest.skip("needs Clang's command and llvm-spirv")

    def compile_module(source, *flags, passes=None):
        code, module = tmp_path / "module.bc", tmp_path / "module.spv"
        command = [clang, "--target=spir64", "-cl-std=CL2.0", "-w", "-c", "-emit-llvm", *flags, source, "-o", code]
        subprocess.run(command, check=True)
        if passes:
            optimizer = translator.name.replace("llvm-spirv", "opt")
            subprocess.run([optimizer, f"-passes={passes}", code, "-o", code], check=True)
        subprocess.run([translator, "--spirv-max-version=1.2", code, "-o", module], check=True)
        return module

    return compile_module


@pytest.fixture
def clvet(clvet: Runner, driver):
    """The plugin's fixture, with a limit that turns a hang into a failure."""
    run = clvet.run

    def run_if_possible(command, *, timeout=SECONDS_BEFORE_A_HANG, **settings):
        if not driver.has_layers and (settings.get("via") == "layer" or "OPENCL_LAYERS" in (settings.get("env") or {})):
            pytest.skip("the loader has no layers")
        return run(command, timeout=timeout, **settings)

    clvet.run = run_if_possible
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
