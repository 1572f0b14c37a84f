"""Files that are written by hand from docs/stored-formats.md, and files that version 1 of the formats wrote.

Never regenerate version-1.tar.xz. It holds the results of three scenes of scenes.c, and the capture of a fourth.
"""

import subprocess
import tarfile
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent
LAUNCH, UNIT, OBJECT, BLOCK, PIECE, END = range(1, 7)


def encode(value):
    if isinstance(value, tuple):
        return b"".join(map(encode, value))
    if isinstance(value, list):
        return encode(len(value)) + encode(tuple(value))
    if isinstance(value, str | bytes):
        data = value.encode() if isinstance(value, str) else value
        return encode(len(data)) + data
    return bytes([value]) if value < 0x80 else bytes([value & 0x7F | 0x80]) + encode(value >> 7)


def write_capture(path, *records):
    """The one frame has one block, which is not compressed."""
    data = b"".join(encode((kind, encode(fields))) for kind, fields in [*records, (END, (len(records),))])
    frame = b"\x28\xb5\x2f\xfd\xe0" + len(data).to_bytes(8, "little") + (len(data) << 3 | 1).to_bytes(3, "little")
    path.write_bytes(b"CLVETCAP\1\0\0\0" + frame + data)
    return path


def launch(kernel="k", arguments=()):
    return LAUNCH, (kernel, 1, "a device", "default", "", [1], [], [], list(arguments), False)


def unit(source="kernel void k() {}", il=b"", constants=(), options="", headers=(), files=()):
    return UNIT, (source, il, list(constants), options, "/..", list(headers), list(files))


def buffer(size):
    return OBJECT, (0, 0, size, 0, 0, 0, 0, 0, 0, 0, [], 0)


def test_later_versions_may_add_records_and_fields(command, tmp_path):
    longer_unit = (UNIT, (*unit()[1], "a new field"))
    result = command("replay", write_capture(tmp_path / "file", launch(), (99, ("a new record",)), longer_unit))
    assert (result.returncode, "replayed launch 1" in result.stderr) == (0, True), result.stderr


def test_names_stay_in_the_folder_and_text_stays_text(command, tmp_path):
    text = '");\n#error "*/ ??/\x1b\\'
    names = [("../../../up.h", ""), (str(tmp_path / "absolute.h"), "")]
    units = unit(options="-I ../../.. " + text, headers=names, files=names), unit(il=b"\3\2#\7", constants=[(7, text)])
    file = write_capture(tmp_path / "file", launch(kernel=text), *units)
    folder = tmp_path / "a/b/c/out"
    assert command("replay", file, "--export", folder).returncode == 0
    written = [path for path in tmp_path.rglob("*") if path.is_file() and path != file]
    assert len(written) == 7
    assert all(path.is_relative_to(folder) for path in written)
    assert "clCreateProgramWithIL" in (folder / "main.c").read_text()
    subprocess.run(["cc", "-std=c11", "-Wall", "-Werror", "-fsyntax-only", folder / "main.c"], check=True)


@pytest.mark.parametrize(
    ("records", "cause"),
    [
        ([launch()], "no program"),
        ([launch(arguments=[("x", 1, "", 2, 0, 0, 0, 0, 0)]), unit(), buffer(4)], "names no object"),
        ([launch(), unit(), buffer(1 << 50)], "impossible size"),
        (
            [launch(), unit(), buffer(4), (BLOCK, (1, 2, 0, 0, ("", 1, [("", 0, 1, 1, 0)]), 0)), (PIECE, ("four",))],
            "outside its object",
        ),
    ],
)
def test_a_capture_that_contradicts_itself_is_refused(command, tmp_path, records, cause):
    result = command("replay", write_capture(tmp_path / "file", *records))
    assert (result.returncode, cause in result.stderr) == (2, True), result.stderr


def test_files_of_version_1_still_serve(command, recorded, scenes, tmp_path):
    with tarfile.open(HERE / "version-1.tar.xz") as archive:
        for member in archive:
            (tmp_path / member.name).parent.mkdir(exist_ok=True)
            (tmp_path / member.name).write_bytes(archive.extractfile(member).read())
    runs = [("noise", "1", "0"), ("large", "0", "0"), ("large", "2", "1e-5"), ("atomics", "1", "0")]
    for scene, variant, tolerance in runs:
        now = recorded(scenes, scene, variant)
        result = command("diff", "--tolerance", tolerance, tmp_path / scene, now)
        assert result.returncode == 0, result.stdout + result.stderr
    assert "outputs agree" in command("replay", tmp_path / "capture/k-2.clvet").stderr
