// A finding is data. It owns its values, because it outlives the lock and the objects that it names.
#pragma once

#include <fmt/format.h>

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "common/formats/catalog.hpp"
#include "common/formats/record.hpp"
#include "layer/model/state.hpp"

namespace clvet {

/// Names another place that explains a finding.
struct RelatedPlace {
  std::string label;
  CallStack call_stack;
  std::string call;  // for one outside OpenCL, such as "free"
};

/// Keeps a finding back while a user event holds a command, since the host can still order things before it sets that.
struct Deferral {
  std::vector<Position> commands;
  std::function<bool(const State&)> cleared;  // asked just before each user event is set
};

/// For two commands that must not overlap: the host orders them by waiting for one before it lets the other start.
Deferral unless_ordered_by_host(const Position& first, const Position& second);

struct Finding {
  template <class... Values>
  Finding& detail(fmt::format_string<Values...> text, Values&&... values) {
    details.push_back(fmt::format(text, std::forward<Values>(values)...));
    return *this;
  }

  /// States the rule that was broken.
  template <class... Values>
  Finding& rule(fmt::format_string<Values...> text, Values&&... values) {
    details.push_back("rule: " + fmt::format(text, std::forward<Values>(values)...));
    return *this;
  }

  /// Gives the likely repair, when the evidence points to one.
  template <class... Values>
  Finding& advise(fmt::format_string<Values...> text, Values&&... values) {
    help = fmt::format(text, std::forward<Values>(values)...);
    return *this;
  }

  /// Adds a related place, if it is known.
  Finding& see(std::string label, CallStack place, std::string outside_call = {});

  /// Names an object that is involved, and shows where it was made.
  Finding& about(const Object& object);
  Finding& about(const Label& label, CallStack made);

  /// Points into a kernel's source. The first span is where the mistake is; later ones are shown with it.
  Finding& in_kernel(const Kernel& launched, const SourceSpan& span, std::string label = {});
  Finding& in_kernel(const Kernel& launched);

  /// Says that the driver would crash on the call, so that the wrapper returns this status in its place. Bad handles
  /// need none of this, because the wrapper refuses them whichever checks are on.
  Finding& refuses_call(cl_int status);

  Finding& as(Severity lowered);
  Finding& at(CallStack place);

  /// Keeps the finding apart from other findings of its check at the same place. Repeats must give the same text.
  Finding& distinguish(std::string_view mark);

  const CheckInfo* check = nullptr;
  Severity severity = Severity::error;
  std::string message;
  std::vector<std::string> details;
  std::string help;
  std::optional<CallStack> call_stack;  // the current call's when not given
  std::string call;                     // for one outside OpenCL
  std::vector<RelatedPlace> related;
  std::optional<KernelRecord> kernel;
  std::optional<Extent> extent;
  std::vector<std::string> objects;
  std::string distinction;
  std::optional<Deferral> deferral;
  std::optional<cl_int> refusal;
};

/// Collects what the checks of one event found.
class Findings {
 public:
  /// The reference is good until the next call. The function is cold, so that all code that leads to it moves off the
  /// hot path.
  template <class... Values>
  [[gnu::cold, gnu::noinline]] Finding& add(fmt::format_string<Values...> message, Values&&... values) {
    return add_message(fmt::format(message, std::forward<Values>(values)...));
  }

  /// Returns the status that the first such finding asks the wrapper to return in the driver's place.
  std::optional<cl_int> refusal() const;

  std::vector<Finding> list;
  const CheckInfo* check = nullptr;  // the one that is running

 private:
  Finding& add_message(std::string message);
};

}  // namespace clvet
