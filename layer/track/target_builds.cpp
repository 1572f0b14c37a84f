#include "layer/track/target_builds.hpp"

#include <algorithm>

#include "layer/model/target.hpp"
#include "layer/report/report.hpp"
#include "layer/report/terminal.hpp"
#include "layer/runtime/observers.hpp"
#include "layer/runtime/settings.hpp"
#include "layer/track/analysis/helper_client.hpp"

namespace clvet::target_builds {
namespace {

/// Returns the source that the current call has built.
std::optional<TranslationUnit> unit_built(const Program& program, CallStack call_stack) {
  const LockedState state;
  const auto is_of_call = [&](const ProgramBuild& build) { return build.call_stack.id == call_stack.id; };
  const auto build = std::ranges::find_if(program.builds, is_of_call);
  if (build == program.builds.end() || !build->sources || program.origin != ProgramOrigin::source) return std::nullopt;
  TranslationUnit unit = build->sources->units.front();
  unit.driver_options = {};
  // With the target's macros, the source may include other headers than it did for the driver.
  if (!unit.working_directory.empty()) unit.files.reset();
  return unit;
}

template <class Call>
void on_built(Returned<Call>& built) {
  if (built.result != CL_SUCCESS) return;
  const auto program = LockedState()->share<Program>(built.call.program);
  const std::optional<TranslationUnit> unit = program ? unit_built(*program, built.frame.call_stack()) : std::nullopt;
  if (!unit) return;
  const auto read = [&](const DeviceFacts& facts) {
    return ask_again({.may_probe = false}, {{*unit}}, {.facts = facts}, {});
  };
  const portability::SourceVerdict verdict = portability::judge_source(unit->options, *loaded_target().profile, read);
  if (!verdict.failure.empty()) check_and_report(Skipped{"the source against the target", verdict.failure});
  check_and_report(BuildNotPortable{*program, verdict.breaches});
}

}  // namespace

void install() {
  if (!is_enabled(CheckId::not_portable)) return;
  if (!loaded_target().error.empty()) warn("CLVET_TARGET: " + loaded_target().error);
  if (!loaded_target().profile) return;
  observe(on_built<call::BuildProgram>);
  observe(on_built<call::CompileProgram>);
}

}  // namespace clvet::target_builds
