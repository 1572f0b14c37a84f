#!/usr/bin/env python3
"""Writes the tables of docs/coverage.md from the rules in checks/. The text above the marker stays as it is."""

import argparse
import re
import sys
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from generate_api import read_slots

ROOT = Path(__file__).resolve().parent.parent
PAGE = ROOT / "docs/coverage.md"
MARKER = "<!-- The rest is written by scripts/generate_coverage.py. -->\n"

LITERALS = r'((?:"[^"]*"\s*)+)'
FIELDS = rf"\{{\s*{LITERALS},\s*(CL_\w+),\s*{LITERALS}\}}"


@dataclass
class Rule:
    calls: list[str]
    code: str
    text: str
    check: str

    def covers(self, function: str) -> bool:
        return any(fnmatchcase(function, glob) for glob in self.calls)

    @property
    def is_general(self) -> bool:
        return self.calls == ["*"]


def joined(literals: str) -> str:
    return "".join(re.findall(r'"([^"]*)"', literals))


def check_of(path: Path) -> str:
    for place in (path, path.parent):
        if place.with_suffix(".md").exists():
            return place.stem.replace("_", "-")
    return "invalid-argument"  # whose files share the rules in common/


def rules_in(path: Path, prefix: str) -> list[Rule]:
    found = re.findall(prefix + FIELDS, path.read_text())
    return [Rule(joined(calls).split(), code, joined(text), check_of(path)) for calls, code, text in found]


def checked_rules() -> list[Rule]:
    rules = []
    for path in sorted((ROOT / "checks").rglob("*.cpp")):
        found = rules_in(path, r"constexpr Rule \w+")
        if len(found) != path.read_text().count("constexpr Rule "):
            sys.exit(f"{path}: a rule is not written as {{calls, code, text}}")
        rules += found
    return sorted(rules, key=lambda rule: rule.check)


def core_functions(headers: Path) -> list[str]:
    names = [name for name, call in read_slots(headers / "CL") if call]
    return sorted(name for name in names if not re.search(r"GL|(KHR|EXT)$", name))


def table(heading: str, columns: list[str], rows: list[list[str]]) -> str:
    lines = [f"| {' | '.join(row)} |\n" for row in [columns, ["---"] * len(columns), *rows]]
    return f"\n{heading}\n{''.join(lines)}"


def numbers_for(function: str, rules: list[Rule], prefix: str = "") -> str:
    numbered = enumerate(rules, 1)
    return ", ".join(f"{prefix}{number}" for number, rule in numbered if rule.covers(function) and not rule.is_general)


def rule_row(number: str, rule: Rule) -> list[str]:
    text = re.sub(r"\b(CL_[\w.]*\w|__\w+)", r"`\1`", rule.text) + (" (any call)" if rule.is_general else "")
    return [number, text, "" if rule.code == "CL_SUCCESS" else f"`{rule.code}`"]


def tables(headers: Path) -> str:
    functions, rules = core_functions(headers), checked_rules()
    left = rules_in(ROOT / "checks/calls/api_error.cpp", "")
    for rule in rules + left:
        if not any(map(rule.covers, functions)):
            sys.exit(f"no function matches the calls of the rule '{rule.text}'")

    rows = [[f"`{name}`", numbers_for(name, rules), numbers_for(name, left, "D")] for name in functions]
    text = table("## Functions", ["function", "rules checked", "left to the driver"], rows) + "\n## Rules\n"
    for check in dict.fromkeys(rule.check for rule in rules):
        rows = [rule_row(str(number), rule) for number, rule in enumerate(rules, 1) if rule.check == check]
        text += table(f"### `{check}`", ["no.", "rule", "error code"], rows)
    rows = [rule_row(f"D{number}", rule) for number, rule in enumerate(left, 1)]
    return text + table("## Left to the driver", ["no.", "what `api-error` says", "error code"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--headers", type=Path, default=Path("/usr/include"), help="the folder that holds CL/")
    parser.add_argument("--check", action="store_true", help="only fail if the page is out of date")
    arguments = parser.parse_args()
    old = PAGE.read_text()
    new = old.partition(MARKER)[0] + MARKER + tables(arguments.headers)
    if not arguments.check:
        PAGE.write_text(new)
    elif new != old:
        sys.exit("docs/coverage.md is out of date: run scripts/generate_coverage.py")


if __name__ == "__main__":
    main()
