#include "checks/host_memory/stray_access.hpp"

namespace clvet::checks::svm_unmapped_access {
namespace {

void on_stray(const guard::StrayAccess& stray, const State&, Findings& out) {
  const guard::Restriction& broken = stray.restriction;
  if (broken.reason != guard::Reason::svm_unmapped) return;
  const std::string memory = broken.memory.text();
  add_stray_finding(stray, fmt::format("the host {} coarse-grained {} where it is not mapped", deed_of(stray), memory),
                    memory, out)
      .rule("the host may touch coarse-grained SVM only between a map of those bytes and its unmap")
      .advise("call clEnqueueSVMMap first, with a size in bytes, and clEnqueueSVMUnmap afterwards")
      .about(broken.memory, broken.made)
      .see("last unmapped", broken.ended);
}

}  // namespace

void listen(Listener& listener) { listener.on(on_stray); }

}  // namespace clvet::checks::svm_unmapped_access
