// What twins tell the checks. These events are raised when the application waits, long after the launch's own call,
// so a finding needs `.at(launch.site)`.
#pragma once

#include <memory>
#include <vector>

#include "common/kernel/twin_source.hpp"
#include "layer/launch/twin/report.hpp"
#include "layer/model/command.hpp"

namespace clvet::twin {

/// A launch as it was enqueued.
struct PastLaunch {
  /// The caller holds the state's lock.
  explicit PastLaunch(const Command& command);
  PastLaunch(const PastLaunch&) = delete;
  PastLaunch& operator=(const PastLaunch&) = delete;

  const KernelInfo& info() const { return model->info; }
  const ProgramInfo& program_info() const { return *model->program; }

  CallStack call_stack;
  std::shared_ptr<Kernel> kernel;  // its arguments may have been set again since
  std::shared_ptr<KernelModel> model;
  proof::NDRange range;
  std::vector<KernelArgument> given;
  std::vector<proof::Argument> arguments;
  std::shared_ptr<const proof::Verdict> verdict;
};

/// A bad access that the verdict did not have already. Where the object is unknown, the offset is an address.
struct DeviceFault {
  const PastLaunch& launch;
  proof::Fault fault;
};

/// Anything else that a twin saw.
struct Observed {
  const TwinSlot& slot() const { return twin.slots[what.slot]; }
  ObjectRef object() const;

  const PastLaunch& launch;
  const TwinSource& twin;
  const Report& report;
  const Observation& what;
};

/// Hands a report to the checks. Call it with no lock held.
void announce_report(const PastLaunch& launch, const TwinSource& twin, const Report& report);

}  // namespace clvet::twin
