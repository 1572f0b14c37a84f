// Host memory that OpenCL may still use after the call that gave it has returned. The state's lock guards the list.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "layer/host/stack.hpp"
#include "layer/model/state.hpp"

namespace clvet::host {

/// To a non-blocking transfer, or to a CL_MEM_USE_HOST_PTR object.
struct Loan {
  /// For an object, a command that uses its host memory and is not known to be complete.
  const Use* unfinished_use(const State& state) const;
  bool is_open(const State& state) const;

  ByteRange bytes;
  CallStack call_stack;
  Position position;  // of a transfer
  bool writes = false;
  std::shared_ptr<const Memory> memory;  // null for a transfer
};

/// The open loans that overlap these bytes.
std::vector<const Loan*> loans_over(ByteRange bytes, const State& state);

/// A command that uses a function's local variables.
struct StackLoan {
  FrameMark frame;
  Tick tick;
  CallStack call_stack;
  ByteRange bytes;
};

/// The latest ones; some may be complete.
std::span<const StackLoan> stack_loans();

/// Attached to the storage of a CL_MEM_USE_HOST_PTR object over local variables.
struct OnStack {
  FrameMark frame;
};

/// Attached to the storage of such an object when others share its host memory.
struct SharesHostMemory {
  std::vector<std::weak_ptr<const Memory>> others;
  CallStack last_use;
  CallStack last_write;  // by a command that is certain to write
  ByteRange used;        // host addresses, like the next
  ByteRange written;
};

enum class Release : uint8_t { free, realloc, munmap, mremap };

/// For checks: the application lets go of memory that is on loan.
struct LoanBroken {
  Release release;
  ByteRange released;
  CallStack call_stack;
  const Loan& loan;
};

/// For the hooks, with no lock held. True when OpenCL still uses the memory, so that it should stay where it is.
bool report_if_on_loan(ByteRange bytes, Release release);

/// Frees a heap block once OpenCL has finished with it.
void hold_until_returned(ByteRange block);

void observe_loans();

}  // namespace clvet::host
