// The wording that the checks on kernels share, for evidence from a proof and from the device alike.
#pragma once

#include <span>
#include <string>

#include "checks/check.hpp"
#include "layer/launch/twin/observed.hpp"

namespace clvet::checks {

/// A launch that has a verdict, whether it is being enqueued or has already run.
struct LaunchView {
  explicit LaunchView(const Command& command);
  explicit LaunchView(const twin::PastLaunch& past);

  const AccessSite& access(uint32_t site) const { return model.program->sites[site]; }
  const Parameter& parameter(uint32_t index) const { return model.info.parameters[index]; }
  bool is_image(ObjectRef object) const;
  /// The parameter's or the variable's.
  const std::string& name_of(ObjectRef object) const;

  /// Points a finding at the launch and a line of its kernel.
  Finding& locate(Finding& finding, const SourceSpan& span, std::string label) const;
  /// Says what an object is and how large, and where it came from.
  void describe(Finding& finding, ObjectRef object) const;
  /// Such as "work-item 7 of a global size of 64".
  std::string describe_work_item(const std::array<uint64_t, 3>& id) const;
  /// Says who makes a bad access, and how many do.
  void blame(Finding& finding, const proof::Fault& fault) const;
  /// Such as "16-byte read of bytes [32, 48)".
  std::string describe_access(const proof::Fault& fault) const;

  /// The verdict for the same arguments over another range.
  std::shared_ptr<const proof::Verdict> prove_over(const proof::NDRange& other) const;

  const Kernel& kernel;
  KernelModel& model;
  const proof::NDRange& range;
  std::span<const KernelArgument> given;
  std::span<const proof::Argument> arguments;
  const proof::Verdict& verdict;
  CallStack call_stack;
  bool on_device;
};

/// Such as "7" or "(7, 2)".
template <class Number>
std::string tuple_text(std::span<const Number> numbers) {
  return numbers.size() == 1 ? fmt::format("{}", numbers[0]) : fmt::format("({})", fmt::join(numbers, ", "));
}

/// Says where in an SVM allocation an address lies.
void describe_address(Finding& finding, uint64_t address, const Memory& allocation);

inline bool has_verdict(const Command& command) { return command.launch && command.launch->verdict; }

using FaultReporter = void (*)(const LaunchView&, const proof::Fault&, const State&, Findings&);

/// Hands `report` every bad access, whichever way it was found.
template <FaultReporter report>
void listen_for_faults(Listener& listener) {
  listener.on(+[](const Command& command, const State& state, Findings& found) {
    if (!has_verdict(command)) return;
    for (const proof::Fault& fault : command.launch->verdict->faults) report(LaunchView(command), fault, state, found);
  });
  listener.on(+[](const twin::DeviceFault& seen, const State& state, Findings& found) {
    report(LaunchView(seen.launch), seen.fault, state, found);
  });
}

}  // namespace clvet::checks
