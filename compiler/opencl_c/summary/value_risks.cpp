#include "compiler/opencl_c/summary/value_risks.hpp"

#include <vector>

namespace clvet::compiler {

void record_value_risks(Execution& execution, clang::BinaryOperatorKind op, const Operand& a, const Operand& b,
                        const Shape& result) {
  if (!result.is_integer() || !execution.state.live()) return;
  Graph& graph = execution.graph;
  Trace& trace = execution.trace;
  const auto add = [&](std::vector<NodeId>& risks, NodeId goes_wrong) {
    if (goes_wrong != Graph::kFalse) risks.push_back(graph.both(execution.state.guard(), goes_wrong));
  };

  if ((op == clang::BO_Div || op == clang::BO_Rem) && trace.zero_divisors.size() <= Trace::kMaxRisks) {
    for (uint32_t lane = 0; lane < result.lanes; ++lane) {
      add(trace.zero_divisors, graph.invert(execution.numbers.is_nonzero(b, lane)));
    }
  }
  const bool can_overflow = result.type.is_signed && result.type.bits >= 32 && !result.is_vector &&
                            (op == clang::BO_Add || op == clang::BO_Sub || op == clang::BO_Mul);
  if (can_overflow && trace.overflows.size() <= Trace::kMaxRisks) {
    const Op operation = op == clang::BO_Add ? Op::add : op == clang::BO_Sub ? Op::subtract : Op::multiply;
    const NodeId left = execution.numbers.index(a);
    const NodeId exact = graph.binary(operation, left, execution.numbers.index(b));
    add(trace.overflows, graph.invert(graph.within(exact, range_of(result.type))));
  }
}

}  // namespace clvet::compiler
