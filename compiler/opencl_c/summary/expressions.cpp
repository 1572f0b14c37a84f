#include <clang/AST/ExprCXX.h>

#include <cmath>

#include "compiler/opencl_c/catalog/describe.hpp"
#include "compiler/opencl_c/summary/executor.hpp"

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

Value Executor::evaluate(const clang::Expr* expression) {
  spend_step();
  expression = expression->IgnoreParens();
  if (names_storage(expression)) {
    const Place place = place_of(expression);
    record_lvalue(expression, place);
    Value value = read(expression, place);
    note_contents(expression, value);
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
  if (const auto* block = llvm::dyn_cast<clang::StmtExpr>(expression)) return execute_block(*block->getSubStmt());
  if (const auto* shared = llvm::dyn_cast<clang::OpaqueValueExpr>(expression)) return shared_operands_.lookup(shared);
  if (const auto* bits = llvm::dyn_cast<clang::AsTypeExpr>(expression)) {
    reinterprets_ = true;
    return as_type(evaluate(bits->getSrcExpr()), bits->getType());
  }
  if (const auto* held = llvm::dyn_cast<clang::MaterializeTemporaryExpr>(expression))
    return evaluate(held->getSubExpr());
  if (llvm::isa<clang::ShuffleVectorExpr, clang::ConvertVectorExpr>(expression)) {
    for (const clang::Stmt* part : expression->children()) execute(part);
    return as_type({}, expression->getType());
  }
  return evaluate_literal(expression);
}

Value Executor::evaluate_literal(const clang::Expr* expression) {
  const Shape type = shape(expression->getType());
  if (llvm::isa<clang::ImplicitValueInitExpr>(expression)) return zero(expression->getType());
  if (llvm::isa<clang::StringLiteral, clang::PredefinedExpr>(expression)) return {};
  if (const auto* literal = llvm::dyn_cast<clang::FloatingLiteral>(expression)) {
    // Within the range of a float, since an option can make the compiler read any literal as one.
    const double number = literal->getValueAsApproximateDouble();
    const bool is_whole = number == std::trunc(number) && number <= 1 << 24;
    return numbers_.build(type,
                          [&](uint32_t) { return is_whole ? graph_.constant(static_cast<int64_t>(number)) : kNoNode; });
  }
  clang::Expr::EvalResult result;
  if (!type.is_integer() || !expression->EvaluateAsInt(result, *context_)) {
    throw CannotSummarise(std::string("it holds a ") + expression->getStmtClassName());
  }
  const llvm::APSInt& number = result.Val.getInt();
  return {type.scalar(graph_.constant(number.isSigned() ? Wide{number.getSExtValue()} : Wide{number.getZExtValue()}))};
}

NodeId Executor::is_null(Place pointer) {
  const ObjectChoices choices = choices_of(graph_, pointer.object);
  if (choices.others) return graph_.opaque(kBoolean);
  NodeId has_no_base = Graph::kFalse;
  for (const uint32_t number : choices.known) {
    const MemoryObject& object = objects_[number];
    NodeId if_this = number == kNullObject ? Graph::kTrue : Graph::kFalse;
    if (object.target == SummaryAccess::Target::parameter) if_this = graph_.leaf(Op::is_null, kBoolean, object.index);
    has_no_base =
        graph_.either(has_no_base, graph_.both(graph_.equal(pointer.object, graph_.constant(number)), if_this));
  }
  // Compilers disagree on whether an offset from NULL is NULL.
  const NodeId at_base = graph_.equal(pointer.offset, Graph::kFalse);
  return graph_.both(has_no_base, graph_.either(at_base, graph_.opaque(kBoolean)));
}

NodeId Executor::is_true(const Operand& operand) {
  if (operand.shape.kind == Shape::Kind::pointer) return graph_.invert(is_null(pointee(operand.value)));
  return numbers_.is_nonzero(operand);
}

Value Executor::evaluate_cast(const clang::CastExpr& cast) {
  const clang::Expr* source = cast.getSubExpr();
  const Shape type = shape(cast.getType());
  switch (cast.getCastKind()) {
    case clang::CK_ArrayToPointerDecay:
      return pointer_to(place_of(source));
    case clang::CK_LValueToRValue:
    case clang::CK_NoOp:
    case clang::CK_AddressSpaceConversion:
      return evaluate(source);
    case clang::CK_BitCast:
      reinterprets_ |=
          cast.getType()->isPointerType() && space_of(cast.getType()->getPointeeType()) == AddressSpace::private_;
      return as_type(evaluate(source), cast.getType());
    case clang::CK_NullToPointer:
      return pointer_to(start_of(kNullObject));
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
      return numbers_.convert(operand(source), type, implicit && !implicit->isPartOfExplicitCast());
    }
    default:
      evaluate(source);
      return as_type({}, cast.getType());
  }
}

