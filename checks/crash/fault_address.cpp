#include "checks/crash/fault_address.hpp"

#include <csignal>

#include "common/base/text.hpp"
#include "layer/host/address_space/memory_uses.hpp"
#include "layer/host/address_space/pages.hpp"

namespace clvet::checks {
namespace {

constexpr uint64_t kNullReach = 64 << 10;
constexpr uint64_t kOverrunReach = 1 << 20;
constexpr uint64_t kBelowStackPointer = 4096;  // Pushes, the red zone and stack probes reach this far.
constexpr uint64_t kLargestFrame = uint64_t{1} << 30;

ByteRange mapped_bytes(const Mapping& mapping) { return mapping.host_region.hull().shifted(to_word(mapping.pointer)); }

bool explain_svm(uintptr_t address, const State& state, Finding& finding) {
  const auto* pointer = reinterpret_cast<const void*>(address);
  const Memory* live = state.find_svm(pointer).get();
  const Memory* allocation = live != nullptr ? live : state.find_freed_svm(pointer);
  if (allocation == nullptr) return false;
  finding
      .detail("the address lies {} into {} of {}{}", counted(address - to_word(allocation->handle), "byte"),
              allocation->describe(), counted(allocation->size, "byte"), live != nullptr ? "" : ", which was freed")
      .about(*allocation)
      .see(allocation->describe() + " freed", allocation->released);
  if (live != nullptr && live->is_coarse_grained()) finding.advise("the host must map SVM before it touches it");
  if (live != nullptr && live->usm == UsmKind::device)
    finding.advise("the host cannot touch device memory: copy it, or use a shared allocation");
  return true;
}

bool explain_mapping(const Crash& crash, Finding& finding) {
  const uintptr_t address = crash.fatal.address;
  const auto found = std::ranges::find_if(
      crash.mappings, [&](const auto& mapping) { return mapped_bytes(*mapping).contains(address); });
  if (found == crash.mappings.end()) return false;
  const Mapping& mapping = **found;
  const auto memory = mapping.memory.lock();
  const std::string name = mapping.memory_label.text();
  finding
      .detail("the address lies {} into a mapping of {} of {}{}", counted(address - to_word(mapping.pointer), "byte"),
              counted(mapped_bytes(mapping).size(), "byte"), name, mapping.open ? "" : ", which was unmapped")
      .about(*memory)
      .see("mapped", mapping.mapped)
      .see("unmapped", mapping.unmapped);
  if (memory->destroyed) finding.detail("{} was released", name).see(name + " released", memory->released);
  if (memory->destroyed || !mapping.open)
    finding.advise("a mapped pointer is good only until its unmap; copy the data first");
  return true;
}

bool explain_host_memory(uintptr_t address, const State& state, Finding& finding) {
  const auto uses = host::memory_uses(state).open_over(ByteRange::sized(address, 1), state);
  if (uses.empty()) return false;
  const HostMemoryUse& use = *uses.front();
  const std::string user =
      use.memory ? use.memory->describe() : fmt::format("an unfinished {}", name_of(use.call_stack.call));
  finding.detail("the address lies {} into the {} of host memory that {} uses",
                 counted(address - use.bytes.begin, "byte"), counted(use.bytes.size(), "byte"), user);
  finding.see("memory given", use.call_stack)
      .advise("that memory was freed too early, or is smaller than the call was told");
  return true;
}

bool explain_overrun(const Crash& crash, const State& state, Finding& finding) {
  const uintptr_t address = crash.fatal.address;
  const auto is_overrun = [&](ByteRange bytes) { return address >= bytes.end && address - bytes.end < kOverrunReach; };
  for (const auto& mapping : crash.mappings) {
    if (!mapping->open || !is_overrun(mapped_bytes(*mapping))) continue;
    finding
        .detail("the address lies {} past the end of a mapping of {} of {}",
                counted(address - mapped_bytes(*mapping).end, "byte"), counted(mapped_bytes(*mapping).size(), "byte"),
                mapping->memory_label.text())
        .see("mapped", mapping->mapped);
    return true;
  }
  const auto next = state.svm_allocations().upper_bound(address);
  if (next == state.svm_allocations().begin()) return false;
  const auto& [start, allocation] = *std::prev(next);
  if (!is_overrun(ByteRange::sized(start, allocation->size))) return false;
  finding
      .detail("the address lies {} past the end of {} of {}", counted(address - start - allocation->size, "byte"),
              allocation->describe(), counted(allocation->size, "byte"))
      .about(*allocation);
  return true;
}

}  // namespace

/// Tells whether the stack pointer itself has left the stack, or is about to.
bool is_stack_overflow(const FatalSignal& fatal) {
  const uint64_t above = fatal.address + kBelowStackPointer - fatal.stack_pointer;
  if (fatal.signal != SIGSEGV || fatal.code <= 0 || fatal.access == CpuAccess::execute) return false;
  return above < 2 * kBelowStackPointer || (above < kLargestFrame && host::is_inaccessible(fatal.stack_pointer));
}

void explain_fault_address(const Crash& crash, const State& state, Finding& finding) {
  const uintptr_t address = crash.fatal.address;
  if (is_stack_overflow(crash.fatal)) {
    finding.detail("the address lies beyond the end of the thread's stack")
        .advise("{}", crash.on_driver_thread
                          ? "on a CPU device, private arrays lie on this stack: make them smaller, or the work-group"
                          : "look for endless recursion, and allocate large local arrays on the heap");
  } else if (address < kNullReach) {
    finding.detail("{}", address == 0 ? "the pointer is NULL"
                                      : fmt::format("the address is NULL plus {}", counted(address, "byte")));
  } else if (!explain_svm(address, state, finding) && !explain_mapping(crash, finding) &&
             !explain_host_memory(address, state, finding) && !explain_overrun(crash, state, finding)) {
    finding.detail("the address belongs to no object that clvet knows, and {}",
                   crash.fatal.signal == SIGBUS      ? "its page has nothing behind it, as in a truncated file"
                   : crash.fatal.code == SEGV_MAPERR ? "nothing is mapped there"
                                                     : "its page does not allow this access");
  }
}

}  // namespace clvet::checks
