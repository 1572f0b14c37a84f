"""The log's records as typed values."""

from __future__ import annotations

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

Record = dict[str, Any]
_KERNELS_SHOWN = 3


def _printable(text: str) -> str:
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


@dataclass(frozen=True)
class Frame:
    function: str
    file: str
    line: int
    module: str


@dataclass(frozen=True)
class Related:
    """Another place that explains a finding, such as "buffer made"."""

    label: str
    call: str
    stack: list[Frame]


@dataclass(frozen=True)
class Kernel:
    name: str
    file: str
    line: int
    column: int
    text: str
    evidence: str


@dataclass(frozen=True)
class Launch:
    """`local_size` is empty when the driver had yet to pick it. `arguments` gives each value as text, by name."""

    number: int
    global_size: tuple[int, ...]
    local_size: tuple[int, ...]
    offset: tuple[int, ...]
    arguments: dict[str, str]


@dataclass
class Finding:
    id: str
    severity: str
    message: str
    details: list[str] = field(repr=False)
    help: str = field(repr=False)
    call: str
    stack: list[Frame] = field(repr=False)
    kernel: Kernel | None = field(repr=False)
    related: list[Related] = field(repr=False)
    region: str = field(repr=False)
    pid: int = field(repr=False)
    record: Record = field(repr=False)
    count: int = 1

    @property
    def headline(self) -> str:
        """One line that is safe to print."""
        return f"{self.severity}[{self.id}]: {_printable(self.message)}"

    @property
    def launch(self) -> Launch | None:
        launch = self.record.get("launch")
        if launch is None:
            return None
        sizes = (tuple(launch["global"]), tuple(launch["local"]), tuple(launch["offset"]))
        return Launch(launch["number"], *sizes, {each["name"]: each["value"] for each in launch["arguments"]})

    @property
    def follows(self) -> str | None:
        """The identity of the earlier finding that this one follows from."""
        key = self.record.get("follows")
        return f"{self.record.get('host')}:{self.pid}:{key}" if key else None

    @property
    def identity(self) -> str:
        """The value is unique within a run."""
        return f"{self.record.get('host')}:{self.pid}:{self.record.get('key')}"

    @property
    def text(self) -> str:
        """The message, the details and the help, a line each."""
        return "\n".join([self.message, *self.details, self.help]).rstrip("\n")


@dataclass(frozen=True)
class Launches:
    total: int = 0
    proven: int = 0
    instrumented: int = 0
    unchecked: int = 0
    refused: int = 0


@dataclass(frozen=True)
class Unchecked:
    """The launches that were left unchecked for one reason."""

    cause: str
    reason: str
    advice: str
    launches: int
    kernels: tuple[str, ...]

    @property
    def headline(self) -> str:
        """One line that is safe to print."""
        names = ", ".join(f"'{name}'" for name in self.kernels[:_KERNELS_SHOWN])
        others = " and others" if len(self.kernels) > _KERNELS_SHOWN else ""
        noun = "launch" if self.launches == 1 else "launches"
        return _printable(f"{self.launches} unchecked {noun} of {names}{others}: {self.reason}")


@dataclass(frozen=True)
class Summary:
    """The sum over all processes that wrote a summary."""

    processes: int = 0
    calls: int = 0
    errors: int = 0
    warnings: int = 0
    notes: int = 0
    suppressed: int = 0
    launches: Launches = Launches()
    unchecked: tuple[Unchecked, ...] = ()


def parse_records(lines: bytes) -> list[Record]:
    """Leaves out what is no record, such as the half line of a process that was killed."""
    records = []
    for line in lines.split(b"\n"):
        try:
            record = json.loads(line)
        except ValueError:
            continue
        if isinstance(record, dict) and "type" in record:
            records.append(record)
    return records


def read_records(log: Path) -> list[Record]:
    return parse_records(log.read_bytes()) if log.exists() else []


def _stack_of(record: Record) -> list[Frame]:
    return [
        Frame(frame.get("function", ""), frame.get("file", ""), frame.get("line", 0), frame.get("module", ""))
        for frame in record.get("stack", [])
    ]


def _kernel_of(kernel: Record) -> Kernel:
    return Kernel(
        name=kernel.get("name", ""),
        file=kernel.get("file", ""),
        line=kernel.get("line", 0),
        column=kernel.get("column", 0),
        text=kernel.get("text", ""),
        evidence=kernel.get("evidence", ""),
    )


def _finding_of(record: Record) -> Finding:
    return Finding(
        id=record["id"],
        severity=record["severity"],
        message=record["message"],
        details=record.get("details", []),
        help=record.get("help", ""),
        call=record.get("call", ""),
        stack=_stack_of(record),
        kernel=_kernel_of(record["kernel"]) if "kernel" in record else None,
        related=[Related(step["label"], step.get("call", ""), _stack_of(step)) for step in record.get("related", [])],
        region=record.get("region", ""),
        pid=record["pid"],
        record=record,
    )


def findings_in(records: Iterable[Record]) -> list[Finding]:
    findings = []
    by_key = {}
    for record in records:
        key = (record.get("run"), record.get("pid"), record.get("key"))
        if record["type"] == "finding":
            by_key[key] = _finding_of(record)
            findings.append(by_key[key])
        elif record["type"] == "repeat" and key in by_key:
            by_key[key].count = record["count"]
    return findings


def summary_of(records: Iterable[Record]) -> Summary:
    summaries = [record for record in records if record["type"] == "summary"]
    counts = {
        name: sum(summary[name] for summary in summaries)
        for name in ("calls", "errors", "warnings", "notes", "suppressed")
    }
    return Summary(
        processes=len(summaries), launches=launches_in(summaries), unchecked=unchecked_in(summaries), **counts
    )


def latest_counts(records: Iterable[Record]) -> list[Record]:
    """Returns each process's summary, or the last progress record of one that has written none."""
    summaries = []
    running = {}
    for record in records:
        process = (record.get("host"), record.get("pid"))
        if record["type"] == "progress":
            running[process] = record
        elif record["type"] == "summary":
            running.pop(process, None)
            summaries.append(record)
    return [*summaries, *running.values()]


def launches_in(counts: Sequence[Record]) -> Launches:
    outcomes = ("total", "proven", "instrumented", "unchecked", "refused")
    return Launches(**{name: sum(record["launches"][name] for record in counts) for name in outcomes})


def unchecked_in(counts: Sequence[Record]) -> tuple[Unchecked, ...]:
    """Sums the entries that have one reason, and puts the one with the most launches first."""
    merged: dict[tuple[str, str], Unchecked] = {}
    for record in counts:
        for entry in record.get("unchecked", []):
            key = (entry["cause"], entry["reason"])
            known = merged.get(key, Unchecked(*key, entry["advice"], launches=0, kernels=()))
            kernels = tuple(dict.fromkeys([*known.kernels, *entry["kernels"]]))
            merged[key] = replace(known, launches=known.launches + entry["launches"], kernels=kernels)
    return tuple(sorted(merged.values(), key=lambda entry: -entry.launches))
