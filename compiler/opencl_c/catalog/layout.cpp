#include "compiler/opencl_c/catalog/layout.hpp"

#include "compiler/opencl_c/catalog/describe.hpp"

namespace clvet::compiler {
namespace {

void add_members(const clang::RecordDecl& record, const std::string& prefix, uint64_t start,
                 const clang::ASTContext& context, std::vector<Member>& members) {
  for (const clang::FieldDecl* field : record.fields()) {
    if (members.size() == StructLayout::kMostMembers) return;
    const std::string name = prefix + field->getNameAsString();
    const uint64_t offset = start + context.getFieldOffset(field) / context.getCharWidth();
    const clang::QualType type = field->getType();
    if (const clang::RecordDecl* inner = type->getAsRecordDecl(); inner && !inner->isUnion()) {
      add_members(*inner, field->isAnonymousStructOrUnion() ? prefix : name + ".", offset, context, members);
      continue;
    }
    const TypeInfo whole = describe_type(type, context);
    const TypeInfo element = describe_type(context.getBaseElementType(type), context);
    if (whole.size > 0) members.push_back({name, whole.name, offset, whole.size, element.number, element.lane_size});
  }
}

bool ends_in_open_array(clang::QualType type, const clang::ASTContext& context) {
  if (const clang::ConstantArrayType* array = context.getAsConstantArrayType(type)) return array->getSize().ule(1);
  const clang::RecordDecl* record = type->getAsRecordDecl();
  if (!record || record->isUnion()) return type->isIncompleteArrayType();
  const clang::FieldDecl* last = nullptr;
  for (const clang::FieldDecl* field : record->fields()) last = field;
  return last && !last->getName().contains_insensitive("pad") && ends_in_open_array(last->getType(), context);
}

}  // namespace

StructLayout describe_layout(clang::QualType type, const clang::ASTContext& context) {
  const TypeInfo described = describe_type(type, context);
  StructLayout layout{.name = described.name, .size = described.size};
  const clang::RecordDecl* record = described.size > 0 ? type->getAsRecordDecl() : nullptr;
  if (record && !record->isUnion()) add_members(*record->getDefinition(), "", 0, context, layout.members);
  layout.is_open = record && ends_in_open_array(type, context);
  if (const auto* vector = type->getAs<clang::VectorType>(); vector && vector->getNumElements() == 3) {
    const TypeInfo lane = describe_type(vector->getElementType(), context);
    for (const char* name : {"x", "y", "z"}) {
      layout.members.push_back(
          {name, lane.name, layout.members.size() * lane.size, lane.size, lane.number, lane.lane_size});
    }
  }
  return layout.members.empty() ? StructLayout() : layout;
}

}  // namespace clvet::compiler
