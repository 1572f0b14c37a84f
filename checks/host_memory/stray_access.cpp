#include "checks/host_memory/stray_access.hpp"

namespace clvet::checks {

const char* deed_of(const guard::StrayAccess& stray) {
  if (!stray.call_stack) return "has changed";
  return stray.touch == guard::Touch::read ? "reads" : "writes";
}

Finding& add_stray_finding(const guard::StrayAccess& stray, const std::string& message, std::string_view whole,
                           Findings& out) {
  const guard::Restriction& broken = stray.restriction;
  const auto offset = static_cast<int64_t>(stray.address - broken.bytes.begin);
  Finding& finding = out.add("{}", message);
  finding.detail("the byte is at offset {} of {}, which has {} bytes", offset, whole, broken.bytes.size())
      .distinguish(std::to_string(static_cast<int>(broken.reason)));
  finding.extent = Extent{std::string(whole), broken.bytes.size(), offset, offset + 1};
  if (stray.call_stack) {
    finding.at(*stray.call_stack);
    // A signal handler cannot record Python's frames, so the next call's are the nearest that are known.
    const CallStack next_call = this_thread.frame != nullptr ? this_thread.frame->call_stack() : CallStack{};
    if (std::ranges::any_of(addresses_of(next_call.id), is_interned_frame)) finding.see("next call", next_call);
  } else {
    finding.detail("the change was found by comparing contents, so the store itself came before this call");
    if (this_thread.frame == nullptr) finding.at(broken.call_stack.known() ? broken.call_stack : broken.made);
  }
  return finding;
}

}  // namespace clvet::checks
