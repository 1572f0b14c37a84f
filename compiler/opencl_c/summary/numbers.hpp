// Models the operators, conversions and pure built-ins of OpenCL C, lane by lane.
#pragma once

#include <clang/AST/OperationKinds.h>

#include <span>
#include <string_view>

#include "compiler/opencl_c/summary/shape.hpp"

namespace clvet::compiler {

enum class Rounding : uint8_t { unstated, to_zero, to_even, down, up };

struct Conversion {
  bool is_implicit = false;
  bool saturates = false;
  Rounding rounding = Rounding::unstated;
};

/// A float is followed only while it is known to hold an integer. An integer result is always present, if only as an
/// opaque node.
class Numbers {
 public:
  explicit Numbers(Graph& graph) : graph_(graph) {}

  /// Builds a value from its lanes; `make` gives kNoNode for one that is not known.
  Value build(const Shape& shape, llvm::function_ref<NodeId(uint32_t)> make);
  /// Gives the lane as an integer. Any other type gives kNoNode, unless it is a float that is known to be whole.
  NodeId number(const Operand& operand, uint32_t lane = 0);
  /// Gives a node for an integer of any width.
  NodeId index(const Operand& operand);
  NodeId is_nonzero(const Operand& operand, uint32_t lane = 0);

  Value binary(clang::BinaryOperatorKind op, const Operand& a, const Operand& b, const Shape& result);
  Value unary(clang::UnaryOperatorKind op, const Operand& a, const Shape& result);
  Value convert(const Operand& a, const Shape& result, Conversion how = {});
  /// Selects by the top bit of each lane of `mask`, or by whether a scalar mask is not zero.
  Value choose(const Operand& mask, const Operand& if_set, const Operand& if_clear, const Shape& result);
  /// Gives nothing for a built-in that is not modelled.
  std::optional<Value> builtin(std::string_view name, std::span<const Operand> arguments, const Shape& result);

 private:
  NodeId arithmetic(clang::BinaryOperatorKind op, NodeId a, NodeId b, const Shape& result);
  NodeId compare(clang::BinaryOperatorKind op, const Operand& a, const Operand& b, uint32_t lane);
  NodeId as_truth_value(NodeId condition, const Shape& result);
  NodeId convert_lane(const Operand& a, uint32_t lane, const Shape& result, Conversion how);
  NodeId round(const Scalar& bounded, Rounding rounding);
  NodeId top_bit(const Operand& operand, uint32_t lane);
  Value or_derived(Value exact, std::initializer_list<const Operand*> operands, const Shape& result);
  Value clamp_float(std::span<const Operand> arguments, const Shape& result);

  Graph& graph_;
};

}  // namespace clvet::compiler
