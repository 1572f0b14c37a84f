"""Every include goes the way that the CMake targets allow."""

import re
from dataclasses import dataclass
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
INCLUDE = re.compile(r'^\s*#\s*include\s*["<]([^">]+)[">]', re.M)


@dataclass
class Part:
    name: str
    folder: str
    uses: list


@pytest.fixture(scope="module")
def parts(build_dir):
    rows = map(str.split, (build_dir / "parts.txt").read_text().splitlines())
    return {name: Part(name, folder, uses) for name, folder, *uses in rows}


@pytest.fixture(scope="module")
def sources(parts):
    """The text of each source file, by its path."""
    tops = {part.folder.split("/")[0] for part in parts.values()}
    files = [file for top in tops for file in (ROOT / top).rglob("*.[ch]pp")]
    return {str(file.relative_to(ROOT)): file.read_text() for file in files}


def part_of(path, parts):
    holders = [part for part in parts.values() if path.startswith(part.folder + "/")]
    return max(holders, key=lambda part: len(part.folder), default=None)


def reachable_from(part, parts):
    names, waiting = set(), list(part.uses)
    while waiting:
        name = waiting.pop()
        if name not in names:
            names.add(name)
            waiting += parts[name].uses
    return names


def complaint_about(path, header, parts, sources):
    if header not in sources:
        # A path from the including file's own folder would slip past the rules below.
        return "must be named from the root" if (ROOT / path).parent.joinpath(header).exists() else None
    user, owner = part_of(path, parts), part_of(header, parts)
    if user is owner:
        return None
    if owner.name not in reachable_from(user, parts):
        return f"{user.name} may not use {owner.name}"
    return f"it is internal to {owner.name}" if "/internal/" in header else None


def wrong_includes(parts, sources):
    return [
        f"{path} includes {header}: {complaint}"
        for path, text in sorted(sources.items())
        for header in INCLUDE.findall(text)
        if (complaint := complaint_about(path, header, parts, sources))
    ]


def test_every_source_belongs_to_a_part(parts, sources):
    assert [path for path in sources if part_of(path, parts) is None] == []


def test_the_parts_form_no_cycle(parts):
    assert [name for name, part in parts.items() if name in reachable_from(part, parts)] == []


def test_no_include_goes_the_wrong_way(parts, sources):
    assert wrong_includes(parts, sources) == []


@pytest.mark.parametrize(
    "path, header",
    [
        ("layer/model/state.cpp", "layer/report/report.hpp"),
        ("checks/registry.cpp", "layer/entry/lifecycle.hpp"),
        ("checks/registry.cpp", "layer/report/report.hpp"),
        ("layer/launch/plan.cpp", "layer/track/internal/writable_state.hpp"),
        ("prover/prover.cpp", "common/api/calls.hpp"),
        ("prover/prover.cpp", "../layer/model/state.hpp"),
    ],
)
def test_a_planted_back_edge_is_found(parts, sources, path, header):
    planted = sources | {path: f'#include "{header}"\n' + sources[path]}
    new = set(wrong_includes(parts, planted)) - set(wrong_includes(parts, sources))
    assert [line.partition(":")[0] for line in new] == [f"{path} includes {header}"]


def test_include_holds_the_public_headers_alone():
    assert sorted(file.name for file in (ROOT / "include").rglob("*.*")) == ["clvet.h", "gtest.hpp"]