Value Executor::evaluate_unary(const clang::UnaryOperator& unary) {
  if (unary.isIncrementDecrementOp()) return evaluate_increment(unary);
  if (unary.getOpcode() == clang::UO_AddrOf) return pointer_to(place_of(unary.getSubExpr()));
  const Operand a = operand(unary.getSubExpr());
  const Shape type = shape(unary.getType());
  if (unary.getOpcode() == clang::UO_LNot && !type.is_vector) return {type.scalar(graph_.invert(is_true(a)))};
  return numbers_.unary(unary.getOpcode(), a, type);
}

Value Executor::evaluate_increment(const clang::UnaryOperator& unary) {
  const clang::Expr* target = unary.getSubExpr()->IgnoreParens();
  const Place place = place_of(target);
  record_lvalue(target, place);
  const Operand before{read(target, place), shape(target->getType())};
  Value after;
  if (target->getType()->isPointerType()) {
    const Wide stride = stride_of(target->getType());
    after = pointer_to(advance(pointee(before.value), Graph::kTrue, unary.isIncrementOp() ? stride : -stride));
  } else if (before.shape.type != kBoolean) {
    const Operand one{numbers_.build(before.shape, [](uint32_t) { return Graph::kTrue; }), before.shape};
    after = numbers_.binary(unary.isIncrementOp() ? clang::BO_Add : clang::BO_Sub, before, one, before.shape);
  }
  write(target, place, after);
  return unary.isPostfix() ? before.value : after;
}

Value Executor::evaluate_binary(const clang::BinaryOperator& binary) {
  if (binary.isAssignmentOp()) return evaluate_assignment(binary);
  const Shape type = shape(binary.getType());
  if (binary.isLogicalOp() && !type.is_vector) {
    const bool is_and = binary.getOpcode() == clang::BO_LAnd;
    const NodeId first = test(binary.getLHS());
    NodeId second = Graph::kFalse;
    branch(
        is_and ? first : graph_.invert(first), [&] { return second = test(binary.getRHS()), Value(); },
        [] { return Value(); });
    return {type.scalar(is_and ? graph_.both(first, second) : graph_.either(first, second))};
  }
  const Operand a = operand(binary.getLHS());
  const Operand b = operand(binary.getRHS());
  if (binary.isCommaOp()) return b.value;
  if (a.shape.kind == Shape::Kind::pointer || b.shape.kind == Shape::Kind::pointer)
    return evaluate_on_pointers(binary, a, b);
  return numbers_.binary(binary.getOpcode(), a, b, type);
}

Value Executor::evaluate_on_pointers(const clang::BinaryOperator& binary, const Operand& a, const Operand& b) {
  if (binary.getType()->isPointerType()) {
    const bool subtracts = binary.getOpcode() == clang::BO_Sub || binary.getOpcode() == clang::BO_SubAssign;
    const bool pointer_first = a.shape.kind == Shape::Kind::pointer;
    const Wide stride = stride_of(binary.getType());
    const Place base = pointee((pointer_first ? a : b).value);
    return pointer_to(advance(base, numbers_.number(pointer_first ? b : a), subtracts ? -stride : stride));
  }

  const Shape type = shape(binary.getType());
  const Place x = pointee(a.value);
  const Place y = pointee(b.value);
  const auto is_plain_null = [&](Place p) { return graph_.is(p.object, kNullObject) && p.offset == Graph::kFalse; };
  if (binary.isEqualityOp() && (is_plain_null(x) || is_plain_null(y))) {
    const NodeId null = is_null(is_plain_null(x) ? y : x);
    return {type.scalar(binary.getOpcode() == clang::BO_EQ ? null : graph_.invert(null))};
  }
  if (x.object != y.object) return as_type({}, binary.getType());
  if (binary.getOpcode() == clang::BO_Sub) {
    const NodeId bytes = graph_.binary(Op::subtract, x.offset, y.offset, kLong);
    return {type.scalar(
        graph_.binary(Op::divide, bytes, graph_.constant(stride_of(binary.getLHS()->getType())), type.type))};
  }
  const Shape offsets{.kind = Shape::Kind::integer, .type = kLong, .lane_size = 8};
  return numbers_.binary(binary.getOpcode(), {{offsets.scalar(x.offset)}, offsets},
                         {{offsets.scalar(y.offset)}, offsets}, type);
}

