#include <algorithm>
#include <span>

#include "checks/check.hpp"
#include "checks/kernels/launch_wording.hpp"
#include "checks/svm/stored_pointers.hpp"
#include "checks/wording.hpp"
#include "common/base/text.hpp"
#include "layer/host/address_space/blocks.hpp"
#include "layer/host/address_space/heap_blocks.hpp"
#include "layer/model/addresses.hpp"
#include "layer/runtime/safe_memory.hpp"

namespace clvet::checks::svm_invalid_pointer {
namespace {

/// Describes a pointer among the arguments of an SVM or USM call.
struct Given {
  bool is_for_usm() const { return name_of(call).ends_with("INTEL"); }
  const char* family() const { return is_for_usm() ? "USM" : "SVM"; }
  const char* allocator() const { return is_for_usm() ? "cl*MemAllocINTEL" : "clSVMAlloc"; }

  CallId call;
  std::string name;
  const void* pointer;
  const Context& context;
};

bool has_svm(const Context& context) {
  return std::ranges::any_of(context.devices,
                             [](const auto& device) { return device->limits.svm != 0 || device->limits.usm; });
}

Finding& report_pointer(const Given& given, std::string_view problem, Findings& out) {
  return out.add("{} of {} {}", given.name, name_of(given.call), problem).distinguish(given.name);
}

/// Tells whether a user event holds back the allocation's clEnqueueSVMFree, so that it may still be used.
bool is_free_held_back(const Memory& freed) {
  return std::ranges::any_of(freed.storage->uses, [](const Use& use) {
    return use.call_stack.call == CallId::EnqueueSVMFree && Order::is_gated(use.position);
  });
}

Finding& report_freed(const Given& given, const Memory& freed, Findings& out) {
  return report_pointer(given, fmt::format("points into {}, which has been freed", freed.describe()), out)
      .detail("{}; the pointer is at offset {}", memory_text(freed), to_word(given.pointer) - freed.address())
      .see("freed", freed.released)
      .about(freed)
      .advise("free the allocation once, after its last use");
}

void report_null(const Given& given, bool may_be_host, const State& state, Findings& out) {
  if (state.failed_svm_allocation) {
    const std::string_view failed = name_of(state.failed_svm_allocation->call_stack.call);
    report_pointer(given, fmt::format("is NULL, as an earlier {} returned when it failed", failed), out)
        .see("failed", state.failed_svm_allocation->call_stack)
        .advise("test the result of {}", failed);
  } else if (!may_be_host) {
    report_pointer(given, "is NULL", out).advise("use memory from {} here", given.allocator());
  }
}

Finding& report_not_svm(const Given& given, Findings& out) {
  Finding& finding = report_pointer(given, fmt::format("is not in any {} allocation", given.family()), out);
  const std::optional<host::Block> block = host::find_block(given.pointer);
  return finding.detail("it is {}{}", given.pointer, block ? ", in " + block->describe() : "")
      .advise("use memory from {} here", given.allocator());
}

/// Where plain host memory is accepted too, an allocator may have reused the freed allocation's addresses. Returns
/// how sure it is that the pointer still means the allocation, or nothing if it more likely means host memory.
std::optional<Severity> severity_if_stale(const void* pointer, const Memory& freed) {
  if (!try_read<char>(pointer)) return Severity::error;
  if (const std::optional<host::Block> block = host::find_block(pointer)) {
    return block->freed && freed.is_usm() ? std::optional(Severity::error) : std::nullopt;
  }
  // When clvet cannot see the heap, only the exact address that the allocator returned counts as evidence.
  if (!host::sees_heap() && pointer != freed.handle) return std::nullopt;
  return Severity::warning;
}

void check_freed_or_host(const Given& given, const Memory& freed, Findings& out) {
  const std::optional<Severity> severity = severity_if_stale(given.pointer, freed);
  if (severity == Severity::error) report_freed(given, freed, out).refuses_call(CL_INVALID_VALUE);
  if (severity == Severity::warning)
    report_freed(given, freed, out).detail("unless other host memory has taken its place").as(Severity::warning);
}

/// Returns the allocation that the pointer points into, if that belongs to the right context.
const Memory* check_pointer(const Given& given, bool may_be_host, const State& state, Findings& out) {
  if (const Memory* allocation =
          may_be_host ? state.find_svm(given.pointer).get() : state.find_svm_or_its_end(given.pointer)) {
    if (allocation->context.get() == &given.context) return allocation;
    report_pointer(given,
                   fmt::format("points into {} of {}, but the call is in {}", allocation->describe(),
                               allocation->context->describe(), given.context.describe()),
                   out)
        .about(*allocation)
        .rule("{} allocation belongs to one context", allocation->is_usm() ? "a USM" : "an SVM");
    return nullptr;
  }
  if (!has_svm(given.context) || state.unmodelled.pointers) return nullptr;
  const bool host_allowed = may_be_host || given.context.has_system_svm();
  const Memory* freed = state.find_freed_svm(given.pointer);
  if (given.pointer == nullptr) {
    report_null(given, may_be_host, state, out);
  } else if (freed != nullptr && is_free_held_back(*freed)) {
    return nullptr;
  } else if (freed != nullptr && host_allowed) {
    check_freed_or_host(given, *freed, out);
  } else if (freed != nullptr) {
    report_freed(given, *freed, out).refuses_call(CL_INVALID_VALUE);
  } else if (!host_allowed) {
    report_not_svm(given, out)
        .rule("only a device with {} can use plain host memory", given.is_for_usm()
                                                                     ? "CL_DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL"
                                                                     : "CL_DEVICE_SVM_FINE_GRAIN_SYSTEM");
  }
  return nullptr;
}

void check_range(const Command& command, const SvmRange& range, const State& state, Findings& out) {
  const Given given{command.call_stack.call, range.argument, range.pointer, *command.queue->context};
  if (range.size == 0 && given.is_for_usm()) return;
  const Memory* allocation = check_pointer(given, range.may_be_host, state, out);
  if (allocation == nullptr) return;
  const ByteRange bytes = ByteRange::sized(to_word(range.pointer) - to_word(allocation->handle), range.size);
  if (bytes.end <= allocation->size) return;
  Finding& finding = report_pointer(
      given,
      fmt::format("runs {} past the end of {}", counted(bytes.end - allocation->size, "byte"), allocation->describe()),
      out);
  finding
      .detail("the call covers {} from offset {} of {}", counted(range.size, "byte"), bytes.begin,
              memory_text(*allocation))
      .about(*allocation);
  finding.extent = {allocation->describe(), allocation->size, static_cast<int64_t>(bytes.begin),
                    static_cast<int64_t>(std::min<uint64_t>(bytes.end, INT64_MAX))};
}

proof::ArgumentUse use_of(const Launch& launch, size_t index) {
  if (launch.proof_arguments[index].extent_known) return launch.verdict->uses[index];
  // The prover gives no footprint in memory of unknown extent, so it is asked about a vast allocation instead.
  std::vector<proof::Argument> arguments(launch.proof_arguments.begin(), launch.proof_arguments.end());
  arguments[index].extent_known = true;
  arguments[index].size = uint64_t{1} << 48;
  return launch.model().prove(launch.range, arguments)->uses[index];
}

/// Says how sure it is that the launch follows the argument's pointer. Returns nothing if it does not.
std::optional<Severity> severity_of_use(const Launch& launch, size_t index) {
  if (!launch.verdict) return launch.runs ? std::optional(Severity::warning) : std::nullopt;
  const proof::ArgumentUse use = use_of(launch, index);
  if (std::max(use.read.certainty, use.written.certainty) > Certainty::possible) return Severity::error;
  return use.read.bytes.empty() && use.written.bytes.empty() ? std::nullopt : std::optional(Severity::warning);
}

/// USM lets any value be set, as SYCL does with every pointer that a kernel captures. Only its use is wrong.
Finding* check_usm_argument(const Given& given, const Launch& launch, size_t index, const State& state, Findings& out) {
  if (state.unmodelled.pointers) return nullptr;
  const Memory* freed = launch.arguments()[index].memory();
  std::optional<Severity> of_pointer = Severity::error;
  if (freed == nullptr) {
    freed = state.find_freed_svm(given.pointer);
    if (given.context.has_system_svm())
      of_pointer = freed != nullptr ? severity_if_stale(given.pointer, *freed) : std::nullopt;
  }
  const std::optional<Severity> of_use = of_pointer ? severity_of_use(launch, index) : std::nullopt;
  if (!of_use) return nullptr;

  Finding& finding = freed != nullptr ? report_freed(given, *freed, out) : report_not_svm(given, out);
  if (of_use != Severity::error) finding.detail("unless the kernel never follows this pointer").as(Severity::warning);
  if (of_pointer != Severity::error)
    finding.detail("unless other host memory has taken its place").as(Severity::warning);
  if (finding.severity == Severity::error && freed != nullptr) finding.refuses_call(CL_INVALID_KERNEL_ARGS);
  return &finding;
}

void check_launch(const Launch& launch, const State& state, Findings& out) {
  const Kernel& kernel = *launch.kernel;
  for (size_t index = 0; index < launch.arguments().size(); ++index) {
    const KernelArgument& argument = launch.arguments()[index];
    if (argument.kind != KernelArgument::Kind::svm || (argument.object && !argument.object->destroyed)) continue;
    // If a new allocation has the same address, the launch is the same as after a fresh clSetKernelArgSVMPointer.
    if (state.find_by_address(argument.svm_pointer)) continue;
    if (argument.object && is_free_held_back(*argument.memory())) continue;

    const std::string name = fmt::format("kernel '{}': {}", *kernel.name, kernel.describe_argument(index));
    Finding* finding = nullptr;
    if (argument.setter.call == CallId::SetKernelArgMemPointerINTEL) {
      finding = check_usm_argument({argument.setter.call, name, argument.svm_pointer, *kernel.context}, launch, index,
                                   state, out);
    } else if (argument.object) {
      finding =
          &report_freed({launch.call_stack.call, name, argument.svm_pointer, *kernel.context}, *argument.memory(), out);
      finding->refuses_call(CL_INVALID_KERNEL_ARGS);
    }
    if (finding != nullptr) finding->see("argument set", argument.call_stack).in_kernel(kernel);
  }
}

void on_command(const Command& command, const State& state, Findings& out) {
  for (const SvmRange& range : command.svm_ranges) check_range(command, range, state, out);
  if (command.launch) check_launch(*command.launch, state, out);
}

void on_observed(const TwinObserved& seen, const State& state, Findings& out) {
  if (seen.what.kind != twin_abi::Kind::undeclared_svm) return;
  const Launch& launch = seen.launch;
  const Memory* freed = find_freed_before(launch, state, seen.what.first);
  if (freed == nullptr) return;
  const proof::Fault fault = fault_at_address(seen);
  const AccessSite& access = launch.access(fault.site);
  Finding& finding = out.add("kernel '{}' {} {} after it was freed", *launch.kernel->name,
                             access.writes ? "writes" : "reads", freed->describe());
  locate(finding, launch, access.span, describe_access(launch, fault), Evidence::device);
  describe_address(finding, seen.what.first, *freed);
  describe_witness(finding, launch, fault);
  finding.see("freed", freed->released).advise("free the allocation once, after its last use");
}

void check_free(const Given& given, const State& state, Findings& out) {
  if (given.pointer == nullptr || !has_svm(given.context)) return;
  const Memory* allocation = state.find_svm(given.pointer).get();
  if (allocation != nullptr && allocation->handle == given.pointer) {
    check_pointer(given, false, state, out);
  } else if (allocation != nullptr) {
    const uint64_t offset = to_word(given.pointer) - to_word(allocation->handle);
    report_pointer(given, fmt::format("is {} past the start of {}", counted(offset, "byte"), allocation->describe()),
                   out)
        .detail("{}", memory_text(*allocation))
        .about(*allocation)
        .advise("free the pointer that {} returned", name_of(allocation->made.call))
        .refuses_call(CL_INVALID_VALUE);
  } else if (state.unmodelled.pointers) {
    return;
  } else if (const Memory* freed = state.find_freed_svm(given.pointer)) {
    report_freed(given, *freed, out).refuses_call(CL_INVALID_VALUE);
  } else {
    report_not_svm(given, out).refuses_call(CL_INVALID_VALUE);
  }
}

void on_free(const call::SVMFree& call, const State& state, Findings& out) {
  check_free({call.kId, "svm_pointer", call.svm_pointer, *state.find<Context>(call.context)}, state, out);
}

template <class Call>
void on_usm_free(const Call& call, const State& state, Findings& out) {
  check_free({call.kId, "ptr", call.ptr, *state.find<Context>(call.context)}, state, out);
}

void on_enqueued_free(const call::EnqueueSVMFree& call, const State& state, Findings& out) {
  if (call.svm_pointers == nullptr || call.pfn_free_func != nullptr) return;
  const Context& context = *state.find<Queue>(call.command_queue)->context;
  const std::span<void* const> pointers(call.svm_pointers, call.num_svm_pointers);
  for (size_t index = 0; index < pointers.size(); ++index) {
    const Given given{call.kId, fmt::format("svm_pointers[{}]", index), pointers[index], context};
    check_free(given, state, out);
    if (given.pointer == nullptr || std::ranges::count(pointers.first(index), given.pointer) == 0) continue;
    report_pointer(given, "is in the list twice, and so would be freed twice", out).refuses_call(CL_INVALID_VALUE);
  }
}

template <class Call>
void on_set_argument(const Call& call, const State& state, Findings& out) {
  const Kernel& kernel = *state.find<Kernel>(call.kernel);
  const Memory* allocation = state.find_svm(call.arg_value).get();
  if (call.arg_value == nullptr || (allocation != nullptr && allocation->context == kernel.context)) return;
  if (allocation == nullptr && Call::kId == CallId::SetKernelArgMemPointerINTEL) return;  // The launch is checked.
  const std::string name = fmt::format("kernel '{}': {}", *kernel.name, kernel.describe_argument(call.arg_index));
  check_pointer({call.kId, name, call.arg_value, *kernel.context}, false, state, out);
}

void on_set_address(const call::SetKernelArgDevicePointerEXT& call, const State& state, Findings& out) {
  const auto* pointer = reinterpret_cast<const void*>(call.arg_value);
  if (pointer == nullptr || state.unmodelled.pointers || state.find_by_address_or_its_end(pointer) != nullptr) return;
  const Kernel& kernel = *state.find<Kernel>(call.kernel);
  const std::string name = fmt::format("kernel '{}': {}", *kernel.name, kernel.describe_argument(call.arg_index));
  report_pointer({call.kId, name, pointer, *kernel.context}, "is not the device address of any live buffer", out)
      .detail("it is {}", pointer)
      .as(Severity::warning)
      .advise("make the buffer with CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT, and ask it for CL_MEM_DEVICE_ADDRESS_EXT");
}

void on_declare(const call::SetKernelExecInfo& call, const State& state, Findings& out) {
  const bool lists_allocations =
      call.param_name == CL_KERNEL_EXEC_INFO_SVM_PTRS || call.param_name == CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL;
  if (!lists_allocations || call.param_value == nullptr) return;
  const Context& context = *state.find<Kernel>(call.kernel)->context;
  const std::span pointers(static_cast<const void* const*>(call.param_value), call.param_value_size / sizeof(void*));
  for (size_t index = 0; index < pointers.size() && out.list.empty(); ++index) {
    if (pointers[index] == nullptr) continue;
    check_pointer({call.kId, fmt::format("param_value[{}]", index), pointers[index], context}, false, state, out);
  }
}

}  // namespace

void listen(Listener& listener) {
  listener.on(on_command);
  listener.on(on_observed);
  listener.on(on_free);
  listener.on(on_enqueued_free);
  listener.on(on_usm_free<call::MemFreeINTEL>);
  listener.on(on_usm_free<call::MemBlockingFreeINTEL>);
  listener.on_every(on_set_argument<call::SetKernelArgSVMPointer>);
  listener.on_every(on_set_argument<call::SetKernelArgMemPointerINTEL>);
  listener.on(on_set_address);
  listener.on(on_declare);
}

}  // namespace clvet::checks::svm_invalid_pointer
