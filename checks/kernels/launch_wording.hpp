// The checks on kernels share this wording, whether their evidence comes from a proof or from the device.
#pragma once

#include <span>
#include <string>

#include "checks/check.hpp"
#include "layer/model/events/device.hpp"

namespace clvet::checks {

// Every launch that is passed to these functions must have a verdict.

bool is_image(const Launch& launch, ObjectRef object);

/// Returns the name of the parameter or the variable.
const std::string& object_name(const Launch& launch, ObjectRef object);

/// Points a finding at the launch and a line of its kernel.
Finding& locate(Finding& finding, const Launch& launch, const SourceSpan& span, std::string label,
                Evidence evidence = Evidence::proof);

/// Says what an object is and how large, and where it came from.
void describe_object(Finding& finding, const Launch& launch, ObjectRef object);

/// Returns text such as "work-item 7 of a global size of 64".
std::string describe_work_item(const Launch& launch, const WorkItem& id);

/// Says which work-item makes a bad access, and how many do.
void describe_witness(Finding& finding, const Launch& launch, const proof::Fault& fault);

/// Returns text such as "16-byte read of bytes [32, 48)".
std::string describe_access(const Launch& launch, const proof::Fault& fault);

/// Returns text such as "7" or "(7, 2)".
template <class Number>
std::string tuple_text(std::span<const Number> numbers) {
  return numbers.size() == 1 ? fmt::format("{}", numbers[0]) : fmt::format("({})", fmt::join(numbers, ", "));
}

/// Says where in an SVM allocation an address lies.
void describe_address(Finding& finding, uint64_t address, const Memory& allocation);

inline bool has_verdict(const Command& command) { return command.launch && command.launch->verdict; }

using FaultReporter = void (*)(const Launch&, const KernelFault&, const State&, Findings&);

/// Hands `report` every bad access, whichever way it was found.
template <FaultReporter report>
void listen_for_faults(Listener& listener) {
  listener.on(+[](const Command& command, const State& state, Findings& found) {
    if (!has_verdict(command)) return;
    for (const proof::Fault& fault : command.launch->verdict->faults)
      report(*command.launch, {fault, Evidence::proof}, state, found);
  });
  listener.on(+[](const DeviceFault& seen, const State& state, Findings& found) {
    report(seen.launch, seen.fault, state, found);
  });
}

}  // namespace clvet::checks