Value Executor::evaluate_assignment(const clang::BinaryOperator& assignment) {
  const clang::Expr* target = assignment.getLHS()->IgnoreParens();
  const Operand right = operand(assignment.getRHS());
  const bool copies =
      !assignment.isCompoundAssignmentOp() && !catalog_.sites_of(target).empty() && mark_as_copied(assignment.getRHS());
  const Place place = place_of(target);
  record_lvalue(target, place);
  Value value = right.value;
  if (const auto* compound = llvm::dyn_cast<clang::CompoundAssignOperator>(&assignment)) {
    const Operand before{read(target, place), shape(target->getType())};
    if (target->getType()->isPointerType()) {
      value = evaluate_on_pointers(assignment, before, right);
    } else {
      const Shape promoted = shape(compound->getComputationLHSType());
      const Shape computed = shape(compound->getComputationResultType());
      const Operand left{numbers_.convert(before, promoted), promoted};
      const auto op = clang::BinaryOperator::getOpForCompoundAssignment(compound->getOpcode());
      value = numbers_.convert({numbers_.binary(op, left, right, computed), computed}, before.shape);
    }
  }
  note_contents(target, value);
  if (copies) accesses_.back().access.only_copies = true;
  write(target, place, value);
  return value;
}

Value Executor::evaluate_conditional(const clang::AbstractConditionalOperator& conditional) {
  if (const auto* shortened = llvm::dyn_cast<clang::BinaryConditionalOperator>(&conditional)) {
    Value common = evaluate(shortened->getCommon());
    shared_operands_[shortened->getOpaqueValue()] = std::move(common);
  }
  const Operand condition = operand(conditional.getCond());
  if (condition.shape.is_vector) {
    const Operand if_set = operand(conditional.getTrueExpr());
    return numbers_.choose(condition, if_set, operand(conditional.getFalseExpr()), shape(conditional.getType()));
  }
  return branch(
      is_true(condition), [&] { return evaluate(conditional.getTrueExpr()); },
      [&] { return evaluate(conditional.getFalseExpr()); });
}

Value Executor::evaluate_list(const clang::InitListExpr& list) {
  const clang::QualType type = list.getType();
  if (list.isTransparent() || list.isStringLiteralInit()) return evaluate(list.getInit(0));
  Value value = zero(type);
  const auto put = [&](uint64_t offset, uint64_t bytes, const clang::Expr* part) {
    const Value contents = evaluate(part);
    if (value.size() < kMaxScalarsOfAList || offset < value.back().offset + value.back().size) {
      overwrite(value, offset, bytes, contents);
    }
  };

  if (const clang::RecordDecl* record = type->getAsRecordDecl()) {
    if (record->isUnion()) value.clear();
    unsigned next = 0;
    for (const clang::FieldDecl* field : record->fields()) {
      if (next == list.getNumInits() || (record->isUnion() && field != list.getInitializedFieldInUnion())) continue;
      put(context_->getFieldOffset(field) / context_->getCharWidth(), size(field->getType()), list.getInit(next++));
    }
    return value;
  }
  uint64_t offset = 0;
  for (const clang::Expr* part : list.inits()) {
    const Shape lanes = shape(part->getType());
    const uint64_t bytes = type->isVectorType() ? lanes.lanes * lanes.lane_size : size(part->getType());
    put(offset, bytes, part);
    offset += bytes;
  }
  return value;
}

}  // namespace clvet::compiler
