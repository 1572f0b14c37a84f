#!/usr/bin/env python3
"""Turns the installed Khronos headers and the list of extension functions into clvet's tables of calls and constants.

generate_api.py OPENCL_INCLUDE_DIR OUTPUT_DIR
"""

import re
import sys
from dataclasses import dataclass
from pathlib import Path

from generated_files import write_generated

HANDLE_TYPES = {
    "cl_platform_id": "platform",
    "cl_device_id": "device",
    "cl_context": "context",
    "cl_command_queue": "queue",
    "cl_mem": "memory",
    "cl_sampler": "sampler",
    "cl_program": "program",
    "cl_kernel": "kernel",
    "cl_event": "event",
}

# The dispatch table grew by appending; these are the first entries of each version.
FIRST_OF_VERSION = {
    "clGetPlatformIDs": 100,
    "clSetEventCallback": 110,
    "clCreateSubDevices": 120,
    "clCreateFromEGLImageKHR": 100,
    "clCreateCommandQueueWithProperties": 200,
    "clCloneKernel": 210,
    "clSetProgramReleaseCallback": 220,
    "clCreateBufferWithProperties": 300,
    "clGetKernelSuggestedLocalWorkSize": 310,
}
LAST_SLOT = "clSetContextDestructorCallback"
# Installed headers may lack these slots, so opencl.hpp declares their functions.
LATER_SLOTS = ["clGetKernelSuggestedLocalWorkSize"]
API_FOLDER = Path(__file__).resolve().parent.parent / "common/api"
EXTENSION_CALLS = API_FOLDER / "extension_calls.txt"


@dataclass
class Parameter:
    name: str
    type: str
    declaration: str


@dataclass
class Extension:
    name: str
    first_version: str
    version_limit: str


@dataclass
class Call:
    name: str
    result: str
    parameters: list[Parameter]
    version: int
    extension: Extension | None = None
    suffix: str = ""

    @property
    def short(self) -> str:
        return self.name.removeprefix("cl") + self.suffix

    @property
    def declarations(self) -> str:
        return ", ".join(parameter.declaration for parameter in self.parameters)

    @property
    def names(self) -> str:
        return ", ".join(parameter.name for parameter in self.parameters)


def tidy(text: str) -> str:
    return re.sub(r"\s*\*", "*", " ".join(text.replace("CL_CALLBACK", "").split()))


def split_parameters(text: str) -> list[str]:
    pieces, depth = [""], 0
    for character in text:
        depth += {"(": 1, ")": -1}.get(character, 0)
        if character == "," and depth == 0:
            pieces.append("")
        else:
            pieces[-1] += character
    return [tidy(piece) for piece in pieces if piece.strip() != "void"]


def parse_parameter(text: str) -> Parameter:
    if callback := re.search(r"\(\*\s*(\w+)\)", text):
        return Parameter(callback[1], "callback", text)
    plain = re.fullmatch(r"(.*?)\s*(\w+)(\[\])?", text)
    if not plain:
        sys.exit(f"cannot parse the parameter '{text}'")
    type_name = plain[1] + ("*" if plain[3] else "")
    return Parameter(plain[2], type_name, f"{type_name} {plain[2]}")


def read_slots(headers: Path) -> list[tuple[str, Call | None]]:
    """The dispatch table in order. Slots of Windows-only extensions have no call."""
    text = "".join((headers / name).read_text() for name in ["cl.h", "cl_gl.h", "cl_egl.h", "cl_ext.h"])
    text = (API_FOLDER / "opencl.hpp").read_text() + text
    text = re.sub(r"/\*.*?\*/|//[^\n]*", "", text, flags=re.S)
    table = (headers / "cl_icd.h").read_text().partition("struct _cl_icd_dispatch")[2]
    names = list(dict.fromkeys(re.findall(r"\b(cl[A-Z]\w+);", table)))
    if LAST_SLOT not in names:
        sys.exit(f"the headers in {headers} are older than OpenCL 3.0")

    slots: list[tuple[str, Call | None]] = []
    version = 100
    for name in names[: names.index(LAST_SLOT) + 1] + LATER_SLOTS:
        version = FIRST_OF_VERSION.get(name, version)
        found = re.search(rf"extern CL_API_ENTRY([^;(]*?)CL_API_CALL\s+{name}\s*\(([^;]*)\)[^;)]*;", text)
        if not found:
            slots.append((name, None))
            continue
        result = tidy(re.sub(r"CL_\w+_PREFIX_\w+", "", found[1]))
        parameters = [parse_parameter(piece) for piece in split_parameters(found[2])]
        slots.append((name, Call(name, result, parameters, version)))
    return slots


def read_extension_calls(path: Path) -> list[Call]:
    """A function's later signatures get their first version as a suffix, as in CommandCopyBufferKHR_0_9_5."""
    calls: list[Call] = []
    for row in re.sub(r"#.*", "", path.read_text()).split(";")[:-1]:
        found = re.fullmatch(r"\s*(cl_\w+) ([\d.]+) ([\d.]+)\s+(.*?)(cl[A-Z]\w+)\((.*)\)", row, re.S)
        if not found:
            sys.exit(f"{path}: cannot parse the row '{tidy(row)}'")
        extension = Extension(found[1], found[2], found[3])
        is_later = any(call.name == found[5] for call in calls)
        suffix = "_" + extension.first_version.replace(".", "_") if is_later else ""
        parameters = [parse_parameter(piece) for piece in split_parameters(found[6])]
        calls.append(Call(found[5], tidy(found[4]), parameters, 0, extension, suffix))
    return calls


