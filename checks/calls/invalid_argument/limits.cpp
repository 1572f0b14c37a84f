// These rules cover clvet_limit. It is no part of OpenCL, so breaking them is only a warning.
#include "checks/check.hpp"
#include "common/base/text.hpp"
#include "layer/model/limit.hpp"

namespace clvet::checks::invalid_argument::limits {
namespace {

Finding& describe_mistake(const LimitRefused& refused, const State& state, Findings& out) {
  constexpr std::string_view kWanted = "it takes a cl_mem buffer, or a pointer into a live SVM or USM allocation";
  if (refused.room != 0) {
    return out
        .add("clvet_limit: {} from offset {} do not fit {}, which has {}", counted(refused.size, "byte"),
             refused.offset, refused.object->describe(), refused.room)
        .about(*refused.object)
        .advise("give the offset and then the size, both in bytes; until then the object has no limit");
  }
  if (refused.object != nullptr) {
    return out.add("clvet_limit: {} is no buffer", refused.object->describe())
        .about(*refused.object)
        .advise("{}", kWanted);
  }
  if (const Tombstone* dead = state.find_tombstone(refused.handle)) {
    return out.add("clvet_limit: {} was released", dead->label.text()).see("released", dead->released);
  }
  if (refused.handle == nullptr) return out.add("clvet_limit: the object is NULL").advise("{}", kWanted);
  return out.add("clvet_limit: the object is none that clvet knows")
      .advise("{}; pass the handle, not its address", kWanted);
}

void on_refused(const LimitRefused& refused, const State& state, Findings& out) {
  describe_mistake(refused, state, out).as(Severity::warning).call = "clvet_limit";
}

}  // namespace

void listen(Listener& listener) { listener.on(on_refused); }

}  // namespace clvet::checks::invalid_argument::limits
