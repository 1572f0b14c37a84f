"""The applications that scripts/check-applications knows, and what counts as the result of each."""

import hashlib
import os
import random
import re
import shutil
import struct
import subprocess
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

HERE = Path(__file__).resolve().parent
SYSTEM_PYTHON = "/usr/bin/python3"  # the one that sees Debian's modules
SILX_PYTHON = os.environ.get("SILX_PYTHON", SYSTEM_PYTHON)  # one that has silx, pyopencl, mako and scipy from PyPI


def whole_output(stdout: bytes, _folder: Path) -> bytes:
    return stdout


def without_figures(stdout: bytes, _folder: Path) -> bytes:
    return re.sub(rb"\d+\.\d+", b"#", stdout)


def nothing_to_prepare(_folder: Path, _environment: dict[str, str]) -> None:
    pass


@dataclass(frozen=True)
class Application:
    packages: str
    commands: list[list[str]]
    module: str | None = None  # that the first command's Python must have
    launches_kernels: bool = True
    errors: frozenset[str] | None = None  # the ids of the errors that clvet must report; None takes any
    deep_errors: frozenset[str] = frozenset()  # these are true too, but only deep mode finds them
    slowest_warm_ratio: float | None = None  # of CPU time, in default mode
    runs_natively: bool = True  # false when its overrun may kill it without clvet
    environment: dict[str, str] = field(default_factory=dict)
    prepare: Callable[[Path, dict[str, str]], None] = nothing_to_prepare
    result: Callable[[bytes, Path], bytes] = whole_output

    def is_installed(self) -> bool:
        if not all(shutil.which(command[0]) for command in self.commands):
            return False
        if self.module is None:
            return True
        probe = f"import importlib.util; exit(importlib.util.find_spec('{self.module}') is None)"
        return subprocess.run([self.commands[0][0], "-c", probe]).returncode == 0


def clblast(*routines: str) -> Application:
    return Application("clblast-tests", [[f"clblast_test_{routine}", "-q"] for routine in routines])


def opencv(script: str) -> Application:
    command = [SYSTEM_PYTHON, str(HERE / script)]
    return Application("python3-opencv", [command], module="cv2", environment={"OPENCV_OPENCL_DEVICE": ":CPU:0"})


def ffmpeg_command(filters: list[str], size: str) -> list[str]:
    chain = ",".join(["format=yuv420p", "hwupload", *filters, "hwdownload", "format=yuv420p"])
    device = ["-init_hw_device", "opencl=o:0.0", "-filter_hw_device", "o"]
    source = ["-f", "lavfi", "-i", f"testsrc2=size={size}:rate=10:duration=1"]
    return ["ffmpeg", "-v", "error", *device, *source, "-vf", chain, "-f", "framemd5", "-"]


HASHCAT_WORDS = ["first", "made-up", "third"]
HASHCAT = [
    *("hashcat", "--force", "-D", "1", "-m", "0", "-a", "0", "-O"),
    # Fixed sizes turn off the tuning, whose launches depend on the clock.
    *("-n", "1", "-u", "1", "-T", "1"),
    *("--quiet", "--potfile-disable", "--restore-disable", "--logfile-disable", "hash.txt", "words.txt"),
]


def prepare_hashcat(folder: Path, _environment: dict[str, str]) -> None:
    (folder / "hash.txt").write_text(hashlib.md5(HASHCAT_WORDS[1].encode()).hexdigest() + "\n")
    (folder / "words.txt").write_text("".join(word + "\n" for word in HASHCAT_WORDS))


DARKTABLE = ["darktable-cli", "in.ppm", "edits.xmp", "out.ppm", "--core", "--configdir", "settings"]
# The name, version and packed parameters of each module to apply.
DARKTABLE_MODULES = [
    ("exposure", 6, struct.pack("<i4fi", 0, 0, 0.5, 50, -4, 0)),
    ("sharpen", 1, struct.pack("<3f", 2, 0.5, 0.5)),
    ("bilat", 3, struct.pack("<i4f", 1, 0.5, 0.5, 0.25, 0.5)),
    ("lowpass", 4, struct.pack("<i4f2i", 0, 2, 1, 0, 1, 0, 1)),
    ("velvia", 2, struct.pack("<2f", 25, 1)),
    ("bloom", 1, struct.pack("<3f", 20, 90, 25)),
]


