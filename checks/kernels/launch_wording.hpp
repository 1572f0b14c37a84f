// The checks on kernels share this wording, whether their evidence comes from a proof or from the device.
#pragma once

#include <algorithm>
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

/// Follows a detail that has named the object.
void describe_limit(Finding& finding, const Limit& limit);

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

/// Returns text such as "ushort".
std::string integer_type_name(IntType type);

/// Returns text such as "70000 * 70000 = 4900000000", or the one operand of a conversion.
std::string describe_calculation(Op op, const std::array<Wide, 2>& operands);

/// Says where in an SVM allocation an address lies.
void describe_address(Finding& finding, uint64_t address, const Memory& allocation);

/// Returns the object that a site reaches, or the first of them. It is unknown if the summary does not say.
ObjectRef object_at(const Launch& launch, uint32_t site);

/// Returns true the first time that a check asks about this site, for this kernel and this place of its launch. A check
/// that may drop its finding uses this, so as not to make it anew at every launch.
bool is_first_at_site(const Launch& launch, uint32_t site, const Findings& found);

/// Has the finding dropped if the site loads a value that the kernel may throw away.
void require_used_value(Finding& finding, const Launch& launch, uint32_t site);

inline bool has_proven_overflow(const Launch& launch, Overflow kind) {
  return std::ranges::count(launch.verdict->overflows, kind, &proof::IndexOverflow::kind) != 0;
}

/// Returns the size of an argument's memory, which ends where its limit does.
inline uint64_t size_for_kernel(const Launch& launch, size_t index) {
  const Limit* limit = launch.limit(index);
  return limit != nullptr ? limit->bytes.end : launch.arguments()[index].memory()->size;
}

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
