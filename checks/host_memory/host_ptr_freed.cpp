#include "checks/host_memory/host_range.hpp"
#include "layer/host/heap.hpp"
#include "layer/host/loans.hpp"
#include "layer/host/pages.hpp"

namespace clvet::checks::host_ptr_freed {
namespace {

constexpr const char* kTransferRule = "the memory of a non-blocking transfer must stay valid until it is complete";
constexpr const char* kObjectRule =
    "the memory of a CL_MEM_USE_HOST_PTR object must stay valid until the object is released and its commands are "
    "complete";

void check_before_call(const HostRange& range, const State&, Findings& out) {
  const auto block = host::find_block(range.pointer);
  if (block && block->freed) {
    out.add("{} {} {} bytes of host memory that was freed", range.call, range.verb(), range.size)
        .detail("the pointer lies {} bytes into {}, which was freed or reallocated before this call",
                range.address() - block->bytes.begin, block->describe())
        .see("memory freed", host::stack_of_free(block->bytes.begin), "free");
  } else if (block && block->kind == host::Block::Kind::stack && host::find_stack_place(range.address()).dangling) {
    out.add("{} {} {} bytes in the stack frame of a function that has returned", range.call, range.verb(), range.size)
        .advise("a pointer to a local variable must not outlive its function; allocate the memory instead");
  } else if (!block && host::is_inaccessible(range.address())) {
    out.add("{} {} {} bytes of host memory that is not mapped", range.call, range.verb(), range.size)
        .detail("the memory at {:#x} was freed or unmapped before this call, or the pointer was never valid",
                range.address());
  }
}

void on_loan_broken(const host::LoanBroken& event, const State& state, Findings& out) {
  constexpr const char* kCalls[] = {"free", "realloc", "munmap", "mremap"};
  constexpr const char* kDeeds[] = {"freed", "reallocated", "unmapped", "remapped"};
  const auto index = static_cast<size_t>(event.release);
  const host::Loan& loan = event.loan;
  const std::string user =
      loan.memory ? loan.memory->describe() : fmt::format("a non-blocking {}", name_of(loan.call_stack.call));
  Finding& finding =
      out.add("{} bytes of host memory are {} while {} still uses them", event.released.size(), kDeeds[index], user);
  finding.at(event.call_stack).call = kCalls[index];
  if (!loan.memory) {
    finding
        .detail("the transfer {} {} bytes there, and nothing has waited for it", loan.writes ? "writes" : "reads",
                loan.bytes.size())
        .rule("{}", kTransferRule)
        .advise("wait for the transfer's event or call clFinish first, or make the transfer blocking")
        .see("transfer enqueued", loan.call_stack);
    return;
  }
  finding.detail("{} has {} bytes, and was made over this memory with CL_MEM_USE_HOST_PTR", user, loan.memory->size)
      .about(*loan.memory);
  if (const Use* use = loan.unfinished_use(state)) {
    finding.detail("nothing has waited for {}, which uses it", describe(*use)).see("command enqueued", use->call_stack);
  }
  finding.rule("{}", kObjectRule);
  if (loan.memory->destroyed) {
    finding.see(user + " released", loan.memory->released)
        .advise("a release does not wait: call clFinish first, or free in a clSetMemObjectDestructorCallback");
  } else {
    finding.advise("release {} and all that was made from it first, or create it with CL_MEM_COPY_HOST_PTR", user);
  }
}

void check_frames_of_commands(const HandlesUsed& event, const State& state, Findings& out) {
  for (const host::StackLoan& loan : host::stack_loans()) {
    if (state.order.is_complete(loan.tick) || !loan.frame.has_returned()) continue;
    out.add("a function has returned while {} still uses {} bytes of its stack frame", name_of(loan.call_stack.call),
            loan.bytes.size())
        .detail("the memory is a local variable, and nothing waited for the command before its function returned")
        .rule("{}", "host memory must stay valid until the commands that use it are complete")
        .advise("wait for the command before returning, or use memory that outlives the function")
        .at(loan.call_stack)
        .see("noticed by", event.frame.call_stack());
  }
}

void check_frames_of_objects(const Command& command, const State&, Findings& out) {
  for (const Access& access : command.accesses) {
    if (access.memory->host_pointer == nullptr) continue;
    const auto* local = access.storage().attached.find<host::OnStack>();
    if (local == nullptr || !local->frame.has_returned()) continue;
    out.add("{} uses {}, whose host memory is in the stack frame of a function that has returned", command.describe(),
            access.memory->describe())
        .detail("{} has {} bytes, and was made over a local variable with CL_MEM_USE_HOST_PTR",
                access.memory->describe(), access.memory->size)
        .rule("{}", kObjectRule)
        .advise("create it with CL_MEM_COPY_HOST_PTR, or over memory that outlives the function")
        .about(*access.memory);
  }
}

}  // namespace

void listen(Listener& listener) {
  listen_to_host_ranges<check_before_call>(listener);
  listener.on(on_loan_broken);
  listener.on(check_frames_of_commands);
  listener.on(check_frames_of_objects);
}

}  // namespace clvet::checks::host_ptr_freed
