#include <algorithm>

#include "checks/host_memory/host_range.hpp"
#include "common/base/text.hpp"
#include "layer/host/address_space/heap_blocks.hpp"
#include "layer/host/address_space/memory_uses.hpp"
#include "layer/host/address_space/pages.hpp"
#include "layer/runtime/modules.hpp"

namespace clvet::checks::host_ptr_freed {
namespace {

constexpr const char* kTransferRule = "the memory of a non-blocking transfer must stay valid until it is complete";
constexpr const char* kObjectRule =
    "the memory of a CL_MEM_USE_HOST_PTR object must stay valid until the object is released and its commands are "
    "complete";

// These are in the order of Deallocation.
constexpr const char* kCalls[] = {"free", "realloc", "munmap", "mremap"};
constexpr const char* kVerbs[] = {"freed", "reallocated", "unmapped", "remapped"};

void check_before_call(const HostRange& range, const State&, Findings& out) {
  const auto block = host::find_block(range.pointer);
  if (block && block->freed) {
    out.add("{} {} {} of host memory that was freed", range.call, range.verb(), counted(range.size, "byte"))
        .detail("the pointer lies {} into {}, which was freed or reallocated before this call",
                counted(range.address() - block->bytes.begin, "byte"), block->describe())
        .see("memory freed", host::stack_of_free(block->bytes.begin), "free");
  } else if (block && block->kind == host::Block::Kind::stack && host::find_stack_place(range.address()).dangling) {
    out.add("{} {} {} in the stack frame of a function that has returned", range.call, range.verb(),
            counted(range.size, "byte"))
        .advise("a pointer to a local variable must not outlive its function; allocate the memory instead");
  } else if (!block && host::is_inaccessible(range.address())) {
    out.add("{} {} {} of host memory that is not mapped", range.call, range.verb(), counted(range.size, "byte"))
        .detail("the memory at {:#x} was freed or unmapped before this call, or the pointer was never valid",
                range.address());
  }
}

/// DPC++ frees the memory of its own idle buffers just before it releases them, which its user cannot change.
bool is_by_sycl_runtime(CallStack call_stack) {
  return std::ranges::any_of(addresses_of(call_stack.id), [](uintptr_t address) {
    const std::optional<host::Module> module = host::find_module(address);
    return module && base_name(module->name).starts_with("libsycl.");
  });
}

void on_deallocated(const DeallocatedInUse& event, const State& state, Findings& out) {
  const auto index = static_cast<size_t>(event.kind);
  const HostMemoryUse& use = event.use;
  const std::string user =
      use.memory ? use.memory->describe() : fmt::format("a non-blocking {}", name_of(use.call_stack.call));
  Finding& finding =
      out.add("{} of host memory {} {} while {} still uses {}", counted(event.bytes.size(), "byte"),
              event.bytes.size() == 1 ? "is" : "are", kVerbs[index], user, event.bytes.size() == 1 ? "it" : "them");
  finding.at(event.call_stack).call = kCalls[index];
  if (!use.memory) {
    finding
        .detail("the transfer {} {} there, and nothing has waited for it", use.writes ? "writes" : "reads",
                counted(use.bytes.size(), "byte"))
        .rule("{}", kTransferRule)
        .advise("wait for the transfer's event or call clFinish first, or make the transfer blocking")
        .see("transfer enqueued", use.call_stack);
    return;
  }
  finding
      .detail("{} has {}, and was made over this memory with CL_MEM_USE_HOST_PTR", user,
              counted(use.memory->size, "byte"))
      .about(*use.memory);
  if (const Use* command = use.unfinished_use(state)) {
    finding.detail("nothing has waited for {}, which uses it", describe(*command))
        .see("command enqueued", command->call_stack);
  } else {
    finding.detail("no command uses it now, so this does no harm if none does later")
        .as(is_by_sycl_runtime(event.call_stack) ? Severity::note : Severity::warning);
  }
  finding.rule("{}", kObjectRule);
  if (use.memory->destroyed) {
    finding.see(user + " released", use.memory->released)
        .advise("a release does not wait: call clFinish first, or free in a clSetMemObjectDestructorCallback");
  } else {
    finding.advise("release {} and all that was made from it first, or create it with CL_MEM_COPY_HOST_PTR", user);
  }
}

template <class Event>
void check_frames_of_commands(const Event& /*event*/, const State& state, Findings& out) {
  for (const host::StackMemoryUse& use : host::memory_uses(state).on_stacks()) {
    if (state.order.is_complete(use.tick) || !use.frame.has_returned()) continue;
    out.add("a function has returned while {} still uses {} of its stack frame", name_of(use.call_stack.call),
            counted(use.bytes.size(), "byte"))
        .detail("the memory is a local variable, and nothing waited for the command before its function returned")
        .rule("{}", "host memory must stay valid until the commands that use it are complete")
        .advise("wait for the command before returning, or use memory that outlives the function")
        .at(use.call_stack)
        .see("noticed by", this_thread.frame != nullptr ? this_thread.frame->call_stack() : CallStack());
  }
}

void check_frame_of_object(const Command& command, const Access& access, Findings& out) {
  const auto* local = access.storage().attached.find<host::OnStack>();
  if (local == nullptr || !local->frame.has_returned()) return;
  out.add("{} uses {}, whose host memory is in the stack frame of a function that has returned", command.describe(),
          access.memory->describe())
      .detail("{} has {}, and was made over a local variable with CL_MEM_USE_HOST_PTR", access.memory->describe(),
              counted(access.memory->size, "byte"))
      .rule("{}", kObjectRule)
      .advise("create it with CL_MEM_COPY_HOST_PTR, or over memory that outlives the function")
      .about(*access.memory);
}

void check_lost_memory(const Command& command, const Access& access, Findings& out) {
  const auto* lost = access.storage().attached.find<LostHostMemory>();
  // Unmapping what was only read touches nothing.
  if (lost == nullptr || (command.unmaps && !access.writes)) return;
  const Memory& memory = *access.memory;
  if (!lost->bytes.overlaps(ByteRange::sized(to_word(memory.host_pointer), memory.size))) return;
  const auto index = static_cast<size_t>(lost->kind);
  out.add("{} uses {}, whose host memory was {}", command.describe(), memory.describe(), kVerbs[index])
      .detail("{} has {}, and was made over that memory with CL_MEM_USE_HOST_PTR", memory.describe(),
              counted(memory.size, "byte"))
      .rule("{}", kObjectRule)
      .advise("keep the memory until the object is released, or create it with CL_MEM_COPY_HOST_PTR")
      .see(fmt::format("memory {}", kVerbs[index]), lost->call_stack, kCalls[index])
      .about(memory);
}

void check_memory_of_objects(const Command& command, const State&, Findings& out) {
  const Memory* checked = nullptr;
  for (const Access& access : command.accesses) {
    if (access.memory->host_pointer == nullptr || access.memory.get() == checked) continue;
    checked = access.memory.get();
    check_frame_of_object(command, access, out);
    check_lost_memory(command, access, out);
  }
}

}  // namespace

void listen(Listener& listener) {
  listen_to_host_ranges<check_before_call>(listener);
  listener.on(on_deallocated);
  listener.on(check_frames_of_commands<HandlesUsed>);
  listener.on(check_frames_of_commands<CallRepeated>);
  listener.on(check_memory_of_objects);
}

}  // namespace clvet::checks::host_ptr_freed
