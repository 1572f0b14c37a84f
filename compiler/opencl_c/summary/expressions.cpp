#include "compiler/opencl_c/summary/expressions.hpp"

#include <clang/AST/ExprCXX.h>

#include <cmath>

#include "compiler/opencl_c/catalog/lvalue.hpp"
#include "compiler/opencl_c/summary/statements.hpp"
#include "compiler/opencl_c/summary/value_risks.hpp"

namespace clvet::compiler {
namespace {

constexpr size_t kMaxScalarsOfAList = 4096;

bool names_storage(const clang::Expr* expression) {
  if (const auto* name = llvm::dyn_cast<clang::DeclRefExpr>(expression))
    return llvm::isa<clang::VarDecl>(name->getDecl());
  if (const auto* unary = llvm::dyn_cast<clang::UnaryOperator>(expression))
    return unary->getOpcode() == clang::UO_Deref;
  return llvm::isa<clang::ArraySubscriptExpr, clang::MemberExpr, clang::ExtVectorElementExpr>(expression);
}

}  // namespace

Value ExpressionEvaluator::evaluate(const clang::Expr* expression) {
  execution_.visit_node();
  expression = expression->IgnoreParens();
  if (names_storage(expression)) {
    const Place place = place_of(expression);
    recorder_.record_lvalue(expression, place);
    Value value = memory_.read(expression, place);
    recorder_.note_loaded(expression, value);
    return value;
  }
  if (const auto* cast = llvm::dyn_cast<clang::CastExpr>(expression)) return evaluate_cast(*cast);
  if (const auto* binary = llvm::dyn_cast<clang::BinaryOperator>(expression)) return evaluate_binary(*binary);
  if (const auto* unary = llvm::dyn_cast<clang::UnaryOperator>(expression)) return evaluate_unary(*unary);
  if (const auto* call = llvm::dyn_cast<clang::CallExpr>(expression)) return evaluate_call(*call);
  if (const auto* list = llvm::dyn_cast<clang::InitListExpr>(expression)) return evaluate_list(*list);
  if (const auto* choice = llvm::dyn_cast<clang::AbstractConditionalOperator>(expression))
    return evaluate_conditional(*choice);
  if (const auto* literal = llvm::dyn_cast<clang::CompoundLiteralExpr>(expression))
    return evaluate(literal->getInitializer());
  if (const auto* full = llvm::dyn_cast<clang::FullExpr>(expression)) return evaluate(full->getSubExpr());
  if (const auto* block = llvm::dyn_cast<clang::StmtExpr>(expression))
    return statements_.execute_block(*block->getSubStmt());
  if (const auto* shared = llvm::dyn_cast<clang::OpaqueValueExpr>(expression)) return shared_operands_.lookup(shared);
  if (const auto* bits = llvm::dyn_cast<clang::AsTypeExpr>(expression)) {
    execution_.reinterprets = true;
    return memory_.as_type(evaluate(bits->getSrcExpr()), bits->getType());
  }
  if (const auto* held = llvm::dyn_cast<clang::MaterializeTemporaryExpr>(expression))
    return evaluate(held->getSubExpr());
  if (llvm::isa<clang::ShuffleVectorExpr, clang::ConvertVectorExpr>(expression)) {
    std::vector<const clang::Expr*> parts;
    for (const clang::Stmt* part : expression->children()) parts.push_back(llvm::cast<clang::Expr>(part));
    operands(parts);
    return memory_.as_type({}, expression->getType());
  }
  return evaluate_literal(expression);
}

std::vector<Operand> ExpressionEvaluator::operands(llvm::ArrayRef<const clang::Expr*> expressions) {
  UnsequencedOperands unsequenced(execution_.effects);
  std::vector<Operand> values;
  values.reserve(expressions.size());
  for (const clang::Expr* expression : expressions) {
    values.push_back(operand(expression));
    unsequenced.end_operand();
  }
  return values;
}

NodeId ExpressionEvaluator::test(const clang::Expr* condition) {
  const NodeId holds = is_true(operand(condition));
  group_calls_.note_decision(condition, holds);
  return holds;
}

NodeId ExpressionEvaluator::selector(const clang::Expr* expression) {
  const NodeId value = integer(expression);
  group_calls_.note_decision(expression, value);
  return value;
}

NodeId ExpressionEvaluator::is_true(const Operand& operand) {
  if (operand.shape.kind == Shape::Kind::pointer) return graph_.invert(memory_.is_null(memory_.pointee(operand.value)));
  return numbers_.is_nonzero(operand);
}

Value ExpressionEvaluator::evaluate_literal(const clang::Expr* expression) {
  const Shape type = types_.shape(expression->getType());
  if (llvm::isa<clang::ImplicitValueInitExpr>(expression)) return memory_.zero(expression->getType());
  if (llvm::isa<clang::StringLiteral, clang::PredefinedExpr>(expression)) return {};
  if (const auto* literal = llvm::dyn_cast<clang::FloatingLiteral>(expression)) {
    // The number must be exact in a float, since an option can make the compiler read any literal as one.
    const double number = literal->getValueAsApproximateDouble();
    const bool is_whole = number == std::trunc(number) && number <= 1 << 24;
    return numbers_.build(type,
                          [&](uint32_t) { return is_whole ? graph_.constant(static_cast<int64_t>(number)) : kNoNode; });
  }
  if (llvm::isa<clang::IntegerLiteral>(expression) && !type.is_integer()) return {};
  clang::Expr::EvalResult result;
  if (!type.is_integer() || !expression->EvaluateAsInt(result, types_.context())) {
    throw CannotSummarise(std::string("it holds a ") + expression->getStmtClassName());
  }
  const llvm::APSInt& number = result.Val.getInt();
  return {type.scalar(graph_.constant(number.isSigned() ? Wide{number.getSExtValue()} : Wide{number.getZExtValue()}))};
}

Value ExpressionEvaluator::evaluate_cast(const clang::CastExpr& cast) {
  const clang::Expr* source = cast.getSubExpr();
  const Shape type = types_.shape(cast.getType());
  switch (cast.getCastKind()) {
    case clang::CK_ArrayToPointerDecay:
      return memory_.pointer_to(place_of(source));
    case clang::CK_LValueToRValue:
    case clang::CK_NoOp:
    case clang::CK_AddressSpaceConversion:
      return evaluate(source);
    case clang::CK_BitCast:
      execution_.reinterprets |=
          cast.getType()->isPointerType() && space_of(cast.getType()->getPointeeType()) == AddressSpace::private_;
      return memory_.as_type(evaluate(source), cast.getType());
    case clang::CK_NullToPointer:
      return memory_.pointer_to(memory_.start_of(kNullObject));
    case clang::CK_PointerToBoolean:
      return {type.scalar(test(source))};
    case clang::CK_BooleanToSignedIntegral:
      return numbers_.build(
          type, [&, set = test(source)](uint32_t) { return graph_.select(set, graph_.constant(-1), Graph::kFalse); });
    case clang::CK_IntegralCast:
    case clang::CK_IntegralToBoolean:
    case clang::CK_IntegralToFloating:
    case clang::CK_FloatingCast:
    case clang::CK_FloatingToBoolean:
    case clang::CK_FloatingToIntegral:
    case clang::CK_IntToOCLSampler:
    case clang::CK_VectorSplat: {
      const auto* implicit = llvm::dyn_cast<clang::ImplicitCastExpr>(&cast);
      return numbers_.convert(operand(source), type, {.is_implicit = implicit && !implicit->isPartOfExplicitCast()});
    }
    default:
      evaluate(source);
      return memory_.as_type({}, cast.getType());
  }
}

Value ExpressionEvaluator::evaluate_unary(const clang::UnaryOperator& unary) {
  if (unary.isIncrementDecrementOp()) return evaluate_increment(unary);
  if (unary.getOpcode() == clang::UO_AddrOf) return memory_.pointer_to(place_of(unary.getSubExpr()));
  const Operand a = operand(unary.getSubExpr());
  const Shape type = types_.shape(unary.getType());
  if (unary.getOpcode() == clang::UO_LNot && !type.is_vector) return {type.scalar(graph_.invert(is_true(a)))};
  return numbers_.unary(unary.getOpcode(), a, type);
}

Value ExpressionEvaluator::evaluate_increment(const clang::UnaryOperator& unary) {
  const clang::Expr* target = unary.getSubExpr()->IgnoreParens();
  const Place place = place_of(target);
  recorder_.record_lvalue(target, place);
  const Operand before{memory_.read(target, place), types_.shape(target->getType())};
  Value after;
  if (target->getType()->isPointerType()) {
    const Wide stride = types_.stride_of(target->getType());
    after = memory_.pointer_to(
        memory_.advance(memory_.pointee(before.value), Graph::kTrue, unary.isIncrementOp() ? stride : -stride));
  } else if (before.shape.type != kBoolean) {
    const Operand one{numbers_.build(before.shape, [](uint32_t) { return Graph::kTrue; }), before.shape};
    after = numbers_.binary(unary.isIncrementOp() ? clang::BO_Add : clang::BO_Sub, before, one, before.shape);
  }
  memory_.write(target, place, after);
  return unary.isPostfix() ? before.value : after;
}

Value ExpressionEvaluator::evaluate_binary(const clang::BinaryOperator& binary) {
  if (binary.isAssignmentOp()) return evaluate_assignment(binary);
  const Shape type = types_.shape(binary.getType());
  if (binary.isLogicalOp() && !type.is_vector) {
    const bool is_and = binary.getOpcode() == clang::BO_LAnd;
    const NodeId first = test(binary.getLHS());
    NodeId second = Graph::kFalse;
    flow_.branch(
        is_and ? first : graph_.invert(first), [&] { return second = test(binary.getRHS()), Value(); },
        [] { return Value(); });
    return {type.scalar(is_and ? graph_.both(first, second) : graph_.either(first, second))};
  }
  if (binary.isCommaOp()) {
    evaluate(binary.getLHS());
    return evaluate(binary.getRHS());
  }
  const std::vector<Operand> sides = operands({binary.getLHS(), binary.getRHS()});
  const Operand& a = sides[0];
  const Operand& b = sides[1];
  if (a.shape.kind == Shape::Kind::pointer || b.shape.kind == Shape::Kind::pointer)
    return evaluate_on_pointers(binary, a, b);
  if (binary.isRelationalOp() && execution_.inquest.name_values) note_boundary(binary, a, b);
  record_value_risks(execution_, binary.getOpcode(), a, b, type);
  const bool is_changed = &binary == execution_.inquest.changed;
  return numbers_.binary(is_changed ? with_other_boundary(binary.getOpcode()) : binary.getOpcode(), a, b, type);
}

void ExpressionEvaluator::note_boundary(const clang::BinaryOperator& comparison, const Operand& a, const Operand& b) {
  if (!a.shape.is_integer() || a.shape.is_vector || !a.lane(0) || !b.lane(0)) return;
  Inquest& inquest = execution_.inquest;
  const auto number = static_cast<uint32_t>(llvm::find(inquest.comparisons, &comparison) - inquest.comparisons.begin());
  if (number == inquest.comparisons.size()) {
    inquest.comparisons.push_back(&comparison);
    inquest.spans.push_back(describe_span(comparison.getSourceRange(), types_.context()));
  }
  const NodeId x = a.lane(0)->number;
  const NodeId y = b.lane(0)->number;
  const bool tests_less = comparison.getOpcode() == clang::BO_LT || comparison.getOpcode() == clang::BO_GE;
  execution_.trace.boundaries.push_back({number, {x, y}, tests_less ? graph_.less(x, y) : graph_.less(y, x)});
}

Value ExpressionEvaluator::evaluate_on_pointers(const clang::BinaryOperator& binary, const Operand& a,
                                                const Operand& b) {
  if (binary.getType()->isPointerType()) {
    const bool subtracts = binary.getOpcode() == clang::BO_Sub || binary.getOpcode() == clang::BO_SubAssign;
    const bool pointer_first = a.shape.kind == Shape::Kind::pointer;
    const Wide stride = types_.stride_of(binary.getType());
    const Place base = memory_.pointee((pointer_first ? a : b).value);
    return memory_.pointer_to(
        memory_.advance(base, numbers_.index(pointer_first ? b : a), subtracts ? -stride : stride));
  }

  const Shape type = types_.shape(binary.getType());
  const Place x = memory_.pointee(a.value);
  const Place y = memory_.pointee(b.value);
  const auto is_plain_null = [&](Place p) { return graph_.is(p.object, kNullObject) && p.offset == Graph::kFalse; };
  if (binary.isEqualityOp() && (is_plain_null(x) || is_plain_null(y))) {
    const NodeId null = memory_.is_null(is_plain_null(x) ? y : x);
    return {type.scalar(binary.getOpcode() == clang::BO_EQ ? null : graph_.invert(null))};
  }
  if (x.object != y.object) return memory_.as_type({}, binary.getType());
  if (binary.getOpcode() == clang::BO_Sub) {
    const NodeId bytes = graph_.binary(Op::subtract, x.offset, y.offset, kLong);
    return {type.scalar(
        graph_.binary(Op::divide, bytes, graph_.constant(types_.stride_of(binary.getLHS()->getType())), type.type))};
  }
  const Shape offsets{.kind = Shape::Kind::integer, .type = kLong, .lane_size = 8};
  return numbers_.binary(binary.getOpcode(), {{offsets.scalar(x.offset)}, offsets},
                         {{offsets.scalar(y.offset)}, offsets}, type);
}

Value ExpressionEvaluator::evaluate_assignment(const clang::BinaryOperator& assignment) {
  const clang::Expr* target = assignment.getLHS()->IgnoreParens();
  UnsequencedOperands unsequenced(execution_.effects);
  const Operand right = operand(assignment.getRHS());
  unsequenced.end_operand();
  const bool copies = !assignment.isCompoundAssignmentOp() && !catalog_.sites_of(target).empty() &&
                      recorder_.mark_as_copied(assignment.getRHS());
  const Place place = place_of(target);
  recorder_.record_lvalue(target, place);
  // The store follows the reads of both sides but not their writes, so it conflicts with just what a read would.
  memory_.note_read(place, types_.size(swizzle_of(target).vector->getType()));
  unsequenced.end_operand();
  Value value = right.value;
  if (const auto* compound = llvm::dyn_cast<clang::CompoundAssignOperator>(&assignment)) {
    const Operand before{memory_.read(target, place), types_.shape(target->getType())};
    if (target->getType()->isPointerType()) {
      value = evaluate_on_pointers(assignment, before, right);
    } else {
      const Shape promoted = types_.shape(compound->getComputationLHSType());
      const Shape computed = types_.shape(compound->getComputationResultType());
      const Operand left{numbers_.convert(before, promoted), promoted};
      const auto op = clang::BinaryOperator::getOpForCompoundAssignment(compound->getOpcode());
      record_value_risks(execution_, op, left, right, computed);
      value = numbers_.convert({numbers_.binary(op, left, right, computed), computed}, before.shape);
    }
  }
  recorder_.note_contents(target, value);
  if (!assignment.isCompoundAssignmentOp()) recorder_.note_stored(target, value);
  if (copies) accesses_.back().access.only_copies = true;
  memory_.write(target, place, value);
  return value;
}

Value ExpressionEvaluator::evaluate_conditional(const clang::AbstractConditionalOperator& conditional) {
  if (const auto* shortened = llvm::dyn_cast<clang::BinaryConditionalOperator>(&conditional)) {
    Value common = evaluate(shortened->getCommon());
    shared_operands_[shortened->getOpaqueValue()] = std::move(common);
  }
  if (conditional.getCond()->getType()->isVectorType()) {
    const std::vector<Operand> parts =
        operands({conditional.getCond(), conditional.getTrueExpr(), conditional.getFalseExpr()});
    return numbers_.choose(parts[0], parts[1], parts[2], types_.shape(conditional.getType()));
  }
  return flow_.branch(
      test(conditional.getCond()), [&] { return evaluate(conditional.getTrueExpr()); },
      [&] { return evaluate(conditional.getFalseExpr()); });
}

Value ExpressionEvaluator::evaluate_list(const clang::InitListExpr& list) {
  const clang::QualType type = list.getType();
  if (list.isTransparent() || list.isStringLiteralInit()) return evaluate(list.getInit(0));
  Value value = memory_.zero(type);
  UnsequencedOperands unsequenced(execution_.effects);
  const auto put = [&](uint64_t offset, uint64_t bytes, const clang::Expr* part) {
    const Value contents = evaluate(part);
    unsequenced.end_operand();
    if (value.size() < kMaxScalarsOfAList || offset < value.back().offset + value.back().size) {
      overwrite(value, offset, bytes, contents);
    }
  };

  if (const clang::RecordDecl* record = type->getAsRecordDecl()) {
    if (record->isUnion()) value.clear();
    unsigned next = 0;
    for (const clang::FieldDecl* field : record->fields()) {
      if (next == list.getNumInits() || (record->isUnion() && field != list.getInitializedFieldInUnion())) continue;
      put(types_.context().getFieldOffset(field) / types_.context().getCharWidth(), types_.size(field->getType()),
          list.getInit(next++));
    }
    return value;
  }
  uint64_t offset = 0;
  for (const clang::Expr* part : list.inits()) {
    const Shape lanes = types_.shape(part->getType());
    const uint64_t bytes = type->isVectorType() ? lanes.lanes * lanes.lane_size : types_.size(part->getType());
    put(offset, bytes, part);
    offset += bytes;
  }
  return value;
}

Value ExpressionEvaluator::evaluate_call(const clang::CallExpr& call) {
  if (call.isUnevaluatedBuiltinCall(types_.context())) return memory_.as_type({}, call.getType());
  const std::vector<Operand> arguments = operands({call.getArgs(), call.getNumArgs()});
  const clang::FunctionDecl* function = catalog_.definition_called_by(call);
  if (!function) {
    group_calls_.record(call, arguments);
    return builtins_.evaluate_builtin(call, arguments);
  }
  group_calls_.enter(call);
  const Value result = statements_.inline_call(*function, arguments);
  group_calls_.leave(call);
  return memory_.as_type(result, call.getType());
}

uint32_t ExpressionEvaluator::object_of(const clang::VarDecl* variable) {
  const std::optional<uint32_t> listed = catalog_.variable_of(variable);
  variable = catalog_.defining_declaration(variable);
  if (const auto known = object_numbers_.find(variable); known != object_numbers_.end()) return known->second;

  const clang::ASTContext& context = variable->getASTContext();
  const clang::QualType type = variable->getType();
  const AddressSpace space = space_of(type);
  const bool is_constant = space == AddressSpace::constant || (type->isSamplerT() && variable->hasGlobalStorage());
  const uint64_t bytes = size_of(type, context);
  const uint32_t object = memory_.add_object(
      {.target = listed && bytes != 0 ? SummaryAccess::Target::variable : SummaryAccess::Target::unknown,
       .index = listed.value_or(0),
       .alignment = static_cast<uint32_t>(context.getDeclAlign(variable).getQuantity()),
       .size = bytes,
       .is_private = space == AddressSpace::private_ && variable->hasLocalStorage(),
       .is_exposed = listed.has_value(),
       .is_unstable = execution_.unstable.contains(variable)});
  object_numbers_[variable] = object;
  if (const clang::Expr* initializer = variable->getAnyInitializer(); initializer && is_constant) {
    const clang::ASTContext& outer = types_.switch_to(context);
    memory_.set_constant(object, evaluate(initializer));
    types_.switch_to(outer);
  }
  return object;
}

std::vector<const void*> ExpressionEvaluator::unstable_objects() const {
  std::vector<const void*> origins;
  for (const auto& [origin, object] : object_numbers_) {
    if (execution_.effects.conflicts().contains(object)) origins.push_back(origin);
  }
  return origins;
}

// For a swizzle, this gives the place of the whole vector.
Place ExpressionEvaluator::place_of(const clang::Expr* lvalue) {
  lvalue = lvalue->IgnoreParens();
  const clang::Expr* pointer = pointer_of(lvalue);
  const auto base_of = [&](const clang::Expr* base) {
    return pointer ? memory_.pointee(evaluate(pointer)) : place_of(base);
  };

  if (const auto* name = llvm::dyn_cast<clang::DeclRefExpr>(lvalue)) {
    if (const auto* variable = llvm::dyn_cast<clang::VarDecl>(name->getDecl()))
      return memory_.start_of(object_of(variable));
  } else if (const auto* subscript = llvm::dyn_cast<clang::ArraySubscriptExpr>(lvalue)) {
    if (!swizzle_of(subscript->getBase()).lanes.empty()) throw CannotSummarise("it subscripts a selection of lanes");
    UnsequencedOperands unsequenced(execution_.effects);
    const Place base = base_of(subscript->getBase());
    unsequenced.end_operand();
    const NodeId index = integer(subscript->getIdx());
    recorder_.note_index(subscript->getIdx(), index);
    unsequenced.end_operand();
    return memory_.advance(base, index, types_.size(subscript->getType()));
  } else if (const auto* member = llvm::dyn_cast<clang::MemberExpr>(lvalue)) {
    execution_.reinterprets |= llvm::cast<clang::TagDecl>(member->getMemberDecl()->getDeclContext())->isUnion();
    return memory_.advance(base_of(member->getBase()),
                           types_.context().getFieldOffset(member->getMemberDecl()) / types_.context().getCharWidth());
  } else if (const auto* selection = llvm::dyn_cast<clang::ExtVectorElementExpr>(lvalue)) {
    return base_of(selection->getBase());
  } else if (pointer) {
    return memory_.pointee(evaluate(pointer));
  }
  return place_of_temporary(lvalue);
}

Place ExpressionEvaluator::place_of_temporary(const clang::Expr* expression) {
  Value value = evaluate(expression);
  const auto [entry, is_new] = object_numbers_.try_emplace(expression, memory_.objects().size());
  if (is_new) {
    const clang::QualType type = expression->getType();
    const std::optional<uint32_t> listed = catalog_.variable_of_temporary(expression);
    memory_.add_object({.target = listed ? SummaryAccess::Target::variable : SummaryAccess::Target::unknown,
                        .index = listed.value_or(0),
                        .alignment = describe_type(type, types_.context()).alignment,
                        .size = types_.size(type),
                        .is_private = true,
                        .is_exposed = true,
                        .is_unstable = execution_.unstable.contains(expression)});
  }
  memory_.create(entry->second, std::move(value));
  return memory_.start_of(entry->second);
}

}  // namespace clvet::compiler
