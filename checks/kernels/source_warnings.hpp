// The checks on what a kernel's source shows by itself share this.
#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "checks/kernels/launch_wording.hpp"

namespace clvet::checks {

/// Hands `report` each warning of one kind once for each program, at the first launch of a kernel that can reach it.
template <SourceWarning::Kind kind, void (*report)(const Launch&, const SourceWarning&, Findings&)>
void listen_for_warnings(Listener& listener) {
  listener.on(+[](const Command& command, const State&, Findings& found) {
    if (!has_verdict(command) || command.launch->info().warnings.empty()) return;
    struct Reported {
      std::shared_ptr<const ProgramInfo> build;
      std::vector<bool> warnings;
    };
    const Launch& launch = *command.launch;
    const std::vector<SourceWarning>& warnings = launch.program_info().warnings;
    auto& builds = launch.kernel->program().attached.template get<std::vector<Reported>>();
    auto reported = std::ranges::find(builds, launch.model().program, &Reported::build);
    if (reported == builds.end())
      reported = builds.insert(reported, {launch.model().program, std::vector<bool>(warnings.size())});
    for (const uint32_t number : launch.info().warnings) {
      if (warnings[number].kind != kind || reported->warnings[number]) continue;
      reported->warnings[number] = true;
      report(launch, warnings[number], found);
    }
  });
}

}  // namespace clvet::checks
