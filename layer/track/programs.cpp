#include "layer/track/programs.hpp"

#include <algorithm>
#include <cstring>
#include <span>

#include "layer/runtime/driver_query.hpp"
#include "layer/runtime/opened_files.hpp"
#include "layer/track/analysis/analysis.hpp"
#include "layer/track/analysis/binary_store.hpp"
#include "layer/track/discovery.hpp"
#include "layer/track/internal/writable_state.hpp"
#include "layer/track/lifetimes.hpp"

namespace clvet::track {
namespace {

/// With no devices given, the program is for all of the context's devices.
std::shared_ptr<Program> new_program(ProgramOrigin origin, cl_context context, std::span<const cl_device_id> devices) {
  auto program = std::make_shared<Program>();
  program->origin = origin;
  program->opened_files = mark_of_opened_files();
  const LockedState state;
  program->context = state->share<Context>(context);
  if (!program->context) return nullptr;
  for (cl_device_id device : devices) program->builds.push_back({state->share<Device>(device)});
  if (devices.empty()) {
    for (const auto& device : program->context->devices) program->builds.push_back({device});
  }
  return program;
}

void add_program(const std::shared_ptr<Program>& program, cl_program handle) {
  if (program) add_created(program, "program", handle);
}

void add_module(cl_context context, std::string_view il, cl_program handle) {
  const auto program = new_program(ProgramOrigin::intermediate, context, {});
  if (program && il.size() <= kLargestModule) program->il = il;
  add_program(program, handle);
}

void remember_source_of(std::string_view binary, const ProgramBuild& build, cl_context context) {
  if (!build.sources) return;
  std::shared_ptr<const Sources> sources = build.sources;
  // A later run must read the headers that went into the binary, whatever the disk holds by then.
  if (sources->depends_on_disk()) sources = build.analysis ? build.analysis->sources_with_headers(context) : nullptr;
  if (sources) remember_binary(binary, *sources);
}

}  // namespace

void record(const call::CreateProgramWithSource& call, cl_program handle) {
  const auto program = new_program(ProgramOrigin::source, call.context, {});
  for (cl_uint index = 0; program && index < call.count; ++index) {
    const char* piece = call.strings[index];
    const size_t length = call.lengths != nullptr ? call.lengths[index] : 0;
    if (piece != nullptr) program->source.append(piece, length != 0 ? length : std::strlen(piece));
  }
  add_program(program, handle);
}

void record(const call::CreateProgramWithBinary& call, cl_program handle) {
  const auto program = new_program(ProgramOrigin::binary, call.context, {call.device_list, call.num_devices});
  for (cl_uint index = 0; program && index < call.num_devices; ++index) {
    const std::string_view binary(reinterpret_cast<const char*>(call.binaries[index]), call.lengths[index]);
    program->builds[index].sources = recall_binary(binary);
  }
  add_program(program, handle);
}

void record(const call::CreateProgramWithIL& call, cl_program handle) {
  add_module(call.context, {static_cast<const char*>(call.il), call.length}, handle);
}

void record(const call::CreateProgramWithILKHR& call, cl_program handle) {
  add_module(call.context, {static_cast<const char*>(call.il), call.length}, handle);
}

void record(const call::SetProgramSpecializationConstant& call, cl_int) {
  const WritableState state;
  Program* program = state->find<Program>(call.program);
  if (program == nullptr || call.spec_value == nullptr) return;
  program->specializations[call.spec_id].assign(static_cast<const char*>(call.spec_value), call.spec_size);
}

void record(const call::CreateProgramWithBuiltInKernels& call, cl_program handle) {
  add_program(new_program(ProgramOrigin::built_in, call.context, {call.device_list, call.num_devices}), handle);
}

void record(const call::GetProgramInfo& call, cl_int status) {
  record_query(call, status);
  if (call.param_name != CL_PROGRAM_BINARIES || call.param_value == nullptr) return;
  const auto devices = query_list<cl_device_id>(driver().clGetProgramInfo, call.program, CL_PROGRAM_DEVICES);
  const auto sizes = query_list<size_t>(driver().clGetProgramInfo, call.program, CL_PROGRAM_BINARY_SIZES);
  const std::span binaries(static_cast<const char* const*>(call.param_value), call.param_value_size / sizeof(char*));

  for (size_t index = 0; index < std::min({devices.size(), sizes.size(), binaries.size()}); ++index) {
    if (binaries[index] == nullptr || sizes[index] == 0) continue;
    ProgramBuild build;
    cl_context context = nullptr;
    {
      const LockedState state;
      const Program* program = state->find<Program>(call.program);
      const Device* device = state->find<Device>(devices[index]);
      if (program == nullptr || device == nullptr || program->build_for(*device) == nullptr) continue;
      build = *program->build_for(*device);
      context = program->context->id();
    }
    remember_source_of({binaries[index], sizes[index]}, build, context);
  }
}

}  // namespace clvet::track
