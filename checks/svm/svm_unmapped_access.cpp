#include "checks/host_memory/access_violation.hpp"

namespace clvet::checks::svm_unmapped_access {
namespace {

void on_violation(const AccessViolation& violation, const State&, Findings& out) {
  const Restriction& restriction = violation.restriction;
  if (restriction.reason != Restriction::Reason::svm_unmapped) return;
  const std::string memory = restriction.memory.text();
  add_violation_finding(violation,
                        fmt::format("the host {} coarse-grained {} where it is not mapped", verb_of(violation), memory),
                        memory, out)
      .rule("the host may touch coarse-grained SVM only between a map of those bytes and its unmap")
      .advise("call clEnqueueSVMMap first, with a size in bytes, and clEnqueueSVMUnmap afterwards")
      .about(restriction.memory, restriction.made)
      .see("last unmapped", restriction.ended);
}

}  // namespace

void listen(Listener& listener) { listener.on(on_violation); }

}  // namespace clvet::checks::svm_unmapped_access
