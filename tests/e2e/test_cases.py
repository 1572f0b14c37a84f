"""Runs every program in tests/cases, whose README gives the format."""

import os
import re
import shlex
from dataclasses import dataclass
from pathlib import Path

import pytest

CASES = Path(__file__).resolve().parent.parent / "cases"
VENDOR_LAYER = CASES / "mock/vendor_layer.c"
HEADER_LINE = re.compile(r"^// (expect|also|mode|mention|needs|tolerate|options|absent|at-most): *(.*)$", re.M)
SKIP = 77


@dataclass
class Expectation:
    ids: list[str]
    lines: set[int]
    words: list[str]


def header_of(path):
    return dict(HEADER_LINE.findall(path.read_text(errors="replace")))


def words_of(header, name):
    return set(header.get(name, "").split())


def expectations_of(path):
    header = header_of(path)
    lines = list(enumerate(path.read_text(errors="replace").split("\n"), 1))
    if header["expect"] != "marked":
        ids = [word.strip() for word in header["expect"].split("|")]
        marked = {number for number, line in lines if "// <- here" in line}
        return [Expectation(ids, marked, header.get("mention", "").split())]
    return [
        Expectation([marker[2]], {number if marker[1].strip() else number + 1}, (marker[3] or "").split())
        for number, line in lines
        if (marker := re.match(r"(.*?)// <- ([\w-]+)(?::(.*))?$", line))
    ]


def lines_in(finding, path):
    return {frame.line for frame in finding.stack if Path(frame.file).name == path.name}


def follow_on_ids(header):
    crash = {"crash"} if "dies" in words_of(header, "needs") else set()
    return words_of(header, "also") | crash


def is_tolerated(finding, header):
    return finding.severity != "error" and finding.id in words_of(header, "tolerate")


def is_expected(finding, header, expectations, path):
    if is_tolerated(finding, header) or (finding.follows and "at-most" in header):
        return True
    if header["expect"] != "marked":
        return finding.id in follow_on_ids(header) | set(expectations[0].ids)
    on_its_lines = [expectation for expectation in expectations if lines_in(finding, path) & expectation.lines]
    return any(finding.id in follow_on_ids(header) | set(expectation.ids) for expectation in on_its_lines)


def meets(finding, expectation, path):
    if finding.id not in expectation.ids or (expectation.lines and not lines_in(finding, path) & expectation.lines):
        return False
    text = " ".join(
        [
            finding.text,
            finding.call,
            finding.kernel.file if finding.kernel else "",
            *(step.call for step in finding.related),
        ]
    )
    return all(re.search(rf"(?<!\w){re.escape(word)}(?!\w)", text) for word in expectation.words)


def cases(keep=lambda header: True):
    sources = sorted([*CASES.glob("*/*.c"), *CASES.glob("*/*.cpp")])
    paths = [path for path in sources if path != VENDOR_LAYER and keep(header_of(path))]
    return [pytest.param(path, id=f"{path.parent.name}/{path.stem}") for path in paths]


@pytest.fixture
def run_case(clvet, compile_c, driver, tmp_path):
    """Runs one variant as its header asks, in an empty folder, since some cases write files."""

    def run(path, variant):
        header = header_of(path)
        if "cpu" in words_of(header, "needs"):
            driver.need_cpu("its wrong kernel ends only if clvet stops it")
        if "native-kernels" in words_of(header, "needs"):
            driver.need_native_kernels()
        for platform, because in re.findall(r"^// not-on: (\S+), which (.*)$", path.read_text(errors="replace"), re.M):
            driver.skip_on(platform, because)
        options = shlex.split(header.get("options", ""))
        if variant == "wrong" and header["expect"] == "event-deadlock":
            # A deadlocked program never ends, so it is stopped at the finding.
            options += ["--on-error", "abort"]
        env = {}
        if "vendor-layer" in words_of(header, "needs"):
            env["OPENCL_LAYERS"] = str(compile_c(VENDOR_LAYER, "-shared", "-fPIC"))
        program = compile_c(path, compiler="c++" if path.suffix == ".cpp" else "cc")
        result = clvet.run([program, variant], mode=header["mode"], options=options, env=env, cwd=tmp_path)
        if result.status == SKIP:
            pytest.skip("the device lacks what the case needs")
        return result

    return run


@pytest.mark.parametrize("path", cases())
def test_correct_variant_is_silent_and_fully_checked(run_case, path):
    header = header_of(path)
    run = run_case(path, "fixed")
    assert [finding for finding in run.errors + run.warnings if not is_tolerated(finding, header)] == [], run.output
    assert run.status == 0, run.output
    assert run.summary.calls > 0
    if header["mode"] != "api" and "not-checked" not in words_of(header, "tolerate"):
        assert run.with_id("not-checked") == []
        assert run.summary.launches.unchecked == 0


@pytest.mark.parametrize("path", cases(lambda header: header["expect"] != "none"))
def test_wrong_variant_is_reported(run_case, path):
    header, expectations = header_of(path), expectations_of(path)
    assert expectations, "the case marks no line"
    needs = words_of(header, "needs")
    if "TEST_SANITIZER" in os.environ and ("preload" in needs or path.parent.name == "host"):
        pytest.skip("a sanitized layer does not watch host memory")
    run = run_case(path, "wrong")

    for expectation in expectations:
        assert any(meets(finding, expectation, path) for finding in run.findings), f"{expectation}\n{run.output}"
    alarms = run.errors + run.warnings
    assert [finding for finding in alarms if not is_expected(finding, header, expectations, path)] == [], run.output
    if "at-most" in header:
        assert sum(not finding.follows for finding in alarms) <= int(header["at-most"]), run.output
    if "absent" in header:
        assert [finding.help for finding in alarms if re.search(header["absent"], finding.help)] == []
    if "kernel-out-of-bounds" in header["expect"] and "dies" not in needs:
        assert 0 <= run.status < 128, "the program must survive the overrun"