def darktable_edits() -> str:
    steps = "".join(
        f'<rdf:li darktable:num="{number}" darktable:operation="{name}" darktable:modversion="{version}"'
        f' darktable:params="{parameters.hex()}" darktable:enabled="1" darktable:multi_priority="0"/>'
        for number, (name, version, parameters) in enumerate(DARKTABLE_MODULES)
    )
    return (
        '<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
        '<rdf:Description rdf:about="" xmlns:darktable="http://darktable.sf.net/" darktable:xmp_version="4"'
        f' darktable:auto_presets_applied="1" darktable:history_end="{len(DARKTABLE_MODULES)}"'
        f' darktable:iop_order_version="2"><darktable:history><rdf:Seq>{steps}</rdf:Seq></darktable:history>'
        "</rdf:Description></rdf:RDF></x:xmpmeta>"
    )


def prepare_darktable(folder: Path, environment: dict[str, str]) -> None:
    """A first run lists the CPU device as disabled in the settings, where it can then be enabled."""
    settings = folder / "settings" / "darktablerc"
    (folder / "edits.xmp").write_text(darktable_edits())
    if not settings.exists():
        (folder / "in.ppm").write_bytes(b"P6\n645 483\n255\n" + random.Random(1).randbytes(645 * 483 * 3))
        subprocess.run(DARKTABLE, cwd=folder, env=environment, capture_output=True, check=True)
        # The eighth field disables the device, and a ninth of 0 asks for a benchmark.
        device = re.compile(r"^(cldevice_v\d+_\w+=(?:\S+ ){7})1 \S+", re.MULTILINE)
        settings.write_text(device.sub(r"\g<1>0 0.001", settings.read_text()))
    (folder / "out.ppm").unlink(missing_ok=True)


def exported_image(_stdout: bytes, folder: Path) -> bytes:
    return (folder / "out.ppm").read_bytes()


APPLICATIONS = {
    "clinfo": Application("clinfo", [["clinfo"]], launches_kernels=False),
    "clblast": clblast("xaxpy", "xdot", "xgemv"),
    "clblast-gemm": clblast("xgemm"),
    "pyopencl": Application("python3-pyopencl", [[SYSTEM_PYTHON, str(HERE / "use_pyopencl.py")]], module="pyopencl"),
    "opencv": opencv("use_opencv.py"),
    "opencv-thumbnails": opencv("use_opencv_on_thumbnails.py"),
    "ffmpeg": Application(
        "ffmpeg",
        [ffmpeg_command(["avgblur_opencl=2", "unsharp_opencl", "sobel_opencl", "transpose_opencl"], "322x242")],
    ),
    "ffmpeg-deshake": Application(
        "ffmpeg",
        [ffmpeg_command(["deshake_opencl"], "202x118")],
        errors=frozenset({"kernel-out-of-bounds", "barrier-divergence"}),
        deep_errors=frozenset({"data-race"}),
        runs_natively=False,
    ),
    "hashcat": Application("hashcat", [HASHCAT], prepare=prepare_hashcat, slowest_warm_ratio=2),
    "silx": Application(
        "silx, pyopencl, mako and scipy from PyPI, in the Python that SILX_PYTHON names",
        [[SILX_PYTHON, str(HERE / "use_silx.py")]],
        module="silx",
        errors=frozenset(),
        deep_errors=frozenset({"data-race"}),
    ),
    "darktable": Application(
        "darktable",
        [DARKTABLE],
        # PoCL 3.1 takes the quotes in darktable's own -I option for part of the path.
        environment={"POCL_EXTRA_BUILD_FLAGS": "-I/usr/share/darktable/kernels"},
        prepare=prepare_darktable,
        result=exported_image,
    ),
    "clpeak": Application("clpeak", [["clpeak", "--kernel-latency"]], result=without_figures),
}
