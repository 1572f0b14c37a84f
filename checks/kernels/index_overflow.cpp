#include "checks/kernels/launch_wording.hpp"

namespace clvet::checks::index_overflow {
namespace {

using proof::IndexOverflow;

const char* signed_type_name(IntType type) {
  return type.bits == 8 ? "char" : type.bits == 16 ? "short" : type.bits == 32 ? "int" : "long";
}

const char* float_type_name(IntType type) { return type.bits < 25 ? "half" : type.bits == 25 ? "float" : "double"; }

/// Returns text such as "70000 * 70000 = 4900000000".
std::string calculation(const IndexOverflow& overflow) {
  const auto [a, b] = overflow.operands;
  if (overflow.op == Op::convert) return fmt::format("{}", a);
  const char symbol = overflow.op == Op::add ? '+' : overflow.op == Op::subtract ? '-' : '*';
  return fmt::format("{} {} {} = {}", a, symbol, b, compute(overflow.op, a, b).value_or(0));
}

Finding& explain(const std::string& kernel, const IndexOverflow& overflow, Findings& found) {
  const Interval range = exact_range({.type = overflow.type, .overflow = overflow.kind});
  const std::string number = calculation(overflow);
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
  const char* type = signed_type_name(overflow.type);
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

void describe_object_at(const Launch& launch, uint32_t site, Finding& finding) {
  using Target = SummaryAccess::Target;
  const std::vector<SummaryAccess>& accesses = launch.info().summary.accesses;
  const auto access = std::ranges::find(accesses, site, &SummaryAccess::site);
  if (access == accesses.end() || access->target == Target::unknown) return;
  const auto kind = access->target == Target::variable ? ObjectRef::Kind::variable : ObjectRef::Kind::parameter;
  describe_object(finding, launch, {kind, access->object});
}

void on_command(const Command& command, const State&, Findings& found) {
  if (!has_verdict(command)) return;
  for (const IndexOverflow& overflow : command.launch->verdict->overflows) {
    const Launch& launch = *command.launch;
    Finding& finding = explain(*launch.kernel->name, overflow, found);
    locate(finding, launch, launch.access(overflow.site).span, "the index of this access");
    finding.detail("for {}", describe_work_item(launch, overflow.work_item));
    describe_object_at(launch, overflow.site, finding);
  }
}

}  // namespace

void listen(Listener& listener) { listener.on(on_command); }

}  // namespace clvet::checks::index_overflow
