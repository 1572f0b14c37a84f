#!/usr/bin/env python3
"""Turns Khronos's grammar of SPIR-V into the helper's tables of instructions.

generate_spirv.py SPIRV_INCLUDE_DIR OUTPUT_DIR
"""

import json
import sys
from pathlib import Path
from typing import Any

from generated_files import write_generated

Json = dict[str, Any]


def letter_of(operand: Json, kinds: dict[str, Json]) -> str:
    """compiler/spirv/module/grammar.hpp explains the letters."""
    kind = kinds[operand["kind"]]
    repeats = operand.get("quantifier") == "*"
    if kind["category"] == "Id" or operand["kind"] == "PairIdRefIdRef":
        return "*" if repeats else "i"
    if operand["kind"] == "LiteralString":
        return "s"
    if operand["kind"] == "LiteralContextDependentNumber" or (repeats and kind["category"] == "Literal"):
        return "."
    if kind["category"] == "Composite":
        return "?"
    return "l?" if any("parameters" in value for value in kind.get("enumerants", [])) else "l"


def core_rows(grammar: Json) -> str:
    kinds = {kind["kind"]: kind for kind in grammar["operand_kinds"]}
    rows: dict[int, str] = {}
    for instruction in grammar["instructions"]:
        operands = instruction.get("operands", [])
        has = [any(each["kind"] == kind for each in operands) for kind in ("IdResultType", "IdResult")]
        pattern = "".join(letter_of(operand, kinds) for operand in operands[sum(has) :])
        fields = [instruction["opcode"], instruction["opname"], *has, pattern]
        rows.setdefault(instruction["opcode"], f"{{{', '.join(map(json.dumps, fields))}}},\n")
    return "".join(rows[opcode] for opcode in sorted(rows))


def main() -> None:
    folder, output = Path(sys.argv[1]) / "spirv/unified1", Path(sys.argv[2])
    write_generated(output / "spirv_core.inc", core_rows(json.loads((folder / "spirv.core.grammar.json").read_text())))
    library = json.loads((folder / "extinst.opencl.std.100.grammar.json").read_text())["instructions"]
    write_generated(output / "spirv_opencl.inc", "".join(f'{{{i["opcode"]}, "{i["opname"]}"}},\n' for i in library))


if __name__ == "__main__":
    main()
