#include "checks/kernels/launch_wording.hpp"

namespace clvet::checks::index_overflow {
namespace {

using proof::IndexOverflow;

const char* float_type_name(IntType type) { return type.bits < 25 ? "half" : type.bits == 25 ? "float" : "double"; }

Finding& explain(const std::string& kernel, const IndexOverflow& overflow, Findings& found) {
  const Interval range = exact_range({.type = overflow.type, .overflow = overflow.kind});
  const std::string number = describe_calculation(overflow.op, overflow.operands);
  if (overflow.kind == Overflow::mul24) {
    return found.add("kernel '{}' computes an index with mul24 or mad24 from an operand of more than 24 bits", kernel)
        .as(Severity::warning)
        .detail("the operand is {}, outside [{}, {}], so the result depends on the device", number, range.low,
                range.high)
        .advise("multiply with '*'");
  }
  if (overflow.kind == Overflow::rounds) {
    return found
        .add("kernel '{}' holds an index in a {}, which cannot hold it exactly", kernel, float_type_name(overflow.type))
        .as(Severity::warning)
        .detail("the value is {}, and beyond {} a {} skips integers", number, range.high,
                float_type_name(overflow.type))
        .advise("keep indices in an integer type, such as size_t");
  }
  const std::string type = integer_type_name(overflow.type);
  Finding& finding =
      overflow.kind == Overflow::narrows
          ? found.add("kernel '{}' narrows an index to {}, which cannot hold it", kernel, type).as(Severity::warning)
          : found.add("kernel '{}' overflows {} while it computes an index", kernel, type);
  finding.detail("{} is outside the range of {}, [{}, {}]", number, type, range.low, range.high);
  if (overflow.kind == Overflow::undefined) finding.rule("the result of signed arithmetic must fit its type");
  if (overflow.type.bits < 64)
    finding.advise("compute the index in a wider type, such as long or size_t, from the first operand on");
  return finding;
}

// An unsigned index that wraps within a short table is that table's modulo, and is meant.
bool is_meant_to_wrap(const Launch& launch, const IndexOverflow& overflow) {
  if (overflow.kind != Overflow::narrows || overflow.type.is_signed) return false;
  const ObjectRef object = object_at(launch, overflow.site);
  if (object.kind == ObjectRef::Kind::unknown || overflow.operands[0] < 0) return true;
  const uint64_t size = object.kind == ObjectRef::Kind::variable ? launch.program_info().variables[object.index].size
                                                                 : launch.proof_arguments[object.index].size;
  return overflow.operands[0] * std::max<uint64_t>(launch.access(overflow.site).width, 1) >= size;
}

void report(const Launch& launch, const IndexOverflow& overflow, Evidence evidence, Findings& found) {
  if (is_meant_to_wrap(launch, overflow)) return;
  Finding& finding = explain(*launch.kernel->name, overflow, found);
  locate(finding, launch, launch.access(overflow.site).span, "the index of this access", evidence);
  finding.detail("for {}", describe_work_item(launch, overflow.work_item));
  describe_object(finding, launch, object_at(launch, overflow.site));
  // A twin does not know whether the work-item went on to make the access.
  if (evidence == Evidence::device) finding.as(Severity::warning);
}

void on_command(const Command& command, const State&, Findings& found) {
  if (!has_verdict(command)) return;
  for (const IndexOverflow& overflow : command.launch->verdict->overflows) {
    report(*command.launch, overflow, Evidence::proof, found);
  }
}

void on_observed(const TwinObserved& seen, const State&, Findings& found) {
  const bool narrows = seen.what.kind == twin_abi::Kind::narrowed_index;
  if (!narrows && seen.what.kind != twin_abi::Kind::signed_overflow) return;
  const ValueCheck& check = seen.value_check();
  const Overflow kind = narrows ? Overflow::narrows : Overflow::undefined;
  if (check.site == TwinSlot::kNoSite || has_proven_overflow(seen.launch, kind)) return;
  const IndexOverflow overflow{
      .site = check.site,
      .kind = kind,
      .op = check.op,
      .type = check.type,
      .operands = {static_cast<int64_t>(seen.what.first), static_cast<int64_t>(seen.what.second)},
      .work_item = seen.what.work_item};
  report(seen.launch, overflow, Evidence::device, found);
}

}  // namespace

void listen(Listener& listener) {
  listener.on(on_command);
  listener.on(on_observed);
}

}  // namespace clvet::checks::index_overflow
