#include <algorithm>
#include <span>

#include "checks/check.hpp"
#include "checks/wording.hpp"
#include "common/base/text.hpp"
#include "layer/host/address_space/blocks.hpp"
#include "layer/host/address_space/heap_blocks.hpp"
#include "layer/runtime/safe_memory.hpp"

namespace clvet::checks::svm_invalid_pointer {
namespace {

/// Describes a pointer among the arguments of an SVM call.
struct Given {
  CallId call;
  std::string name;
  const void* pointer;
  const Context& context;
};

bool has_svm(const Context& context) {
  return std::ranges::any_of(context.devices, [](const auto& device) { return device->limits.svm != 0; });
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
      .detail("{}; the pointer is at offset {}", memory_text(freed), to_word(given.pointer) - to_word(freed.handle))
      .see("freed", freed.released)
      .about(freed)
      .advise("free the allocation once, after its last use");
}

void report_null(const Given& given, bool may_be_host, const State& state, Findings& out) {
  if (state.failed_svm_allocation) {
    report_pointer(given, "is NULL, as an earlier clSVMAlloc returned when it failed", out)
        .see("failed", state.failed_svm_allocation->call_stack)
        .advise("test the result of clSVMAlloc");
  } else if (!may_be_host) {
    report_pointer(given, "is NULL", out).advise("use memory from clSVMAlloc here");
  }
}

Finding& report_not_svm(const Given& given, Findings& out) {
  Finding& finding = report_pointer(given, "is not in any SVM allocation", out);
  const std::optional<host::Block> block = host::find_block(given.pointer);
  return finding.detail("it is {}{}", given.pointer, block ? ", in " + block->describe() : "")
      .advise("use memory from clSVMAlloc here");
}

/// Where the call accepts plain host memory too, an allocator may have reused the freed allocation's addresses.
void check_freed_or_host(const Given& given, const Memory& freed, Findings& out) {
  const bool readable = try_read<char>(given.pointer).has_value();
  if (!readable) {
    report_freed(given, freed, out).refuses_call(CL_INVALID_VALUE);
    return;
  }
  if (host::find_block(given.pointer)) return;
  // When clvet cannot see the heap, only the exact address that clSVMAlloc returned counts as evidence.
  if (!host::sees_heap() && given.pointer != freed.handle) return;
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
        .rule("an SVM allocation belongs to one context");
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
    report_not_svm(given, out).rule("only a device with CL_DEVICE_SVM_FINE_GRAIN_SYSTEM can use plain host memory");
  }
  return nullptr;
}

void check_range(const Command& command, const SvmRange& range, const State& state, Findings& out) {
  const Given given{command.call_stack.call, range.argument, range.pointer, *command.queue->context};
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

void check_launch(const Launch& launch, const State& state, Findings& out) {
  const Kernel& kernel = *launch.kernel;
  for (size_t index = 0; index < launch.arguments().size(); ++index) {
    const KernelArgument& argument = launch.arguments()[index];
    if (argument.kind != KernelArgument::Kind::svm || !argument.object || !argument.object->destroyed) continue;
    // If a new allocation has the same address, the launch is the same as after a fresh clSetKernelArgSVMPointer.
    if (state.find_svm(argument.svm_pointer) || is_free_held_back(*argument.memory())) continue;
    const std::string name = fmt::format("kernel '{}': {}", *kernel.name, kernel.describe_argument(index));
    report_freed({this_thread.frame->id, name, argument.svm_pointer, *kernel.context}, *argument.memory(), out)
        .see("argument set", argument.call_stack)
        .in_kernel(kernel)
        .refuses_call(CL_INVALID_KERNEL_ARGS);
  }
}

void on_command(const Command& command, const State& state, Findings& out) {
  for (const SvmRange& range : command.svm_ranges) check_range(command, range, state, out);
  if (command.launch) check_launch(*command.launch, state, out);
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
        .advise("free the pointer that clSVMAlloc returned")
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

void on_set_argument(const call::SetKernelArgSVMPointer& call, const State& state, Findings& out) {
  const Kernel& kernel = *state.find<Kernel>(call.kernel);
  const Memory* allocation = state.find_svm(call.arg_value).get();
  if (call.arg_value == nullptr || (allocation != nullptr && allocation->context == kernel.context)) return;
  const std::string name = fmt::format("kernel '{}': {}", *kernel.name, kernel.describe_argument(call.arg_index));
  check_pointer({call.kId, name, call.arg_value, *kernel.context}, false, state, out);
}

void on_declare(const call::SetKernelExecInfo& call, const State& state, Findings& out) {
  if (call.param_name != CL_KERNEL_EXEC_INFO_SVM_PTRS || call.param_value == nullptr) return;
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
  listener.on(on_free);
  listener.on(on_enqueued_free);
  listener.on(on_set_argument);
  listener.on(on_declare);
}

}  // namespace clvet::checks::svm_invalid_pointer
