#include "checks/crash/fault_address.hpp"

#include <csignal>

#include "layer/host/loans.hpp"
#include "layer/host/pages.hpp"

namespace clvet::checks {
namespace {

constexpr uint64_t kNullReach = 64 << 10;
constexpr uint64_t kOverrunReach = 1 << 20;
constexpr uint64_t kBelowStackPointer = 4096;  // pushes, the red zone and stack probes
constexpr uint64_t kLargestFrame = uint64_t{1} << 30;

ByteRange mapped_bytes(const Mapping& mapping) { return mapping.host_region.hull().shifted(to_word(mapping.pointer)); }

bool explain_svm(uintptr_t address, const State& state, Finding& finding) {
  const auto* pointer = reinterpret_cast<const void*>(address);
  const Memory* live = state.find_svm(pointer).get();
  const Memory* allocation = live != nullptr ? live : state.find_freed_svm(pointer);
  if (allocation == nullptr) return false;
  finding
      .detail("the address lies {} bytes into {} of {} bytes{}", address - to_word(allocation->handle),
              allocation->describe(), allocation->size, live != nullptr ? "" : ", which was freed")
      .about(*allocation)
      .see(allocation->describe() + " freed", allocation->released);
  if (live != nullptr && !live->is_fine_grained()) finding.advise("the host must map SVM before it touches it");
  return true;
}

bool explain_mapping(const clvet::crash::Crash& crash, Finding& finding) {
  const uintptr_t address = crash.fault.address;
  const auto found = std::ranges::find_if(
      crash.mappings, [&](const auto& mapping) { return mapped_bytes(*mapping).contains(address); });
  if (found == crash.mappings.end()) return false;
  const Mapping& mapping = **found;
  const auto memory = mapping.memory.lock();
  const std::string name = mapping.memory_label.text();
  finding
      .detail("the address lies {} bytes into a mapping of {} bytes of {}{}", address - to_word(mapping.pointer),
              mapped_bytes(mapping).size(), name, mapping.open ? "" : ", which was unmapped")
      .about(*memory)
      .see("mapped", mapping.mapped)
      .see("unmapped", mapping.unmapped);
  if (memory->destroyed) finding.detail("{} was released", name).see(name + " released", memory->released);
  if (memory->destroyed || !mapping.open)
    finding.advise("a mapped pointer is good only until its unmap; copy the data first");
  return true;
}

bool explain_loan(uintptr_t address, const State& state, Finding& finding) {
  const auto loans = host::loans_over(ByteRange::sized(address, 1), state);
  if (loans.empty()) return false;
  const host::Loan& loan = *loans.front();
  const std::string user =
      loan.memory ? loan.memory->describe() : fmt::format("an unfinished {}", name_of(loan.call_stack.call));
  finding.detail("the address lies {} bytes into the {} bytes of host memory that {} uses", address - loan.bytes.begin,
                 loan.bytes.size(), user);
  finding.see("memory given", loan.call_stack)
      .advise("that memory was freed too early, or is smaller than the call was told");
  return true;
}

bool explain_overrun(const clvet::crash::Crash& crash, const State& state, Finding& finding) {
  const uintptr_t address = crash.fault.address;
  const auto is_overrun = [&](ByteRange bytes) { return address >= bytes.end && address - bytes.end < kOverrunReach; };
  for (const auto& mapping : crash.mappings) {
    if (!mapping->open || !is_overrun(mapped_bytes(*mapping))) continue;
    finding
        .detail("the address lies {} bytes past the end of a mapping of {} bytes of {}",
                address - mapped_bytes(*mapping).end, mapped_bytes(*mapping).size(), mapping->memory_label.text())
        .see("mapped", mapping->mapped);
    return true;
  }
  const auto next = state.svm_allocations().upper_bound(address);
  if (next == state.svm_allocations().begin()) return false;
  const auto& [start, allocation] = *std::prev(next);
  if (!is_overrun(ByteRange::sized(start, allocation->size))) return false;
  finding
      .detail("the address lies {} bytes past the end of {} of {} bytes", address - start - allocation->size,
              allocation->describe(), allocation->size)
      .about(*allocation);
  return true;
}

}  // namespace

/// The stack pointer itself has left the stack, or is about to.
bool is_stack_overflow(const clvet::crash::Fault& fault) {
  const uint64_t above = fault.address + kBelowStackPointer - fault.stack_pointer;
  if (fault.signal != SIGSEGV || fault.code <= 0 || fault.touch == clvet::crash::Touch::execute) return false;
  return above < 2 * kBelowStackPointer || (above < kLargestFrame && host::is_inaccessible(fault.stack_pointer));
}

void explain_fault_address(const clvet::crash::Crash& crash, const State& state, Finding& finding) {
  const uintptr_t address = crash.fault.address;
  if (is_stack_overflow(crash.fault)) {
    finding.detail("the address lies beyond the end of the thread's stack")
        .advise("{}", crash.on_thread_of_driver
                          ? "on a CPU device, private arrays lie on this stack: make them smaller, or the work-group"
                          : "look for endless recursion, and allocate large local arrays on the heap");
  } else if (address < kNullReach) {
    finding.detail("{}",
                   address == 0 ? "the pointer is NULL" : fmt::format("the address is NULL plus {} bytes", address));
  } else if (!explain_svm(address, state, finding) && !explain_mapping(crash, finding) &&
             !explain_loan(address, state, finding) && !explain_overrun(crash, state, finding)) {
    finding.detail("the address belongs to no object that clvet knows, and {}",
                   crash.fault.signal == SIGBUS      ? "its page has nothing behind it, as in a truncated file"
                   : crash.fault.code == SEGV_MAPERR ? "nothing is mapped there"
                                                     : "its page does not allow this access");
  }
}

}  // namespace clvet::checks
