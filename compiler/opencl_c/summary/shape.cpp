#include "compiler/opencl_c/summary/shape.hpp"

#include "compiler/opencl_c/catalog/describe.hpp"

namespace clvet::compiler {
namespace {

void walk_scalars(clang::QualType type, const clang::ASTContext& context, uint64_t offset, size_t& remaining,
                  llvm::function_ref<void(const Shape&, uint64_t)> visit) {
  if (const auto* array = context.getAsConstantArrayType(type)) {
    const uint64_t stride = size_of(array->getElementType(), context);
    const uint64_t count = std::min<uint64_t>(array->getSize().getZExtValue(), remaining);
    for (uint64_t i = 0; i < count && remaining > 0; ++i) {
      walk_scalars(array->getElementType(), context, offset + i * stride, remaining, visit);
    }
  } else if (const clang::RecordDecl* record = type->getAsRecordDecl()) {
    for (const clang::FieldDecl* field : record->fields()) {
      const uint64_t start = offset + context.getFieldOffset(field) / context.getCharWidth();
      if (!field->isBitField()) walk_scalars(field->getType(), context, start, remaining, visit);
      if (record->isUnion()) break;
    }
  } else if (const Shape shape = shape_of(type, context); shape.kind != Shape::Kind::other) {
    for (uint32_t lane = 0; lane < shape.lanes && remaining > 0; ++lane, --remaining) {
      visit(shape, offset + lane * shape.lane_size);
    }
  }
}

}  // namespace

Scalar Shape::scalar(NodeId number) const {
  if (is_floating()) return {.kind = Scalar::Kind::whole_float, .size = lane_size, .number = number};
  return {.kind = Scalar::Kind::integer, .type = type, .size = lane_size, .number = number};
}

Shape shape_of(clang::QualType type, const clang::ASTContext& context) {
  Shape shape;
  if (const auto* vector = type->getAs<clang::VectorType>()) {
    shape.lanes = vector->getNumElements();
    shape.is_vector = true;
    type = vector->getElementType();
  }
  if (type->isPointerType() || type->isImageType()) {
    shape.kind = Shape::Kind::pointer;
  } else if (type->isSamplerT()) {
    shape.kind = Shape::Kind::integer;
    shape.type = {32, false};
  } else if (type->isIntegerType() && !type->isBitIntType() && context.getIntWidth(type) <= 64) {
    shape.kind = Shape::Kind::integer;
    shape.type = {static_cast<uint8_t>(context.getIntWidth(type)), type->isSignedIntegerOrEnumerationType()};
  } else if (type->isRealFloatingType() && context.getTypeSize(type) <= 64) {
    shape.kind = Shape::Kind::floating;
    shape.type = {static_cast<uint8_t>(llvm::APFloat::semanticsPrecision(context.getFloatTypeSemantics(type)) + 1),
                  true};
  } else {
    return {};
  }
  shape.lane_size = static_cast<uint8_t>(size_of(type, context));
  return shape;
}

void each_scalar(clang::QualType type, const clang::ASTContext& context, size_t limit,
                 llvm::function_ref<void(const Shape&, uint64_t)> visit) {
  walk_scalars(type, context, 0, limit, visit);
}

}  // namespace clvet::compiler
