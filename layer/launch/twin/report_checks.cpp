#include "layer/launch/twin/report_checks.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstring>

#include "layer/launch/twin/read_back.hpp"
#include "layer/report/report.hpp"

namespace clvet::twin {
namespace {

using twin_abi::Kind;

std::optional<proof::FaultKind> fault_kind_of(const TwinObserved& seen) {
  if (seen.slot().site == TwinSlot::kNoSite) return std::nullopt;
  if (seen.what.kind == Kind::out_of_bounds) return proof::FaultKind::out_of_bounds;
  if (seen.what.kind == Kind::misaligned) return proof::FaultKind::misaligned;
  const ObjectRef object = seen.object();
  if (seen.what.kind != Kind::forbidden || object.kind != ObjectRef::Kind::parameter) return std::nullopt;
  return seen.launch.proof_arguments[object.index].may_write ? proof::FaultKind::forbidden_read
                                                             : proof::FaultKind::forbidden_write;
}

void check_fault(const TwinObserved& seen, proof::FaultKind kind) {
  const Launch& launch = seen.launch;
  KernelFault fault;
  fault.evidence = Evidence::device;
  fault.read_back = read_back;
  fault.kind = kind;
  fault.site = seen.slot().site;
  fault.object = seen.object();
  fault.work_item = seen.what.work_item;
  fault.count = seen.what.work_items;
  const auto is_same = [&](const proof::Fault& proven) {
    // A twin knows the object of an embedded pointer only by its address.
    const bool is_embedded =
        proven.object.kind == ObjectRef::Kind::parameter && launch.parameter(proven.object.index).embedding;
    return proven.site == fault.site && proven.kind == kind && (proven.object == fault.object || is_embedded);
  };
  if (std::ranges::any_of(launch.verdict->faults, is_same)) return;

  const bool is_parameter = fault.object.kind == ObjectRef::Kind::parameter;
  if (is_parameter && launch.info().parameters[fault.object.index].kind == ParameterKind::image) {
    fault.coordinates = {static_cast<int32_t>(seen.what.first), static_cast<int32_t>(seen.what.first >> 32),
                         static_cast<int32_t>(seen.what.second)};
  } else {
    fault.offset =
        static_cast<int64_t>(seen.what.first + (is_parameter ? launch.proof_arguments[fault.object.index].first() : 0));
    fault.width = seen.what.second;
  }
  check_and_report(DeviceFault{launch, fault});
}

void note_stopped_loop(const TwinObserved& seen) {
  const std::string* name = seen.launch.kernel->name;
  check_and_report(
      Skipped{.what = fmt::format("the rest of the loop on line {} of kernel '{}'", seen.slot().span.line, *name),
              .why = "it ran on after a bad access was skipped, so clvet stopped it",
              .help = "repair the bad access, or let it happen with --bad-access perform",
              .call_stack = seen.launch.call_stack,
              .kernel = name});
}

template <class Float>
bool holds_non_finite(std::span<const std::byte> bytes) {
  for (size_t at = 0; at + sizeof(Float) <= bytes.size(); at += sizeof(Float)) {
    Float value;
    std::memcpy(&value, bytes.data() + at, sizeof value);
    if (!std::isfinite(value)) return true;
  }
  return false;
}

/// Only the process's first non-finite value is of interest, since the others are most likely made from it.
bool is_first_non_finite(const Launch& launch) {
  for (size_t i = 0; i < launch.proof_arguments.size(); ++i) {
    const TypeInfo& type = launch.info().parameters[i].type;
    if (type.number != NumberKind::floating) continue;
    const std::span<const std::byte> value = launch.proof_arguments[i].value;
    if (type.lane_size == sizeof(float) && holds_non_finite<float>(value)) return false;
    if (type.lane_size == sizeof(double) && holds_non_finite<double>(value)) return false;
  }
  static constinit std::atomic<bool> seen{false};
  return !seen.exchange(true);
}

// What follows from a skipped access or an unset variable is computed from clvet's values, and not from the kernel's.
bool is_trustworthy_value(const Observation& what, const TwinSource& twin, const Report& report) {
  const auto spoils_values = [](const Observation& other) {
    return other.kind == Kind::out_of_bounds || other.kind == Kind::unset_variable;
  };
  if (what.object >= twin.value_checks.size()) return false;
  return what.kind == Kind::unset_variable || std::ranges::none_of(report.observations(), spoils_values);
}

}  // namespace

void check_report(const Launch& launch, const TwinSource& twin, const Report& report) {
  for (const Observation& what : report.observations()) {
    if (twin_abi::is_from_value_check(what.kind) && !is_trustworthy_value(what, twin, report)) continue;
    TwinObserved seen{launch, twin, what};
    if (what.kind == Kind::race || what.kind == Kind::same_value_race || what.kind == Kind::synchronized_race) {
      seen.conflict = report.conflict_of(what);
    }
    if (const auto kind = fault_kind_of(seen)) {
      check_fault(seen, *kind);
    } else if (what.kind == Kind::too_many_barriers) {
      check_and_report(Skipped{"the end of kernel '" + *launch.kernel->name + "'",
                               "it passes more barriers than the race check can count in a launch of this size",
                               "a smaller launch leaves more room for the count", launch.call_stack,
                               launch.kernel->name});
    } else if (what.kind == Kind::loop_stopped) {
      note_stopped_loop(seen);
    } else if (what.kind != Kind::non_finite_store || is_first_non_finite(launch)) {
      check_and_report(seen);
    }
  }
}

}  // namespace clvet::twin
