"""Runs every program in tests/cases, whose README gives the format."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

import pytest

CASES = Path(__file__).resolve().parent.parent / "cases"
SKIP = 77


@dataclass
class Expectation:
    ids: list[str]
    lines: set[int]
    words: list[str]


def header_of(path):
    return dict(re.findall(r"^// (expect|also|mode|mention|needs): *(.*)$", path.read_text(errors="replace"), re.M))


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
    return set(header.get("also", "").split())


def is_expected(finding, header, expectations, path):
    if header["expect"] != "marked":
        return finding.id in follow_on_ids(header) | set(expectations[0].ids)
    on_its_lines = [expectation for expectation in expectations if lines_in(finding, path) & expectation.lines]
    return any(finding.id in follow_on_ids(header) | set(expectation.ids) for expectation in on_its_lines)


def meets(finding, expectation, path):
    if finding.id not in expectation.ids or (expectation.lines and not lines_in(finding, path) & expectation.lines):
        return False
    text = " ".join([finding.text, finding.call, *(step.call for step in finding.related)])
    return all(re.search(rf"(?<!\w){re.escape(word)}(?!\w)", text) for word in expectation.words)


def cases(keep=lambda header: True):
    paths = [path for path in sorted(CASES.glob("*/*.c")) if keep(header_of(path))]
    return [pytest.param(path, id=f"{path.parent.name}/{path.stem}") for path in paths]


@pytest.mark.parametrize("path", cases())
def test_correct_variant_is_silent_and_fully_checked(clvet, compile_c, path):
    mode = header_of(path)["mode"]
    run = clvet.run([compile_c(path), "fixed"], mode=mode)
    if run.status == SKIP:
        pytest.skip("the device lacks what the case needs")
    assert run.ids == [], run.output
    assert run.status == 0, run.output
    assert run.summary.calls > 0
    if mode != "api":
        assert run.with_id("not-checked") == []
        assert run.summary.launches.unchecked == 0


@pytest.mark.parametrize("path", cases(lambda header: header["expect"] != "none"))
def test_wrong_variant_is_reported(clvet, compile_c, path):
    header, expectations = header_of(path), expectations_of(path)
    assert expectations, "the case marks no line"
    if "TEST_SANITIZER" in os.environ and (header.get("needs") == "preload" or path.parent.name == "host"):
        pytest.skip("a sanitized layer does not watch host memory")
    # A deadlocked program never ends, so it is stopped at the finding.
    options = ["--on-error", "abort"] if header["expect"] == "event-deadlock" else []
    run = clvet.run([compile_c(path), "wrong"], mode=header["mode"], options=options)
    if run.status == SKIP:
        pytest.skip("the device lacks what the case needs")

    for expectation in expectations:
        assert any(meets(finding, expectation, path) for finding in run.findings), f"{expectation}\n{run.output}"
    alarms = run.errors + run.warnings
    assert [finding for finding in alarms if not is_expected(finding, header, expectations, path)] == [], run.output
    if "kernel-out-of-bounds" in header["expect"]:
        assert 0 <= run.status < 128, "the program must survive the overrun"
