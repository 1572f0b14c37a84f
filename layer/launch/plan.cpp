#include "layer/launch/plan.hpp"

#include <algorithm>

#include "layer/launch/twin/canaries.hpp"
#include "layer/launch/twin/enqueue.hpp"
#include "layer/launch/twin/request.hpp"
#include "layer/launch/twin_reasons.hpp"
#include "layer/runtime/settings.hpp"

namespace clvet::launch {
namespace {

bool is_empty(const GivenRange& given) {
  return !given.global || std::ranges::count(given.entries(given.global), 0) > 0;
}

LaunchPlan plan_without_verdict(const Command& command) {
  const Launch& launch = *command.launch;
  if (settings().mode == Mode::deep && launch.runs && launch.kernel->selected) {
    std::vector<size_t> padded = twin::arguments_to_pad(command);
    if (!padded.empty()) return RunWithCanaries{std::move(padded), *launch.no_verdict};
  }
  return plan_without_changes(launch);
}

LaunchPlan plan_twin(const Command& command) {
  using enum Unchecked::Cause;
  const Launch& launch = *command.launch;
  std::shared_ptr<const twin::Variant> variant = twin::variant_for(launch, twin::request_for(command));
  if (variant->failure) return RunUnchecked{*variant->failure};
  for (const auto& part : variant->source->unchecked_parts) twin::note_unchecked_part(launch, part.what, part.why);

  // A twin with nothing to check is not built.
  if (!variant->program) {
    if (launch.proven() && !variant->source->has_unchecked_accesses) return RunProven{};
    return RunUnchecked{{twin_checks_nothing}};
  }
  if (!launch.bindings->can_be_repeated()) return RunUnchecked{{set_up_by_extension}};
  note_twin_reasons(launch);
  return RunTwin{std::move(variant)};
}

}  // namespace

bool may_need_twin(const Launch& launch) {
  // Deep mode checks more than bounds, so a proof of bounds is not enough there.
  return launch.verdict && (!launch.proven() || !settings().proofs || settings().mode == Mode::deep);
}

LaunchPlan plan_without_changes(const Launch& launch) {
  if (may_need_twin(launch)) return RunUnchecked{{Unchecked::Cause::in_command_buffer}};
  if (launch.verdict || (settings().mode != Mode::api && is_empty(launch.given))) return RunProven{};
  return RunUnchecked{*launch.no_verdict};
}

LaunchPlan make_plan(const Command& command) {
  const Launch& launch = *command.launch;
  if (!launch.verdict) return plan_without_verdict(command);
  return may_need_twin(launch) ? plan_twin(command) : RunProven{};
}

}  // namespace clvet::launch
