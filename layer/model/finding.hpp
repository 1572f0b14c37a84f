// A finding is data. It owns its values, because it outlives the lock and the objects that it names.
#pragma once

#include <fmt/format.h>

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "common/formats/catalog.hpp"
#include "common/formats/record.hpp"
#include "layer/model/launch.hpp"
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

/// Holds what is needed to find a program's source in the user's files.
struct ProgramText {
  ProgramText() = default;
  /// The caller holds the state's lock.
  explicit ProgramText(const Program& owner);

  std::shared_ptr<const Program> program;
  std::shared_ptr<const Sources> sources;
  std::string name;  // such as "<source of program #1>"
};

/// Returns the line as the program's own source numbers it.
KernelLine line_in(const ProgramText& program, const SourceSpan& span);

/// Holds a place in a kernel's source that goes into a detail, once the user's file is known.
struct Citation {
  size_t detail = 0;
  size_t offset = 0;
  SourceSpan span;
  bool in_full = false;  // with the folder and the column, as a compiler writes it
};

/// The findings of one event are reported in this order, so that each can follow from those before it.
enum class Rank : uint8_t { cause, fault, other };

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

  /// Does the same for an earlier call that failed. This finding then follows from that call's.
  Finding& see_failure(std::string label, CallStack place);

  /// Ends the latest detail with a place in the kernel's source, and `rest` after it.
  Finding& cite(const SourceSpan& span, std::string_view rest = {}, bool in_full = false);

  // A finding follows from the earliest one of its region that has led to one of its circumstances. Each is named by a
  // text, such as those in causes.hpp.
  Finding& leads_to(std::string circumstance);
  Finding& follows_from(std::string circumstance);
  Finding& shares_cause(const std::string& circumstance) { return follows_from(circumstance).leads_to(circumstance); }

  /// Shows the launch's number, range and arguments with the finding.
  Finding& in_launch(const Launch& snapshot);

  /// Names an object that is involved, and shows where it was made.
  Finding& about(const Object& object);
  Finding& about(const Label& label, CallStack made);

  /// Points into a kernel's source. The first span is where the mistake is; later ones are shown with it.
  Finding& in_kernel(const Kernel& launched, const SourceSpan& span, std::string label = {});
  Finding& in_kernel(const Kernel& launched);
  Finding& in_program(const Program& owner, const SourceSpan& span, std::string label = {});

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

  ProgramText program;
  std::vector<SourceSpan> spans;  // of the lines in `kernel`
  std::vector<Citation> citations;
  std::shared_ptr<const Launch> launch;
  Rank rank = Rank::other;
  std::vector<std::string> causes;
  std::vector<std::string> effects;
  std::string follows;  // the key of an earlier finding, once this one is being reported

  /// Does the work that is too slow for a check. It runs with no lock held, and only if the finding is no repeat.
  std::function<void(Finding&)> investigate;
  /// Such a finding is dropped unless its investigation clears this.
  bool is_tentative = false;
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

  [[gnu::cold]] void add_launch(const Launch& launch);

  /// Returns the status that the first such finding asks the wrapper to return in the driver's place.
  std::optional<cl_int> refusal() const;

  std::vector<Finding> list;
  const CheckInfo* check = nullptr;  // the one that is running

 private:
  Finding& add_message(std::string message);
};

}  // namespace clvet
