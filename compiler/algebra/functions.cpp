#include "compiler/algebra/functions.hpp"

namespace clvet::compiler {

NodeId saturate(Graph& graph, NodeId number, IntType type) {
  const NodeId low = graph.constant(range_of(type).low);
  return graph.clamp(number, low, graph.constant(range_of(type).high));
}

NodeId ordering_function(Graph& graph, std::string_view name, std::span<const NodeId> x) {
  if (x.size() == 1 && (name == "floor" || name == "ceil" || name == "round" || name == "trunc" || name == "rint"))
    return x[0];
  if (x.size() == 1 && (name == "abs" || name == "fabs")) {
    return graph.binary(Op::maximum, x[0], graph.binary(Op::subtract, Graph::kFalse, x[0]));
  }
  if (x.size() == 2 && (name == "min" || name == "fmin")) return graph.binary(Op::minimum, x[0], x[1]);
  if (x.size() == 2 && (name == "max" || name == "fmax")) return graph.binary(Op::maximum, x[0], x[1]);
  if (x.size() == 3 && name == "clamp") {
    return graph.select(graph.at_most(x[1], x[2]), graph.clamp(x[0], x[1], x[2]), graph.opaque(kLong));
  }
  return kNoNode;
}

NodeId integer_function(Graph& graph, std::string_view name, std::span<const NodeId> x, IntType type) {
  if (name == "popcount" || name == "clz" || name == "ctz") {
    return graph.binary(Op::minimum, graph.opaque({8, false}), graph.constant(type.bits));
  }
  if (x.size() < 2) return kNoNode;
  if (name == "mul24" || (name == "mad24" && x.size() == 3)) {
    const NodeId a = graph.convert(x[0], {24, type.is_signed}, Overflow::mul24);
    const NodeId b = graph.convert(x[1], {24, type.is_signed}, Overflow::mul24);
    const Overflow overflow = type.is_signed ? Overflow::poisons : Overflow::wraps;
    const NodeId product = graph.binary(Op::multiply, a, b, type, overflow);
    return name == "mul24" ? product : graph.binary(Op::add, product, x[2], type, overflow);
  }
  if (name == "mul_hi" && type.bits <= 32) {
    return graph.binary(Op::shift_right, graph.binary(Op::multiply, x[0], x[1]), graph.constant(type.bits));
  }
  if (name == "add_sat") return saturate(graph, graph.binary(Op::add, x[0], x[1]), type);
  if (name == "sub_sat") return saturate(graph, graph.binary(Op::subtract, x[0], x[1]), type);
  if (name == "abs_diff") return ordering_function(graph, "abs", std::array{graph.binary(Op::subtract, x[0], x[1])});
  if (name == "hadd" || name == "rhadd") {
    const NodeId sum =
        graph.binary(Op::add, graph.binary(Op::add, x[0], x[1]), name == "hadd" ? Graph::kFalse : Graph::kTrue);
    return graph.binary(Op::shift_right, sum, Graph::kTrue);
  }
  return kNoNode;
}

NodeId linear_id(Graph& graph, Op id, IntType type) {
  const Op size = id == Op::global_id ? Op::global_size : Op::local_size;
  NodeId linear = Graph::kFalse;
  for (uint32_t dimension = 3; dimension-- > 0;) {
    NodeId position = graph.leaf(id, type, dimension);
    if (id == Op::global_id) {
      position = graph.binary(Op::subtract, position, graph.leaf(Op::global_offset, type, dimension), type);
    }
    const NodeId exists = graph.less(graph.constant(dimension), graph.leaf(Op::dimensions, {32, false}, 0));
    if (dimension > 0) position = graph.select(exists, position, Graph::kFalse);
    linear = graph.binary(Op::multiply, linear, graph.leaf(size, type, dimension), type);
    linear = graph.binary(Op::add, linear, position, type);
  }
  return linear;
}

}  // namespace clvet::compiler
