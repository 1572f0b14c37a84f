#include <algorithm>
#include <atomic>
#include <span>

#include "common/base/files.hpp"
#include "layer/report/internal_error.hpp"
#include "layer/report/report.hpp"
#include "layer/runtime/driver_query.hpp"
#include "layer/runtime/opened_files.hpp"
#include "layer/runtime/settings.hpp"
#include "layer/track/analysis/analysis.hpp"
#include "layer/track/analysis/driver_environment.hpp"
#include "layer/track/discovery.hpp"
#include "layer/track/internal/writable_state.hpp"
#include "layer/track/programs.hpp"

namespace clvet::track {
namespace {

using BuildStatus = ProgramBuild::Status;

/// Follows a build, compile or link from its call until its outcome is known, which may be on another thread.
struct BuildJob {
  std::shared_ptr<const Program> program;  // a link's has no handle until the driver gives one
  std::vector<ProgramBuild> builds;        // the new entries of the devices it is for
  std::vector<ProgramBuild> before;        // all entries, in case the driver refuses the call
  CallStack call_stack;
  bool explained = false;
  std::atomic<bool> recorded{false};
};

CompilerTarget compiler_target(const Device& device) {
  const DeviceLimits& limits = device.limits;
  const std::string& platform = device.platform->limits.name;
  return {.device = device.id(),
          .platform = platform,
          .identity = fmt::format("{}\n{}\n{}\n{}\n{}", platform, limits.name, limits.version_text,
                                  limits.driver_version, driver_settings()),
          .facts = {limits.address_bits, limits.version, limits.extensions, limits.features, limits.images}};
}

/// Makes the job's entries, with the sources that `sources_for` gives for each. The state is locked.
template <class SourcesFor>
std::shared_ptr<BuildJob> plan_build(State& state, std::shared_ptr<const Program> program,
                                     std::span<const cl_device_id> devices, const char* options,
                                     SourcesFor sources_for) {
  auto job = std::make_shared<BuildJob>();
  job->call_stack = this_thread.frame->call_stack();
  job->explained = this_thread.frame->explained;
  job->before = program->builds;
  for (ProgramBuild& build : state.edit(*program).builds) {
    const auto is_named = [&](cl_device_id id) {
      const Device* device = state.find<Device>(id);
      return device != nullptr && (device->is_part_of(*build.device) || build.device->is_part_of(*device));
    };
    if (!devices.empty() && std::ranges::none_of(devices, is_named)) continue;
    build = {build.device,
             BuildStatus::running,
             job->call_stack.call,
             job->call_stack,
             options != nullptr ? options : "",
             sources_for(build)};
    // A unit that is only compiled is read for its headers alone.
    if (build.sources && settings().mode != Mode::api &&
        (job->call_stack.call != CallId::CompileProgram || build.sources->depends_on_disk())) {
      build.analysis = std::make_shared<Analysis>(build.sources, compiler_target(*build.device));
      build.analysis->start();
    }
    job->builds.push_back(build);
  }
  job->program = std::move(program);
  return job;
}

bool may_include(const TranslationUnit& unit) {
  const std::string options = unit.all_options();
  const auto is_mentioned = [&](std::string_view word) {
    return unit.source.find(word) != std::string::npos || options.find(word) != std::string::npos;
  };
  return is_mentioned("include") || is_mentioned("import") || options.find("-I") != std::string::npos;
}

std::shared_ptr<const Sources> sources_of(TranslationUnit unit, const Platform& platform) {
  unit.driver_options = driver_options(platform.limits.name);
  // The debug information of a module names source files, which findings quote.
  if (may_include(unit) || !unit.il.empty()) {
    unit.working_directory = working_directory();
  } else {
    unit.files.emplace();
  }
  auto sources = std::make_shared<Sources>();
  sources->units.push_back(std::move(unit));
  return sources;
}

std::shared_ptr<BuildJob> plan_from_source(cl_program handle, std::span<const cl_device_id> devices,
                                           const char* options, std::vector<EmbeddedHeader> headers) {
  const WritableState state;
  const auto program = state->share<Program>(handle);
  if (!program) return nullptr;
  std::shared_ptr<const Sources> sources;
  if ((program->origin == ProgramOrigin::source || !program->il.empty()) && !program->builds.empty()) {
    TranslationUnit unit{.source = program->source,
                         .options = options != nullptr ? options : "",
                         .headers = std::move(headers),
                         .il = program->il,
                         .specializations = program->specializations};
    sources = sources_of(std::move(unit), *program->builds.front().device->platform);
  }
  return plan_build(*state, program, devices, options,
                    [&](const ProgramBuild& build) { return sources ? sources : build.sources; });
}

std::vector<EmbeddedHeader> headers_of(const call::CompileProgram& call) {
  std::vector<EmbeddedHeader> headers;
  if (call.input_headers == nullptr || call.header_include_names == nullptr) return headers;
  const LockedState state;
  for (cl_uint index = 0; index < call.num_input_headers; ++index) {
    const Program* header = state->find<Program>(call.input_headers[index]);
    const char* name = call.header_include_names[index];
    if (header != nullptr && name != nullptr) headers.push_back({name, header->source});
  }
  return headers;
}

std::shared_ptr<const Sources> linked_sources(const State& state, const call::LinkProgram& call, const Device& device) {
  if (call.input_programs == nullptr || call.num_input_programs == 0) return nullptr;
  auto linked = std::make_shared<Sources>();
  linked->link_options = call.options != nullptr ? call.options : "";
  for (cl_program handle : std::span(call.input_programs, call.num_input_programs)) {
    const Program* input = state.find<Program>(handle);
    const ProgramBuild* build = input != nullptr ? input->build_for(device) : nullptr;
    // Headers that were not kept when their unit was compiled may have changed since.
    if (build == nullptr || !build->sources || build->sources->depends_on_disk()) return nullptr;
    std::ranges::copy(build->sources->units, std::back_inserter(linked->units));
  }
  return linked;
}

/// A linked program first appears either in the link's callback or in its result.
void add_linked_program(BuildJob& job, cl_program handle) {
  const WritableState state;
  if (handle == nullptr || job.program->handle != nullptr) return;
  Program& program = state->edit(*job.program);
  program.handle = handle;
  program.made = job.call_stack;
  add_to(*state, program.shared_from_this(), "program");
}

bool is_build_failure(cl_int status) {
  return status == CL_BUILD_PROGRAM_FAILURE || status == CL_COMPILE_PROGRAM_FAILURE ||
         status == CL_LINK_PROGRAM_FAILURE;
}

bool rejects_options(cl_int status) {
  return status == CL_INVALID_BUILD_OPTIONS || status == CL_INVALID_COMPILER_OPTIONS ||
         status == CL_INVALID_LINKER_OPTIONS;
}

/// The application may delete the headers as soon as it has its program.
void keep_headers(const Program& program, const ProgramBuild& planned) {
  auto sources = planned.analysis->sources_with_headers(program.context->id());
  if (!sources) return;
  const WritableState state;
  std::ranges::find(state->edit(program).builds, planned.device, &ProgramBuild::device)->sources = std::move(sources);
}

void record_device_outcome(const BuildJob& job, const ProgramBuild& planned, cl_int status) {
  const auto get_info = driver().clGetProgramBuildInfo;
  cl_program program = job.program->id();
  cl_device_id device = planned.device->id();
  const auto told =
      program != nullptr ? query<cl_build_status>(get_info, program, device, CL_PROGRAM_BUILD_STATUS) : std::nullopt;
  const bool failed = told == CL_BUILD_ERROR || (status != CL_SUCCESS && told != CL_BUILD_SUCCESS);
  {
    const WritableState state;
    const auto build = std::ranges::find(state->edit(*job.program).builds, planned.device, &ProgramBuild::device);
    build->status = failed ? BuildStatus::failed : BuildStatus::succeeded;
  }
  if (failed) {
    check_and_report(BuildFailed{
        program != nullptr ? job.program.get() : nullptr, planned.device.get(), job.call_stack, status, planned.options,
        program != nullptr ? query_text(get_info, program, device, CL_PROGRAM_BUILD_LOG) : "", job.explained});
  } else if (planned.analysis && planned.sources->depends_on_disk()) {
    keep_headers(*job.program, planned);
  }
}

void record_build_outcome(BuildJob& job, cl_int status) {
  if (job.recorded.exchange(true)) return;
  if (status == CL_SUCCESS || is_build_failure(status) || rejects_options(status)) {
    for (const ProgramBuild& planned : job.builds) record_device_outcome(job, planned, status);
  } else {
    WritableState()->edit(*job.program).builds = job.before;
  }
}

struct BuildCallback {
  std::shared_ptr<BuildJob> job;
  void(CL_CALLBACK* function)(cl_program, void*);
  void* data;
};

void CL_CALLBACK on_build_done(cl_program program, void* data) {
  const std::unique_ptr<BuildCallback> callback(static_cast<BuildCallback*>(data));
  BuildJob& job = *callback->job;
  catch_exceptions([&] {
    add_linked_program(job, program);
    // A driver may hold the program's lock while it calls back from within the call, so the call records the outcome.
    const bool within_call = this_thread.frame != nullptr && this_thread.frame->id == job.call_stack.call;
    if (!within_call) record_build_outcome(job, CL_SUCCESS);
    WritableState()->edit(*job.program).lent = true;
  });
  call_application(callback->function, program, callback->data);
}

bool is_in_progress(const BuildJob& job) {
  return std::ranges::any_of(job.builds, [&](const ProgramBuild& build) {
    const auto told = query<cl_build_status>(driver().clGetProgramBuildInfo, job.program->id(), build.device->id(),
                                             CL_PROGRAM_BUILD_STATUS);
    return told != CL_BUILD_SUCCESS && told != CL_BUILD_ERROR;
  });
}

template <class Call>
typename Call::Result run_build(Call call, const Dispatch& next, const std::shared_ptr<BuildJob>& job) {
  if (!job) return call.forward(next);
  if (call.pfn_notify != nullptr) {
    call.user_data = new BuildCallback{job, call.pfn_notify, call.user_data};
    call.pfn_notify = on_build_done;
  }
  const auto result = call.forward(next);
  catch_exceptions([&] {
    cl_int status = CL_SUCCESS;
    if constexpr (std::is_same_v<Call, call::LinkProgram>) {
      status = *call.errcode_ret;
      add_linked_program(*job, result);
    } else {
      status = result;
    }
    if (call.pfn_notify == nullptr || status != CL_SUCCESS) return record_build_outcome(*job, status);
    const bool released_in_callback = LockedState()->find_object(job->program->handle) != job->program.get();
    if (!released_in_callback && !is_in_progress(*job)) record_build_outcome(*job, status);
  });
  return result;
}

template <class Call>
std::span<const cl_device_id> devices_of(const Call& call) {
  return {call.device_list, call.device_list != nullptr ? call.num_devices : 0};
}

std::shared_ptr<BuildJob> plan_link(const call::LinkProgram& call) {
  const WritableState state;
  auto program = std::make_shared<Program>();
  program->origin = ProgramOrigin::linked;
  program->opened_files = mark_of_opened_files();
  program->context = state->share<Context>(call.context);
  if (!program->context) return nullptr;
  for (const auto& device : program->context->devices) program->builds.push_back({device});
  return plan_build(*state, program, devices_of(call), call.options,
                    [&](const ProgramBuild& build) { return linked_sources(*state, call, *build.device); });
}

}  // namespace

cl_int forward(call::BuildProgram call, const Dispatch& next) {
  std::shared_ptr<BuildJob> job;
  catch_exceptions([&] { job = plan_from_source(call.program, devices_of(call), call.options, {}); });
  return run_build(call, next, job);
}

cl_int forward(call::CompileProgram call, const Dispatch& next) {
  std::shared_ptr<BuildJob> job;
  catch_exceptions([&] { job = plan_from_source(call.program, devices_of(call), call.options, headers_of(call)); });
  return run_build(call, next, job);
}

cl_program forward(call::LinkProgram call, const Dispatch& next) {
  std::shared_ptr<BuildJob> job;
  catch_exceptions([&] { job = plan_link(call); });
  return run_build(call, next, job);
}

}  // namespace clvet::track
