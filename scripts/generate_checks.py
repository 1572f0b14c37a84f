#!/usr/bin/env python3
"""Makes the catalogue of checks, the enum of their ids, and the list that registers them, from their pages.

    generate_checks.py CHECKS_DIR OUTPUT_DIR

The page GROUP/some_id.md belongs to some_id.cpp, or to every file in the folder some_id/.
"""

import json
import sys
from dataclasses import dataclass
from pathlib import Path

from generated_files import write_generated

MODES = {"api": "api", "default": "standard", "deep": "deep"}
SEVERITIES = ["error", "warning", "note"]


@dataclass
class Check:
    id: str
    group: str
    fields: dict[str, str]
    summary: str
    explanation: str
    namespaces: list[str]

    @property
    def enumerator(self) -> str:
        return self.id.replace("-", "_")


def read_check(page: Path) -> Check:
    parts = page.read_text(encoding="utf-8").split("---\n", 2)
    if len(parts) != 3 or parts[0]:
        sys.exit(f"{page}: must start with fields between two '---' lines")
    fields = {key: value.strip() for key, _, value in (line.partition(":") for line in parts[1].splitlines())}
    if fields.get("severity") not in SEVERITIES or fields.get("mode") not in MODES:
        sys.exit(f"{page}: needs 'severity' (one of {SEVERITIES}) and 'mode' (one of {list(MODES)})")
    summary, _, explanation = parts[2].strip().partition("\n\n")

    namespaces = [f"{page.stem}::{topic.stem}" for topic in sorted(page.with_suffix("").glob("*.cpp"))]
    if page.with_suffix(".cpp").exists():
        namespaces.insert(0, page.stem)
    summary = " ".join(summary.split())
    return Check(page.stem.replace("_", "-"), page.parent.name, fields, summary, explanation + "\n", namespaces)


def catalog_row(check: Check) -> str:
    values = [
        f"CheckId::{check.enumerator}",
        json.dumps(check.id),
        json.dumps(check.group),
        f"Severity::{check.fields['severity']}",
        f"Mode::{MODES[check.fields['mode']]}",
        json.dumps(check.fields.get("preload") == "yes"),
        json.dumps(check.fields.get("enabled") != "no"),
        json.dumps(check.summary, ensure_ascii=False),
        json.dumps(check.explanation, ensure_ascii=False),
    ]
    return f"CheckInfo{{{', '.join(values)}}},\n"


def main() -> None:
    folder, output = Path(sys.argv[1]), Path(sys.argv[2])
    checks = sorted(map(read_check, folder.glob("*/*.md")), key=lambda check: check.id)
    write_generated(output / "catalog_table.inc", "".join(map(catalog_row, checks)))
    write_generated(output / "check_ids.inc", "".join(f"{check.enumerator},\n" for check in checks))
    listeners = [f"CLVET_LISTENER({check.enumerator}, {name})\n" for check in checks for name in check.namespaces]
    write_generated(output / "listener_list.inc", "".join(listeners))


if __name__ == "__main__":
    main()
