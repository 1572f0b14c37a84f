// These rules cover the making, building and linking of programs.
#include <algorithm>
#include <span>

#include "checks/calls/common/builds.hpp"
#include "checks/calls/common/shared_rules.hpp"
#include "checks/calls/common/wording.hpp"
#include "common/base/text.hpp"
#include "common/kernel/build_inputs.hpp"
#include "layer/runtime/safe_memory.hpp"

namespace clvet::checks::invalid_argument::programs {
namespace {

constexpr Rule kSourceGiven{"clCreateProgramWithSource", CL_INVALID_VALUE,
                            "strings must be an array of count pointers to text, and count at least 1"};
constexpr Rule kDevicesGiven{"clCreateProgramWithBinary clCreateProgramWithBuiltInKernels", CL_INVALID_VALUE,
                             "device_list needs at least one device"};
constexpr Rule kBinariesGiven{"clCreateProgramWithBinary", CL_INVALID_VALUE,
                              "each device needs a binary with a length above 0"};
constexpr Rule kBinaryIsNotSource{"clCreateProgramWithBinary", CL_INVALID_BINARY,
                                  "a binary must be one that the device's driver made"};
constexpr Rule kIlGiven{"clCreateProgramWithIL", CL_INVALID_VALUE, "il must point to a module of length above 0"};
constexpr Rule kBuiltInNames{"clCreateProgramWithBuiltInKernels", CL_INVALID_VALUE,
                             "each name must be among CL_DEVICE_BUILT_IN_KERNELS of a listed device"};
constexpr Rule kConstantNeedsIl{"clSetProgramSpecializationConstant", CL_INVALID_PROGRAM,
                                "only a program made from an intermediate language has specialisation constants"};
constexpr Rule kConstantGiven{"clSetProgramSpecializationConstant", CL_INVALID_VALUE, "spec_value must not be NULL"};
constexpr Rule kDeviceList{"clBuildProgram clCompileProgram clLinkProgram", CL_INVALID_VALUE,
                           "device_list must be NULL exactly when num_devices is 0"};
constexpr Rule kPlainHyphen{"clBuildProgram clCompileProgram clLinkProgram", CL_INVALID_BUILD_OPTIONS,
                            "an option starts with a plain hyphen"};
constexpr Rule kNoKernelsAttached{"clBuildProgram clCompileProgram", CL_INVALID_OPERATION,
                                  "a program cannot be built again while it has kernels"};
constexpr Rule kBuildable{"clBuildProgram", CL_INVALID_OPERATION,
                          "only a program made from source, an intermediate language or a binary can be built"};
constexpr Rule kCompilable{"clCompileProgram", CL_INVALID_OPERATION,
                           "only a program made from source or an intermediate language can be compiled"};
constexpr Rule kHeaderLists{"clCompileProgram", CL_INVALID_VALUE,
                            "both lists of headers must be NULL exactly when num_input_headers is 0"};
constexpr Rule kSomeInputs{"clLinkProgram", CL_INVALID_VALUE, "a link needs at least one program"};
constexpr Rule kInputsCompiled{"clLinkProgram", CL_INVALID_OPERATION,
                               "a link's inputs must be compiled objects or libraries"};

constexpr std::string_view kPassAnArray = "pass the address of a pointer to the data, not the data itself";

/// `length` is 0 for text that ends in a zero byte.
bool check_piece(Findings& out, const Rule& rule, std::string_view list, cl_uint index, const char* piece,
                 uint64_t length) {
  if (piece == nullptr) {
    report(out, rule, "{}[{}] is NULL", list, index).advise("could its file be read?");
  } else if (!is_readable(piece)) {
    report(out, rule, "{}[{}] points to memory that cannot be read", list, index).advise("{}", kPassAnArray);
  } else if (length != 0 && !is_readable(reinterpret_cast<const void*>(saturating_add(to_word(piece), length - 1)))) {
    report(out, rule, "lengths[{}] is {}, which runs into memory that cannot be read", index, describe_size(length))
        .advise("lengths must be an array of size_t");
  } else {
    return true;
  }
  return false;
}

void on_source(const call::CreateProgramWithSource& call, const State&, Findings& out) {
  if (!check_required_list(out, kSourceGiven, "strings", call.strings, "count", call.count)) return;
  for (cl_uint index = 0; index < call.count; ++index) {
    const char* piece = try_read<const char*>(call.strings + index).value_or(nullptr);
    const size_t length = call.lengths != nullptr ? try_read<size_t>(call.lengths + index).value_or(0) : 0;
    if (!check_piece(out, kSourceGiven, "strings", index, piece, length)) return;
  }
}

/// A binary that is merely stale is no mistake: applications try their caches and fall back on source.
bool is_source_text(const char* binary, size_t length) {
  std::string start(std::min<size_t>(length, 4096), '\0');
  if (!try_read(start.data(), binary, start.size())) return false;
  // A binary that embeds its source has a header first, with zeros in it.
  const std::string_view text = std::string_view(start).substr(0, start.find('\0'));
  return text.find("__kernel void") != std::string_view::npos || text.starts_with("kernel void");
}

void on_binary(const call::CreateProgramWithBinary& call, const State&, Findings& out) {
  if (!check_required_list(out, kDevicesGiven, "device_list", call.device_list, "num_devices", call.num_devices))
    return;
  if (!require_pointer(out, kBinariesGiven, "lengths", call.lengths)) return;
  if (!require_pointer(out, kBinariesGiven, "binaries", call.binaries)) return;
  for (cl_uint index = 0; index < call.num_devices; ++index) {
    const size_t length = try_read<size_t>(call.lengths + index).value_or(0);
    if (length == 0) {
      report(out, kBinariesGiven, "lengths[{}] is 0", index);
      return;
    }
    const char* binary = try_read<const char*>(call.binaries + index).value_or(nullptr);
    if (!check_piece(out, kBinariesGiven, "binaries", index, binary, length)) return;
    if (!is_source_text(binary, length)) continue;
    report(out, kBinaryIsNotSource, "binaries[{}] is OpenCL C source", index).advise("use clCreateProgramWithSource");
    return;
  }
}

void on_il(const call::CreateProgramWithIL& call, const State&, Findings& out) {
  check_required_list(out, kIlGiven, "il", call.il, "length", call.length);
}

void on_built_in(const call::CreateProgramWithBuiltInKernels& call, const State& state, Findings& out) {
  if (!check_required_list(out, kDevicesGiven, "device_list", call.device_list, "num_devices", call.num_devices))
    return;
  if (!require_pointer(out, kBuiltInNames, "kernel_names", call.kernel_names)) return;
  std::vector<std::string> known;
  for (cl_device_id device : std::span(call.device_list, call.num_devices)) {
    for (const std::string_view name : split(state.find<Device>(device)->limits.built_in_kernels, ';')) {
      if (!trimmed(name).empty()) known.emplace_back(trimmed(name));
    }
  }
  const std::string names = read_text(call.kernel_names, 1 << 16).value_or("");
  for (const std::string_view name : split(names, ';')) {
    if (trimmed(name).empty() || std::ranges::find(known, trimmed(name)) != known.end()) continue;
    report(out, kBuiltInNames, "no listed device has a built-in kernel '{}'", trimmed(name))
        .detail("built-in kernels: {}", known.empty() ? "none" : describe_list(known, 20));
    return;
  }
}

Finding& report_origin(Findings& out, const Rule& rule, const Program& program) {
  return report(out, rule, "{} was made by {}", program.describe(), name_of(program.made.call)).about(program);
}

void on_constant(const call::SetProgramSpecializationConstant& call, const State& state, Findings& out) {
  const Program& program = *state.find<Program>(call.program);
  if (program.origin != ProgramOrigin::intermediate && program.origin != ProgramOrigin::unknown) {
    report_origin(out, kConstantNeedsIl, program);
  }
  require_pointer(out, kConstantGiven, "spec_value", call.spec_value);
}

void check_no_kernels(Findings& out, const State& state, const Program& program) {
  if (program.holders == 0) return;
  for (const Object* object : state.live_objects()) {
    if (object->type != ObjectType::kernel || object->parent.get() != &program) continue;
    if (object->references == 0 || object->adopted) continue;
    report(out, kNoKernelsAttached, "{} still has kernel '{}'", program.describe(),
           *static_cast<const Kernel*>(object)->name)
        .advise("release its kernels first, or make a second program for the other options")
        .about(*object);
    return;
  }
}

bool starts_with_typeset_dash(std::string_view option) {
  // These are the en dash, the em dash and the minus sign in UTF-8, then the first two in Windows-1252.
  constexpr std::string_view kDashes[] = {"\xe2\x80\x93", "\xe2\x80\x94", "\xe2\x88\x92", "\x96", "\x97"};
  return std::ranges::any_of(kDashes, [&](std::string_view dash) { return option.starts_with(dash); });
}

/// Some drivers crash on such an option instead of refusing it.
template <class Call>
void on_options(const Call& call, const State&, Findings& out) {
  if (call.options == nullptr || !is_readable(call.options)) return;
  const std::vector<std::string> options = split_options(call.options);
  const auto option = std::ranges::find_if(options, starts_with_typeset_dash);
  if (option == options.end()) return;
  report(out, kPlainHyphen, "the option '{}' starts with a typeset dash", *option)
      .advise("it was probably copied from a document: type the option again");
}

void on_build(const call::BuildProgram& call, const State& state, Findings& out) {
  const Program& program = *state.find<Program>(call.program);
  check_optional_list(out, kDeviceList, "device_list", call.device_list, "num_devices", call.num_devices);
  check_no_kernels(out, state, program);
  if (program.origin == ProgramOrigin::linked || program.origin == ProgramOrigin::built_in) {
    report_origin(out, kBuildable, program).advise("it is ready for clCreateKernel as it is");
  }
}

void on_compile(const call::CompileProgram& call, const State& state, Findings& out) {
  const Program& program = *state.find<Program>(call.program);
  const cl_uint count = call.num_input_headers;
  check_optional_list(out, kDeviceList, "device_list", call.device_list, "num_devices", call.num_devices);
  check_optional_list(out, kHeaderLists, "input_headers", call.input_headers, "num_input_headers", count);
  check_optional_list(out, kHeaderLists, "header_include_names", call.header_include_names, "num_input_headers", count);
  check_no_kernels(out, state, program);
  const auto is_spir = [](const ProgramBuild& build) { return build.device->limits.has_extension("cl_khr_spir"); };
  // cl_khr_spir passes its intermediate language as a binary.
  const bool is_native = program.origin == ProgramOrigin::binary && std::ranges::none_of(program.builds, is_spir);
  if (is_native || program.origin == ProgramOrigin::linked || program.origin == ProgramOrigin::built_in) {
    report_origin(out, kCompilable, program);
  }
}

/// Only the driver can say whether a binary holds SPIR.
void on_compile_refused(const CallFailed& failed, const State& state, Findings& out) {
  const CallFrame& frame = failed.frame;
  if (frame.id != CallId::CompileProgram || frame.status != CL_INVALID_OPERATION || frame.explained) return;
  const auto* program = state.find<Program>(reinterpret_cast<const void*>(find_argument(frame, "program")->value));
  if (program != nullptr && program->origin == ProgramOrigin::binary) report_origin(out, kCompilable, *program);
}

bool may_link(const Program& input, const Device& device) {
  const ProgramBuild* build = input.build_for(device);
  if (build == nullptr) return false;
  const BuildProduct product = product_of(input, *build);
  return product == BuildProduct::linkable || product == BuildProduct::unknown || input.origin == ProgramOrigin::binary;
}

void on_link(const call::LinkProgram& call, const State& state, Findings& out) {
  check_optional_list(out, kDeviceList, "device_list", call.device_list, "num_devices", call.num_devices);
  if (!check_required_list(out, kSomeInputs, "input_programs", call.input_programs, "num_input_programs",
                           call.num_input_programs)) {
    return;
  }
  const Context& context = *state.find<Context>(call.context);
  for (cl_uint index = 0; index < call.num_input_programs; ++index) {
    const Program& input = *state.find<Program>(call.input_programs[index]);
    if (input.context.get() != &context) continue;
    if (std::ranges::any_of(context.devices, [&](const auto& device) { return may_link(input, *device); })) continue;
    Finding& finding = report(out, kInputsCompiled, "input_programs[{}] is {}, which {}", index, input.describe(),
                              describe_builds(input));
    show_builds(finding, input).advise("each input needs a successful clCompileProgram, not clBuildProgram");
    return;
  }
}

}  // namespace

void listen(Listener& listener) {
  listener.on(on_source);
  listener.on(on_binary);
  listener.on(on_compile_refused);
  listener.on(on_il);
  listener.on(on_built_in);
  listener.on(on_constant);
  listener.on(on_options<call::BuildProgram>);
  listener.on(on_options<call::CompileProgram>);
  listener.on(on_options<call::LinkProgram>);
  listener.on(on_build);
  listener.on(on_compile);
  listener.on(on_link);
}

}  // namespace clvet::checks::invalid_argument::programs