def call_list(calls: list[Call]) -> str:
    return "".join(f"CLVET_CALL({c.short}, {c.result}, ({c.declarations}), ({c.names}))\n" for c in calls)


def dispatch_table(slots: list[tuple[str, Call | None]]) -> str:
    members = [f"{call.result} (*{name})({call.declarations});" if call else f"void* {name};" for name, call in slots]
    return (
        '#pragma once\n#include "common/api/opencl.hpp"\n\nnamespace clvet {\nstruct Dispatch {\n'
        + "".join(f"  {member}\n" for member in members)
        + "};\n}\n"
    )


def call_struct(call: Call) -> str:
    members = "".join(f"  {parameter.declaration};\n" for parameter in call.parameters)
    words = ", ".join(f"to_word({parameter.name})" for parameter in call.parameters)
    forward = f"Result forward(const Dispatch& next) const {{ return next.{call.name}({call.names}); }}"
    if call.extension:
        members += f"  Result (*function)({call.declarations});\n"
        forward = f"Result forward(const Dispatch&) const {{ return function({call.names}); }}"
    return (
        f"struct {call.short} {{\n"
        f"  using Result = {call.result};\n"
        f"  static constexpr CallId kId = CallId::{call.short};\n"
        f"{members}"
        f"  {forward}\n"
        f"  std::array<uint64_t, {len(call.parameters)}> words() const {{ return {{{words}}}; }}\n"
        "};\n"
    )


def argument_info(call: Call, index: int) -> str:
    parameter = call.parameters[index]
    role, object_type = "other", "platform"
    element = parameter.type.removeprefix("const ").removesuffix("*")
    if parameter.type in HANDLE_TYPES:
        role, object_type = "handle", HANDLE_TYPES[parameter.type]
    elif element in HANDLE_TYPES and parameter.type.startswith("const "):
        if call.parameters[index - 1].type != "cl_uint":
            sys.exit(f"{call.name}: no count before {parameter.name}")
        role, object_type = "handle_list", HANDLE_TYPES[element]
    return f'{{"{parameter.name}", "{parameter.type}", ArgumentRole::{role}, ObjectType::{object_type}}}'


def extension_info(extension: Extension | None) -> str:
    if not extension:
        return "{}"
    first, limit = (version.replace(".", ", ") for version in (extension.first_version, extension.version_limit))
    return f'{{"{extension.name}", CL_MAKE_VERSION({first}), CL_MAKE_VERSION({limit})}}'


def call_table(name: str, calls: list[Call]) -> str:
    arrays, rows = [], []
    for call in calls:
        arguments = "{}"
        if call.parameters:
            arguments = f"k{call.short}"
            infos = ", ".join(argument_info(call, index) for index in range(len(call.parameters)))
            arrays.append(f"constexpr ArgumentInfo {arguments}[] = {{{infos}}};\n")
        extension = extension_info(call.extension)
        rows.append(f'  {{"{call.name}", "{call.result}", {call.version}, {arguments}, {extension}}},\n')
    return "".join(arrays) + f"constexpr CallInfo {name}[] = {{\n" + "".join(rows) + "};\n"


def constant_table(headers: Path) -> str:
    """cl.h lists its constants under comments that name their type."""
    rows, group = [], ""
    for line in (headers / "cl.h").read_text().splitlines():
        if heading := re.match(r"/\* (cl_\w+|Error Codes|command execution status)", line):
            group = {"Error Codes": "error", "command execution status": "status"}.get(heading[1], heading[1])
        elif group not in ("", "cl_version") and (constant := re.match(r"#define (CL_\w+)\s+\S", line)):
            rows.append((group, constant[1]))
    for name in ["cl_ext.h", "cl_gl.h", "cl_egl.h"]:
        codes = re.findall(r"^#define (CL_\w+)\s+-\d{4}\b", (headers / name).read_text(), re.M)
        rows += [("error", code) for code in codes]
    return "".join(f'#ifdef {name}\n{{"{group}", "{name}", int64_t{{{name}}}}},\n#endif\n' for group, name in rows)


def version_script(calls: list[Call]) -> str:
    nodes = []
    for version in sorted({call.version for call in calls}):
        symbols = "".join(f"    {call.name};\n" for call in calls if call.version == version)
        hidden = "    clvet_shim_marker;\n  local: *;\n" if version == 100 else ""
        nodes.append(f"OPENCL_{version // 100}.{version // 10 % 10} {{\n  global:\n{symbols}{hidden}}};\n")
    return "".join(nodes)


def main() -> None:
    headers, output = Path(sys.argv[1]) / "CL", Path(sys.argv[2])
    slots = read_slots(headers)
    calls = [call for _, call in slots if call]
    extension_calls = read_extension_calls(EXTENSION_CALLS)
    tables = call_table("kCalls", calls) + call_table("kExtensionCalls", extension_calls)
    write_generated(output / "call_list.inc", call_list(calls))
    write_generated(output / "extension_call_list.inc", call_list(extension_calls))
    write_generated(output / "call_structs.inc", "\n".join(map(call_struct, calls + extension_calls)))
    write_generated(output / "call_table.inc", tables)
    write_generated(output / "constant_table.inc", constant_table(headers))
    write_generated(output / "dispatch.hpp", dispatch_table(slots))
    write_generated(output / "shim.map", version_script(calls))


if __name__ == "__main__":
    main()
