#include "layer/track/kernels.hpp"

#include <cxxabi.h>

#include <algorithm>
#include <cstdlib>
#include <span>

#include "layer/report/tally.hpp"
#include "layer/runtime/driver_query.hpp"
#include "layer/runtime/settings.hpp"
#include "layer/track/analysis/analysis.hpp"
#include "layer/track/discovery.hpp"
#include "layer/track/internal/bindings.hpp"
#include "layer/track/internal/writable_state.hpp"

namespace clvet::track {
namespace {

bool groups_must_be_uniform(const Program& program, const ProgramBuild& build) {
  const DeviceLimits& limits = build.device->limits;
  const bool has_arm_extension = limits.has_extension("cl_arm_non_uniform_work_group_size");
  if (!limits.non_uniform_groups && !has_arm_extension) return true;
  if (program.origin != ProgramOrigin::source) return false;
  const auto has = [&](const char* option) { return build.options.find(option) != std::string::npos; };
  if (has_arm_extension && has("-cl-arm-non-uniform-work-group-size")) return false;
  if (!limits.non_uniform_groups) return true;
  return has("-cl-uniform-work-group-size") || !(has("-cl-std=CL2") || has("-cl-std=CL3") || has("++"));
}

Unchecked::Cause why_no_source(ProgramOrigin origin) {
  using enum Unchecked::Cause;
  switch (origin) {
    case ProgramOrigin::binary:
      return binary_without_source;
    case ProgramOrigin::intermediate:
      return intermediate_language;
    case ProgramOrigin::built_in:
      return built_in;
    case ProgramOrigin::linked:
      return linked_without_source;
    default:
      return made_out_of_sight;
  }
}

OrUnchecked<std::shared_ptr<const KernelModel>> find_model(const Kernel& kernel, Analysis* analysis) {
  if (settings().mode == Mode::api) return Unchecked{Unchecked::Cause::api_mode};
  if (analysis == nullptr) return Unchecked{why_no_source(kernel.program().origin)};
  auto found = analysis->model_of(kernel.symbol, kernel.context->id());
  const auto* model = std::get_if<std::shared_ptr<const KernelModel>>(&found);
  const bool counts_differ = model != nullptr && (*model)->info.declared_parameters().size() != kernel.parameter_count;
  return counts_differ ? Unchecked{Unchecked::Cause::parameter_count} : found;
}

/// SYCL names a kernel after the mangled name of a type.
std::string demangled_kernel_name(const std::string& symbol) {
  constexpr std::string_view kOfType = "typeinfo name for ";
  const std::unique_ptr<char, decltype(&std::free)> text(
      symbol.starts_with("_Z") ? abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr) : nullptr, std::free);
  if (!text) return symbol;
  const std::string_view name = text.get();
  return std::string(name.starts_with(kOfType) ? name.substr(kOfType.size()) : name);
}

std::vector<ProgramBuild> builds_of(const Program& program) {
  const LockedState lock;
  return program.builds;
}

std::optional<KernelTarget> read_target(cl_kernel handle, const Kernel& kernel, const ProgramBuild& build) {
  const ProgramOrigin origin = kernel.program().origin;
  const bool needs_build = origin == ProgramOrigin::source || origin == ProgramOrigin::linked;
  if (build.status == ProgramBuild::Status::failed) return std::nullopt;
  if (build.status == ProgramBuild::Status::none && needs_build) return std::nullopt;

  const auto get_info = driver().clGetKernelWorkGroupInfo;
  cl_device_id device = build.device->id();
  KernelTarget target;
  target.device = build.device;
  target.max_group_size = query<size_t>(get_info, handle, device, CL_KERNEL_WORK_GROUP_SIZE).value_or(0);
  target.required_group_size = query<std::array<size_t, 3>>(get_info, handle, device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE)
                                   .value_or(std::array<size_t, 3>{});
  target.own_local_memory = query<cl_ulong>(get_info, handle, device, CL_KERNEL_LOCAL_MEM_SIZE).value_or(0);
  target.uniform_groups = groups_must_be_uniform(kernel.program(), build);
  target.analysis = build.analysis;
  target.model_or_reason = find_model(kernel, build.analysis.get());
  return target;
}

const KernelInfo* common_signature(const std::vector<KernelTarget>& targets) {
  const auto alike = [](const Parameter& a, const Parameter& b) {
    return a.kind == b.kind && a.space == b.space && a.type.size == b.type.size && a.type.number == b.type.number;
  };
  for (const KernelTarget& target : targets) {
    if (target.model() == nullptr) return nullptr;
    if (!std::ranges::equal(target.model()->info.parameters, targets[0].model()->info.parameters, alike))
      return nullptr;
  }
  return targets.empty() ? nullptr : &targets[0].model()->info;
}

void read_qualifiers(cl_kernel handle, Kernel& kernel) {
  if (kernel.targets.empty() || kernel.targets[0].device->limits.version < 120) return;
  for (cl_uint index = 0; index < kernel.parameter_count; ++index) {
    const auto qualifier = query<cl_uint>(driver().clGetKernelArgInfo, handle, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER);
    if (!qualifier) return kernel.qualifiers.clear();
    kernel.qualifiers.push_back(*qualifier);
  }
}

}  // namespace

