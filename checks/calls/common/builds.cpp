#include "checks/calls/common/builds.hpp"

#include <algorithm>

namespace clvet::checks {
namespace {

/// Returns the first entry with a build, compile or link, or null.
const ProgramBuild* attempted_build(const Program& program) {
  const auto found = std::ranges::find_if(
      program.builds, [](const ProgramBuild& build) { return build.status != ProgramBuild::Status::none; });
  return found == program.builds.end() ? nullptr : &*found;
}

}  // namespace

BuildProduct product_of(const Program& program, const ProgramBuild& build) {
  using enum ProgramBuild::Status;
  if (program.origin == ProgramOrigin::unknown || program.origin == ProgramOrigin::built_in) {
    return BuildProduct::unknown;
  }
  if (build.status == running) return BuildProduct::unknown;
  // A binary may hold anything, and some drivers run one that was never built.
  if (program.origin == ProgramOrigin::binary && build.status != succeeded) return BuildProduct::unknown;
  if (build.status != succeeded) return BuildProduct::nothing;
  const bool is_library = build.options.find("-create-library") != std::string::npos;
  return build.call == CallId::CompileProgram || is_library ? BuildProduct::linkable : BuildProduct::executable;
}

bool lacks_executable(const Program& program) {
  return std::ranges::all_of(program.builds, [&](const ProgramBuild& build) {
    const BuildProduct product = product_of(program, build);
    return product == BuildProduct::nothing || product == BuildProduct::linkable;
  });
}

std::string describe_builds(const Program& program) {
  const ProgramBuild* build = attempted_build(program);
  if (build == nullptr) return "was never built";
  if (build->status == ProgramBuild::Status::running) return "is still being built";
  if (build->status == ProgramBuild::Status::failed) return "failed to build";
  if (product_of(program, *build) == BuildProduct::executable) return "was built into an executable";
  return build->call == CallId::CompileProgram ? "was compiled but not linked" : "is a library";
}

Finding& show_builds(Finding& finding, const Program& program) {
  const ProgramBuild* build = attempted_build(program);
  if (build != nullptr && build->status == ProgramBuild::Status::failed) {
    finding.see_failure("last build", build->call_stack);
  } else if (build != nullptr) {
    finding.see("last build", build->call_stack);
  }
  return finding.about(program);
}

}  // namespace clvet::checks
