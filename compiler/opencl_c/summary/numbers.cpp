#include "compiler/opencl_c/summary/numbers.hpp"
#include "compiler/algebra/functions.hpp"

#include <clang/AST/Expr.h>

namespace clvet::compiler {
namespace {

std::optional<Op> operation_of(clang::BinaryOperatorKind op) {
  switch (op) {
    case clang::BO_Add:
      return Op::add;
    case clang::BO_Sub:
      return Op::subtract;
    case clang::BO_Mul:
      return Op::multiply;
    case clang::BO_Div:
      return Op::divide;
    case clang::BO_Rem:
      return Op::remainder;
    case clang::BO_Shl:
      return Op::shift_left;
    case clang::BO_Shr:
      return Op::shift_right;
    case clang::BO_And:
      return Op::bit_and;
    case clang::BO_Or:
      return Op::bit_or;
    case clang::BO_Xor:
      return Op::bit_xor;
    default:
      return std::nullopt;
  }
}

Conversion conversion_named(std::string_view name) {
  Conversion how{.saturates = name.find("_sat") != std::string_view::npos};
  if (name.ends_with("_rtz")) how.rounding = Rounding::to_zero;
  if (name.ends_with("_rte")) how.rounding = Rounding::to_even;
  if (name.ends_with("_rtn")) how.rounding = Rounding::down;
  if (name.ends_with("_rtp")) how.rounding = Rounding::up;
  return how;
}

/// Says whether a work-item's id is among the nearest nodes that this one is computed from.
bool comes_from_an_id(const Graph& graph, NodeId node, int depth = 5) {
  if (node == kNoNode || depth < 0) return false;
  const Node& n = graph[node];
  if (n.op == Op::global_id || n.op == Op::group_id) return true;
  return std::ranges::any_of(n.operands, [&](NodeId operand) { return comes_from_an_id(graph, operand, depth - 1); });
}

}  // namespace

// An index that goes through a division or a root has no known value, but it is still wrong if its float was too short.
Value Numbers::or_derived(Value exact, std::initializer_list<const Operand*> operands, const Shape& result) {
  if (!exact.empty() || !result.is_floating() || result.is_vector) return exact;
  for (const Operand* operand : operands) {
    const Scalar* scalar = operand->lane(0);
    if (!scalar) continue;
    const bool is_index = scalar->kind == Scalar::Kind::whole_float && comes_from_an_id(graph_, scalar->number) &&
                          graph_[scalar->number].overflow == Overflow::rounds;
    if (!is_index && scalar->kind != Scalar::Kind::derived_float) continue;
    return {{.kind = Scalar::Kind::derived_float, .size = result.lane_size, .number = scalar->number}};
  }
  return exact;
}

Value Numbers::build(const Shape& shape, llvm::function_ref<NodeId(uint32_t)> make) {
  Value value;
  if (!shape.is_integer() && !shape.is_floating()) return value;
  for (uint32_t lane = 0; lane < shape.lanes; ++lane) {
    NodeId node = make(lane);
    if (node == kNoNode && shape.is_floating()) continue;
    if (shape.is_integer()) node = node == kNoNode ? graph_.opaque(shape.type) : graph_.convert(node, shape.type);
    value.push_back(shape.scalar(node));
    value.back().offset = lane * shape.lane_size;
  }
  return value;
}

NodeId Numbers::number(const Operand& operand, uint32_t lane) {
  const Scalar* scalar = operand.lane(lane);
  if (!operand.shape.is_integer()) {
    const bool is_whole = operand.shape.is_floating() && scalar && scalar->kind == Scalar::Kind::whole_float;
    return is_whole ? scalar->number : kNoNode;
  }
  return scalar && scalar->kind == Scalar::Kind::integer ? scalar->number : graph_.opaque(operand.shape.type);
}

NodeId Numbers::index(const Operand& operand) {
  return operand.shape.is_integer() ? number(operand) : graph_.opaque(kLong);
}

NodeId Numbers::is_nonzero(const Operand& operand, uint32_t lane) {
  if (const NodeId whole = number(operand, lane); whole != kNoNode) return graph_.nonzero(whole);
  const Scalar* scalar = operand.lane(lane);
  if (!operand.shape.is_floating() || !scalar || scalar->kind != Scalar::Kind::float_bits) {
    return graph_.opaque(kBoolean);
  }
  // A device may take a subnormal number for zero.
  const Wide sign = Wide{1} << (scalar->size * 8 - 1);
  const Wide least_normal = Wide{1} << (operand.shape.type.bits - 2);
  const NodeId magnitude = graph_.binary(Op::bit_and, scalar->number, graph_.constant(sign - 1));
  const NodeId is_normal = graph_.at_most(graph_.constant(least_normal), magnitude);
  return graph_.either(is_normal, graph_.both(graph_.nonzero(magnitude), graph_.opaque(kBoolean)));
}

NodeId Numbers::as_truth_value(NodeId condition, const Shape& result) {
  return result.is_vector ? graph_.select(condition, graph_.constant(-1), Graph::kFalse) : condition;
}

NodeId Numbers::arithmetic(clang::BinaryOperatorKind kind, NodeId a, NodeId b, const Shape& result) {
  const std::optional<Op> op = operation_of(kind);
  if (!op || a == kNoNode || b == kNoNode) return kNoNode;
  const bool can_overflow = *op <= Op::multiply;
  if (result.is_floating()) return can_overflow ? graph_.binary(*op, a, b, result.type, Overflow::rounds) : kNoNode;
  if (*op == Op::shift_left || *op == Op::shift_right) {
    b = graph_.binary(Op::bit_and, b, graph_.constant(result.type.bits - 1));
  }
  const bool undefined = can_overflow && result.type.is_signed && result.type.bits >= 32;
  return graph_.binary(*op, a, b, result.type, undefined ? Overflow::undefined : Overflow::wraps);
}

NodeId Numbers::compare(clang::BinaryOperatorKind op, const Operand& a, const Operand& b, uint32_t lane) {
  const NodeId x = number(a, lane);
  const NodeId y = number(b, lane);
  if (op == clang::BO_EQ || op == clang::BO_NE) {
    NodeId differ = kNoNode;
    if (x == Graph::kFalse || y == Graph::kFalse) {
      differ = is_nonzero(x == Graph::kFalse ? b : a, lane);
    } else {
      differ = x == kNoNode || y == kNoNode ? graph_.opaque(kBoolean) : graph_.invert(graph_.equal(x, y));
    }
    return op == clang::BO_NE ? differ : graph_.invert(differ);
  }
  if (x == kNoNode || y == kNoNode) return graph_.opaque(kBoolean);
  if (op == clang::BO_LT) return graph_.less(x, y);
  if (op == clang::BO_GT) return graph_.less(y, x);
  return op == clang::BO_LE ? graph_.at_most(x, y) : graph_.at_most(y, x);
}

Value Numbers::binary(clang::BinaryOperatorKind op, const Operand& a, const Operand& b, const Shape& result) {
  Value exact = build(result, [&](uint32_t lane) {
    if (clang::BinaryOperator::isComparisonOp(op)) return as_truth_value(compare(op, a, b, lane), result);
    const bool is_logical = clang::BinaryOperator::isLogicalOp(op);
    const NodeId x = is_logical ? is_nonzero(a, lane) : number(a, lane);
    const NodeId y = is_logical ? is_nonzero(b, lane) : number(b, lane);
    if (is_logical) return as_truth_value(op == clang::BO_LAnd ? graph_.both(x, y) : graph_.either(x, y), result);
    return arithmetic(op, x, y, result);
  });
  return or_derived(std::move(exact), {&a, &b}, result);
}

Value Numbers::unary(clang::UnaryOperatorKind op, const Operand& a, const Shape& result) {
  return build(result, [&](uint32_t lane) {
    if (op == clang::UO_LNot) return as_truth_value(graph_.invert(is_nonzero(a, lane)), result);
    const NodeId x = number(a, lane);
    if (op == clang::UO_Minus) return arithmetic(clang::BO_Sub, Graph::kFalse, x, result);
    if (op == clang::UO_Not && x != kNoNode) return graph_.binary(Op::subtract, graph_.constant(-1), x, result.type);
    return op == clang::UO_Plus ? x : kNoNode;
  });
}

NodeId Numbers::round(const Scalar& bounded, Rounding rounding) {
  const NodeId down = bounded.number;
  const NodeId up = bounded.object;
  if (rounding == Rounding::down) return down;
  if (rounding == Rounding::up) return up;
  if (rounding == Rounding::to_even) return graph_.select(graph_.opaque(kBoolean), down, up);
  return graph_.select(graph_.less(down, Graph::kFalse), up, down);
}

NodeId Numbers::convert_lane(const Operand& a, uint32_t lane, const Shape& result, Conversion how) {
  if (result.type == kBoolean) return is_nonzero(a, lane);
  NodeId x = number(a, lane);
  if (const Scalar* scalar = result.is_integer() && a.shape.is_floating() ? a.lane(lane) : nullptr) {
    if (scalar->kind == Scalar::Kind::bounded_float) x = round(*scalar, how.rounding);
    if (scalar->kind == Scalar::Kind::derived_float) {
      // The result is any value either way; the condition only keeps the index among the nodes that the result needs.
      const NodeId link = graph_.less(scalar->number, graph_.constant(UINT64_MAX));
      const NodeId any = graph_.opaque(result.type);
      return graph_.select(link, any, graph_.opaque(result.type));
    }
  }
  if (x == kNoNode) return x;
  if (result.is_floating()) {
    const NodeId nearest = graph_.convert(x, result.type, Overflow::rounds);
    if (how.rounding == Rounding::unstated || nearest == x) return nearest;
    // Where the float is not exact, each way of rounding gives a value of its own.
    return graph_.select(graph_.within(x, range_of(result.type)), nearest, graph_.opaque(kUnbounded));
  }
  if (how.saturates) return saturate(graph_, x, result.type);
  if (a.shape.is_floating())
    return graph_.select(graph_.within(x, range_of(result.type)), x, graph_.opaque(result.type));

  // Narrowing an unsigned difference, as in `int x = get_global_id(0) - 1`, is meant to wrap.
  const bool is_id = graph_[x].op == Op::global_id;
  const bool loses_bits = how.is_implicit && a.shape.type.is_signed && result.type.bits < a.shape.type.bits;
  const bool is_short = result.type.bits < std::min<uint8_t>(a.shape.type.bits, 32);
  const bool suspicious = result.type.is_signed ? loses_bits || (is_id && (how.is_implicit || result.type.bits == 32))
                                                : how.is_implicit && (is_short || is_id);
  return graph_.convert(x, result.type, suspicious && !graph_.known(x) ? Overflow::narrows : Overflow::wraps);
}

Value Numbers::convert(const Operand& a, const Shape& result, Conversion how) {
  if (a.shape.is_floating() && result.is_floating() && a.shape.lane_size == result.lane_size &&
      a.shape.lanes == result.lanes) {
    return a.value;
  }
  const auto convert_one = [&](uint32_t lane) { return convert_lane(a, lane, result, how); };
  return or_derived(build(result, convert_one), {&a}, result);
}

NodeId Numbers::top_bit(const Operand& operand, uint32_t lane) {
  if (!operand.shape.is_integer()) return graph_.opaque(kBoolean);
  return graph_.less(graph_.convert(number(operand, lane), {operand.shape.type.bits, true}), Graph::kFalse);
}

Value Numbers::choose(const Operand& mask, const Operand& if_set, const Operand& if_clear, const Shape& result) {
  return build(result, [&](uint32_t lane) {
    const NodeId x = number(if_set, lane);
    const NodeId y = number(if_clear, lane);
    if (x == kNoNode || y == kNoNode) return kNoNode;
    return graph_.select(mask.shape.is_vector ? top_bit(mask, lane) : is_nonzero(mask), x, y);
  });
}

// Any float, even a NaN, that is clamped between two integers lies between them however it is rounded later.
Value Numbers::clamp_float(std::span<const Operand> arguments, const Shape& result) {
  Value value = build(result, [&](uint32_t lane) {
    const std::array<NodeId, 3> x{graph_.opaque(kLong), number(arguments[1], lane), number(arguments[2], lane)};
    return x[1] == kNoNode || x[2] == kNoNode ? kNoNode : ordering_function(graph_, "clamp", x);
  });
  for (Scalar& scalar : value) {
    const NodeId high = number(arguments[2], scalar.offset / result.lane_size);
    const NodeId above = graph_.binary(Op::add, scalar.number, graph_.opaque(kBoolean));
    scalar.kind = Scalar::Kind::bounded_float;
    scalar.object = graph_.binary(Op::maximum, scalar.number, graph_.binary(Op::minimum, above, high));
  }
  return value;
}

std::optional<Value> Numbers::builtin(std::string_view name, std::span<const Operand> arguments, const Shape& result) {
  if (arguments.empty() || arguments.size() > 3 || (!result.is_integer() && !result.is_floating())) return std::nullopt;
  const Operand& first = arguments[0];
  if (name.starts_with("convert_")) return convert(first, result, conversion_named(name));
  if (name == "select" && arguments.size() == 3) return choose(arguments[2], arguments[1], first, result);
  if (name == "clamp" && arguments.size() == 3 && number(first) == kNoNode) return clamp_float(arguments, result);
  if (name == "any" || name == "all") {
    NodeId joint = top_bit(first, 0);
    for (uint32_t lane = 1; lane < first.shape.lanes; ++lane) {
      joint = name == "any" ? graph_.either(joint, top_bit(first, lane)) : graph_.both(joint, top_bit(first, lane));
    }
    return Value{result.scalar(joint)};
  }
  Value exact = build(result, [&](uint32_t lane) {
    llvm::SmallVector<NodeId, 3> x;
    for (const Operand& argument : arguments) x.push_back(number(argument, lane));
    if (llvm::is_contained(x, kNoNode)) return kNoNode;
    const NodeId ordered = ordering_function(graph_, name, x);
    return ordered == kNoNode && first.shape.is_integer() ? integer_function(graph_, name, x, first.shape.type)
                                                          : ordered;
  });
  return or_derived(std::move(exact), {&first}, result);
}

}  // namespace clvet::compiler