std::shared_ptr<Kernel> read_kernel(cl_kernel handle) {
  const auto get_info = driver().clGetKernelInfo;
  const auto program =
      known_or_discovered<Program>(query<void*>(get_info, handle, CL_KERNEL_PROGRAM).value_or(nullptr));
  if (!program) return nullptr;

  auto kernel = std::make_shared<Kernel>();
  kernel->parent = program;
  kernel->context = program->context;
  kernel->symbol = query_text(get_info, handle, CL_KERNEL_FUNCTION_NAME);
  kernel->tally = &tally_of(demangled_kernel_name(kernel->symbol));
  kernel->name = &kernel->tally->name;
  kernel->selected = settings().checks_kernel(*kernel->name) || settings().checks_kernel(kernel->symbol);
  kernel->parameter_count = query<cl_uint>(get_info, handle, CL_KERNEL_NUM_ARGS).value_or(0);
  kernel->history.resize(kernel->parameter_count);

  // Whatever made this kernel may have set its arguments too.
  const CallId maker = this_thread.frame != nullptr ? this_thread.frame->id : CallId::none;
  const bool is_fresh = maker == CallId::CreateKernel || maker == CallId::CreateKernelsInProgram;
  const KernelArgument initial{is_fresh ? KernelArgument::Kind::unset : KernelArgument::Kind::opaque};
  kernel->bindings =
      std::make_shared<KernelBindings>(KernelBindings{{}, std::vector(kernel->parameter_count, initial)});

  for (const ProgramBuild& build : builds_of(*program)) {
    if (auto target = read_target(handle, *kernel, build)) kernel->targets.push_back(std::move(*target));
  }
  kernel->signature = common_signature(kernel->targets);
  if (kernel->signature == nullptr) read_qualifiers(handle, *kernel);
  return kernel;
}

void record(const call::CreateKernel&, cl_kernel kernel) { discover_created(kernel, ObjectType::kernel); }

void record(const call::CreateKernelsInProgram& call, cl_int) {
  if (call.kernels == nullptr) return;
  for (cl_kernel kernel : std::span(call.kernels, std::min(call.num_kernels, *call.num_kernels_ret))) {
    discover_created(kernel, ObjectType::kernel);
  }
}

void record(const call::CloneKernel& call, cl_kernel handle) {
  auto clone = std::make_shared<Kernel>();
  {
    const LockedState state;
    const Kernel* source = state->find<Kernel>(call.source_kernel);
    if (source == nullptr) return;
    clone->parent = source->parent;
    clone->context = source->context;
    static_cast<KernelFunction&>(*clone) = *source;
    clone->bindings = source->bindings;
    clone->history = source->history;
  }
  for (ArgumentHistory& argument : clone->history) {
    argument.thread = 0;
    argument.displaced.clear();
  }
  add_created(clone, "kernel", handle);
}

cl_int forward(call::GetKernelSuggestedLocalWorkSize call, const Dispatch& next) {
  const cl_int status = call.forward(next);
  const auto queue = LockedState()->share<Queue>(call.command_queue);
  if (status != CL_INVALID_OPERATION || !queue) return status;
  auto* platform = static_cast<cl_platform_id>(queue->device->platform->handle);
  void* function = next.clGetExtensionFunctionAddressForPlatform(platform, "clGetKernelSuggestedLocalWorkSizeKHR");
  if (function == nullptr) return status;
  Dispatch with_extension = next;
  with_extension.clGetKernelSuggestedLocalWorkSize =
      reinterpret_cast<decltype(next.clGetKernelSuggestedLocalWorkSize)>(function);
  return call.forward(with_extension);
}

void apply_exec_info(const call::SetKernelExecInfo& call, KernelDeclarations& declarations) {
  if (names_pointer_list(call.param_name)) {
    const auto* pointers = static_cast<const void* const*>(call.param_value);
    const size_t count = pointers != nullptr ? call.param_value_size / sizeof(void*) : 0;
    declarations.declared[call.param_name].assign(pointers, pointers + count);
    return;
  }
  // Drivers take a flag of any size, and some read only its first byte.
  const auto is_set = [&] {
    return call.param_value != nullptr && *static_cast<const uint8_t*>(call.param_value) != 0;
  };
  for (const auto& [kind, name] : kIndirectAccessNames) {
    if (name != call.param_name) continue;
    const uint8_t bit = KernelDeclarations::bit_of(kind);
    declarations.indirect_access = is_set() ? declarations.indirect_access | bit : declarations.indirect_access & ~bit;
    return;
  }
  if (call.param_name == CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM) {
    declarations.declared_system_svm = is_set();
  } else {
    declarations.reaches_undeclared = true;
  }
}

void record(const call::SetKernelExecInfo& call, cl_int) {
  const WritableState state;
  Kernel* kernel = state->find<Kernel>(call.kernel);
  if (kernel == nullptr) return;
  KernelDeclarations declarations = *kernel->bindings;
  apply_exec_info(call, declarations);
  // SYCL says the same again before each launch.
  if (declarations == *kernel->bindings) return;
  static_cast<KernelDeclarations&>(edit_bindings(*state, *kernel)) = std::move(declarations);
  ++kernel->changes;
}

}  // namespace clvet::track
