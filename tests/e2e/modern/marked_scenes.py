"""Judges the programs of scenes that extension_scenes.h describes."""

import re
from pathlib import Path


def assert_clean(run):
    assert run.errors + run.warnings + run.with_id("not-checked") == [], run.output
    assert run.status == 0, run.output
    assert run.summary.launches.unchecked == 0


def marks_in(source, skipped):
    """Returns the words that each pair of a line and a check must have."""
    marks, scene = {}, ""
    for number, line in enumerate(source.read_text().split("\n"), 1):
        if start := re.match(r"static void (\w+)\(void\)", line):
            scene = start[1]
        if (mark := re.match(r"(.*?)// <- ([\w-]+):?(.*)", line)) and scene not in skipped:
            marks[number if mark[1].strip() else number + 1, mark[2]] = mark[3].split()
    return marks


def assert_as_marked(run, source):
    assert "all scenes ended" in run.stdout, run.output
    marks = marks_in(source, re.findall(r"^skipped (\w+)", run.stdout, re.M))
    texts = {}
    for finding in run.errors + run.warnings:
        line = next(frame.line for frame in finding.stack if Path(frame.file).name == source.name)
        texts[line, finding.id] = texts.get((line, finding.id), "") + finding.text
    assert sorted(texts) == sorted(marks), run.output
    for place, words in marks.items():
        assert all(word in texts[place] for word in words), f"{words}: {texts[place]}"
