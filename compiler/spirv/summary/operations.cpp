#include "compiler/spirv/summary/operations.hpp"

#include "compiler/algebra/functions.hpp"
#include "compiler/spirv/catalog/signature.hpp"

namespace clvet::compiler::spirv {
namespace {

bool is_pointer(const Value& value) { return value.size() == 1 && value[0].kind == Scalar::Kind::pointer; }

bool is_comparison(Code op) { return op >= Code::OpAny && op <= Code::OpSLessThanEqual; }

}  // namespace

NodeId Operations::unsigned_number(Id value, uint64_t lane) {
  const uint32_t bits = types_.lane_of(types_.of(value)).bits;
  return bits_.as_unsigned(number(value, lane), bits != 0 ? bits : 64);
}

Value Operations::evaluate(const Instruction& instruction) {
  const Type& type = types_[instruction.type];
  if (instruction.op == Code::OpSelect) return choose(instruction);
  if (instruction.op == Code::OpExpectKHR) return value_of_(instruction[0]);
  if (std::optional<Value> value = on_pointers(instruction)) return std::move(*value);
  if (std::optional<Value> value = on_composites(instruction)) return std::move(*value);
  const Type::Kind kind = types_.lane_of(type).kind;
  if (kind != Type::Kind::integer && kind != Type::Kind::boolean) return bits_.as_type({}, type);
  return bits_.build(type, [&](uint64_t lane) {
    if (instruction.op == Code::OpExtInst) return library(instruction, lane);
    return is_comparison(instruction.op) ? comparison(instruction, lane) : arithmetic(instruction, lane);
  });
}

std::optional<Value> Operations::on_pointers(const Instruction& instruction) {
  const Code op = instruction.op;
  const Type& type = types_[instruction.type];
  if (is_access_chain(op)) {
    const ChainOffset offset = types_.offset_of(instruction);
    Place place = bits_.pointee(value_of_(instruction[0]));
    for (const auto& [index, stride] : offset.scaled) place = bits_.advance(place, number(index), stride);
    return bits_.pointer_to(bits_.advance(place, graph_.constant(static_cast<int64_t>(offset.bytes)), 1));
  }
  if (is_pointer_cast(op) || op == Code::OpConvertPtrToU || op == Code::OpConvertUToPtr) {
    return bits_.as_type(value_of_(instruction[0]), type);
  }
  const bool compares =
      (op >= Code::OpIEqual && op <= Code::OpSLessThanEqual) || op == Code::OpPtrEqual || op == Code::OpPtrNotEqual;
  if ((!compares && op != Code::OpISub) || type.kind == Type::Kind::vector) return std::nullopt;
  const Value first = value_of_(instruction[0]);
  const Value second = value_of_(instruction[1]);
  if (!is_pointer(first) && !is_pointer(second)) return std::nullopt;
  const auto place_of = [&](const Value& value, Id id) {
    return module_.constant(id) == 0 ? bits_.start_of(kNullObject) : bits_.pointee(value);
  };
  const Place a = place_of(first, instruction[0]);
  const Place b = place_of(second, instruction[1]);
  return bits_.build(type, [&](uint64_t) { return compare_pointers(op, a, b); });
}

NodeId Operations::compare_pointers(Code op, Place a, Place b) {
  const bool asks_equal = op == Code::OpIEqual || op == Code::OpPtrEqual;
  if (asks_equal || op == Code::OpINotEqual || op == Code::OpPtrNotEqual) {
    const auto is_null = [&](Place place) {
      return graph_.is(place.object, kNullObject) && place.offset == Graph::kFalse;
    };
    if (is_null(a)) std::swap(a, b);
    if (!is_null(b) && a.object != b.object) return kNoNode;
    const NodeId equal = is_null(b) ? bits_.is_null(a) : graph_.equal(a.offset, b.offset);
    return asks_equal ? equal : graph_.invert(equal);
  }
  if (a.object != b.object) return kNoNode;
  if (op == Code::OpISub) return graph_.binary(Op::subtract, a.offset, b.offset, kLong);
  if (op == Code::OpULessThan) return graph_.less(a.offset, b.offset);
  if (op == Code::OpUGreaterThan) return graph_.less(b.offset, a.offset);
  if (op == Code::OpULessThanEqual) return graph_.at_most(a.offset, b.offset);
  return op == Code::OpUGreaterThanEqual ? graph_.at_most(b.offset, a.offset) : kNoNode;
}

std::optional<Value> Operations::on_composites(const Instruction& instruction) {
  const Type& type = types_[instruction.type];
  const auto offset_in = [&](Id composite, size_t first_index) {
    uint64_t offset = 0;
    for (size_t at = first_index; at < instruction.operands().size(); ++at) {
      const auto [part, start] = types_.part(composite, instruction[at]);
      composite = part;
      offset += start;
    }
    return offset;
  };
  Value value;
  switch (instruction.op) {
    case Code::OpCompositeExtract:
      return bits_.as_type(value_of_(instruction[0]), type, offset_in(module_.type_of(instruction[0]), 1));
    case Code::OpCompositeInsert:
      value = value_of_(instruction[1]);
      overwrite(value, offset_in(instruction.type, 2), types_.of(instruction[0]).size, value_of_(instruction[0]));
      return value;
    case Code::OpCompositeConstruct:
    case Code::OpConstantComposite:
    case Code::OpSpecConstantComposite:
      for (uint64_t index = 0; const Id part : instruction.operands()) {
        overwrite(value, types_.part(instruction.type, index).second, types_.of(part).size, value_of_(part));
        index += type.kind == Type::Kind::vector ? types_.of(part).count : 1;
      }
      return value;
    case Code::OpVectorShuffle:
      return bits_.build(type, [&, lanes = types_.of(instruction[0]).count](uint64_t lane) {
        const uint32_t from = instruction[2 + lane];
        return from < lanes ? number(instruction[0], from) : number(instruction[1], from - lanes);
      });
    case Code::OpVectorExtractDynamic:
      return bits_.build(type, [&](uint64_t) {
        NodeId chosen = graph_.poison(int_type_of(type));
        for (uint64_t lane = 0; lane < types_.of(instruction[0]).count; ++lane) {
          const NodeId is_this = graph_.equal(number(instruction[1]), graph_.constant(lane));
          chosen = graph_.select(is_this, number(instruction[0], lane), chosen);
        }
        return chosen;
      });
    case Code::OpSampledImage:
      value = value_of_(instruction[0]);
      overwrite(value, type.size, type.size, value_of_(instruction[1]));
      return value;
    default:
      return std::nullopt;
  }
}

Value Operations::choose(const Instruction& selection) {
  if (types_.of(selection[0]).kind != Type::Kind::vector) {
    return select_value(graph_, number(selection[0]), value_of_(selection[1]), value_of_(selection[2]));
  }
  return bits_.build(types_[selection.type], [&](uint64_t lane) {
    return graph_.select(number(selection[0], lane), number(selection[1], lane), number(selection[2], lane));
  });
}

NodeId Operations::arithmetic(const Instruction& instruction, uint64_t lane) {
  const IntType type = int_type_of(types_.lane_of(types_[instruction.type]));
  const auto as_signed = [&](size_t operand) { return number(instruction[operand], lane); };
  const auto as_unsigned = [&](size_t operand) { return unsigned_number(instruction[operand], lane); };
  const auto wrapping = [&](Op op, NodeId a, NodeId b) {
    // An optimiser sets this on arithmetic of its own too, which is no line's mistake. Only 32 bits are reported.
    const bool must_fit = module_.decoration(instruction.result, spv::Decoration::NoSignedWrap).has_value();
    const bool is_reported = type.bits == 32 && op != Op::shift_left;
    return graph_.binary(op, a, b, type,
                         !must_fit     ? Overflow::wraps
                         : is_reported ? Overflow::undefined
                                       : Overflow::poisons);
  };
  const auto shifted = [&](Op op, NodeId value) {
    const NodeId amount = as_unsigned(1);
    const NodeId masked = graph_.binary(Op::minimum, amount, graph_.constant(type.bits - 1));
    const NodeId result = op == Op::shift_left ? wrapping(op, value, masked) : graph_.binary(op, value, masked, type);
    return masked == amount ? result : graph_.select(graph_.equal(masked, amount), result, graph_.poison(type));
  };
  const IntType natural{type.bits, false};
  const bool saturates = module_.decoration(instruction.result, spv::Decoration::SaturatedConversion).has_value();
  switch (instruction.op) {
    case Code::OpUConvert:
      return saturates ? kNoNode : as_unsigned(0);
    case Code::OpSConvert:
      return saturates ? kNoNode : as_signed(0);
    case Code::OpSNegate:
      return wrapping(Op::subtract, Graph::kFalse, as_signed(0));
    case Code::OpNot:
      return graph_.binary(Op::subtract, graph_.constant(-1), as_signed(0), type);
    case Code::OpIAdd:
      return wrapping(Op::add, as_signed(0), as_signed(1));
    case Code::OpISub:
      return wrapping(Op::subtract, as_signed(0), as_signed(1));
    case Code::OpIMul:
      return wrapping(Op::multiply, as_signed(0), as_signed(1));
    case Code::OpUDiv:
      return graph_.binary(Op::divide, as_unsigned(0), as_unsigned(1), natural);
    case Code::OpUMod:
      return graph_.binary(Op::remainder, as_unsigned(0), as_unsigned(1), natural);
    case Code::OpSDiv:
      return graph_.binary(Op::divide, as_signed(0), as_signed(1), type);
    case Code::OpSRem:
      return graph_.binary(Op::remainder, as_signed(0), as_signed(1), type);
    case Code::OpShiftLeftLogical:
      return shifted(Op::shift_left, as_signed(0));
    case Code::OpShiftRightLogical:
      return shifted(Op::shift_right, as_unsigned(0));
    case Code::OpShiftRightArithmetic:
      return shifted(Op::shift_right, as_signed(0));
    case Code::OpBitwiseAnd:
      return graph_.binary(Op::bit_and, as_signed(0), as_signed(1), type);
    case Code::OpBitwiseOr:
      return graph_.binary(Op::bit_or, as_signed(0), as_signed(1), type);
    case Code::OpBitwiseXor:
      return graph_.binary(Op::bit_xor, as_signed(0), as_signed(1), type);
    case Code::OpBitCount:
      return graph_.binary(Op::minimum, graph_.opaque({8, false}),
                           graph_.constant(types_.lane_of(types_.of(instruction[0])).bits));
    case Code::OpImageQuerySize:
    case Code::OpImageQuerySizeLod:
      return image_extent(instruction[0], lane);
    default:
      return kNoNode;
  }
}

// An optimiser writes `1 <= x && x < n` as `x - 1 < n - 1` without a sign, which is taken apart again here.
NodeId Operations::less(Id a, Id b, uint64_t lane, bool is_signed) {
  if (is_signed) return graph_.less(number(a, lane), number(b, lane));
  const NodeId x = number(a, lane);
  const NodeId y = number(b, lane);
  const auto is_lowered = [&](NodeId node) {
    return graph_[node].op == Op::add && graph_.range(graph_[node].operands[1]).high < 0;
  };
  if (is_lowered(x) && graph_.range(y).low >= 0)
    return graph_.both(graph_.at_most(Graph::kFalse, x), graph_.less(x, y));
  if (is_lowered(y) && graph_.range(x).low >= 0) return graph_.either(graph_.less(y, Graph::kFalse), graph_.less(x, y));
  return graph_.less(unsigned_number(a, lane), unsigned_number(b, lane));
}

NodeId Operations::comparison(const Instruction& instruction, uint64_t lane) {
  const Code op = instruction.op;
  const auto operand = [&](size_t index) { return number(instruction[index], lane); };
  switch (op) {
    case Code::OpAny:
    case Code::OpAll: {
      NodeId joint = operand(0);
      for (uint64_t other = 1; other < types_.of(instruction[0]).count; ++other) {
        const NodeId next = number(instruction[0], other);
        joint = op == Code::OpAny ? graph_.either(joint, next) : graph_.both(joint, next);
      }
      return joint;
    }
    case Code::OpLogicalNot:
      return graph_.invert(operand(0));
    case Code::OpLogicalAnd:
      return graph_.both(operand(0), operand(1));
    case Code::OpLogicalOr:
      return graph_.either(operand(0), operand(1));
    case Code::OpIEqual:
    case Code::OpLogicalEqual:
      return graph_.equal(operand(0), operand(1));
    case Code::OpINotEqual:
    case Code::OpLogicalNotEqual:
      return graph_.invert(graph_.equal(operand(0), operand(1)));
    case Code::OpULessThan:
    case Code::OpSLessThan:
      return less(instruction[0], instruction[1], lane, op == Code::OpSLessThan);
    case Code::OpUGreaterThan:
    case Code::OpSGreaterThan:
      return less(instruction[1], instruction[0], lane, op == Code::OpSGreaterThan);
    case Code::OpULessThanEqual:
    case Code::OpSLessThanEqual:
      return graph_.invert(less(instruction[1], instruction[0], lane, op == Code::OpSLessThanEqual));
    case Code::OpUGreaterThanEqual:
    case Code::OpSGreaterThanEqual:
      return graph_.invert(less(instruction[0], instruction[1], lane, op == Code::OpSGreaterThanEqual));
    default:
      return kNoNode;
  }
}

// The integer functions of OpenCL.std have names such as "s_min" and "u_min".
NodeId Operations::library(const Instruction& instruction, uint64_t lane) {
  const std::string_view name = module_.library_name(instruction);
  const auto bits = static_cast<uint8_t>(types_.lane_of(types_[instruction.type]).bits);
  if (name == "select") {
    const NodeId mask = number(instruction[4], lane);
    const bool is_vector = types_[instruction.type].kind == Type::Kind::vector;
    const NodeId is_set = is_vector ? graph_.less(mask, Graph::kFalse) : graph_.nonzero(mask);
    return graph_.select(is_set, number(instruction[3], lane), number(instruction[2], lane));
  }
  if (name == "clz" || name == "ctz") return integer_function(graph_, name, {}, {bits, false});
  if (!name.starts_with("s_") && !name.starts_with("u_")) return kNoNode;
  const bool is_signed = name[0] == 's';
  std::vector<NodeId> arguments;
  for (const Id id : instruction.operands().subspan(2)) {
    arguments.push_back(is_signed ? number(id, lane) : unsigned_number(id, lane));
  }
  const NodeId ordered = ordering_function(graph_, name.substr(2), arguments);
  return ordered != kNoNode ? ordered : integer_function(graph_, name.substr(2), arguments, {bits, is_signed});
}

NodeId Operations::image_extent(Id image, uint64_t axis) {
  const std::optional<Wide> object = graph_.known(bits_.pointee(value_of_(image)).object);
  if (!object || bits_.object(*object).target != SummaryAccess::Target::image || axis > 2) return kNoNode;
  if (image_type_of(module_, module_.type_of(image)) == ImageType::other) return kNoNode;
  return graph_.leaf(Op::image_extent, {32, true}, bits_.object(*object).index, axis);
}

}  // namespace clvet::compiler::spirv
