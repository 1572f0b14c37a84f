#include "compiler/opencl_c/catalog/describe.hpp"

#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>

#include "compiler/opencl_c/catalog/layout.hpp"
#include "compiler/opencl_c/frontend/virtual_files.hpp"

namespace clvet::compiler {
namespace {

NumberKind number_kind_of(clang::QualType type) {
  if (type->isRealFloatingType()) return NumberKind::floating;
  if (type->isSignedIntegerOrEnumerationType()) return NumberKind::signed_integer;
  if (type->isUnsignedIntegerOrEnumerationType()) return NumberKind::unsigned_integer;
  return NumberKind::other;
}

std::string spell_type(clang::QualType type, const clang::ASTContext& context) {
  clang::PrintingPolicy policy = context.getPrintingPolicy();
  policy.AnonymousTagLocations = false;
  std::string name = type.getAsString(policy);
  // Clang spells out the address space that every variable has anyway.
  constexpr std::string_view kPrivate = "__private";
  for (size_t at = name.find(kPrivate); at != std::string::npos; at = name.find(kPrivate)) {
    name.erase(at, kPrivate.size() + 1);
  }
  return llvm::StringRef(name).trim().str();
}

// The image types have names such as "__read_only image2d_t".
std::string opaque_type_name(clang::QualType type) {
  return type.getCanonicalType().getUnqualifiedType().getAsString();
}

ImageAccess image_access_of(clang::QualType type) {
  if (const auto* pipe = type->getAs<clang::PipeType>()) {
    return pipe->isReadOnly() ? ImageAccess::read_only : ImageAccess::write_only;
  }
  const std::string name = opaque_type_name(type);
  if (name.starts_with("__write_only")) return ImageAccess::write_only;
  return name.starts_with("__read_write") ? ImageAccess::read_write : ImageAccess::read_only;
}

ParameterKind parameter_kind_of(clang::QualType type) {
  if (type->isImageType()) return ParameterKind::image;
  if (type->isSamplerT()) return ParameterKind::sampler;
  if (type->isPipeType()) return ParameterKind::pipe;
  if (type->isQueueT()) return ParameterKind::queue;
  return type->isPointerType() ? ParameterKind::pointer : ParameterKind::value;
}

// Text written whole as a macro's argument is the user's own; any other part of a macro stands for its whole use.
clang::CharSourceRange written_range(clang::SourceRange range, const clang::ASTContext& context) {
  const clang::SourceManager& sources = context.getSourceManager();
  const clang::CharSourceRange written =
      clang::Lexer::makeFileCharRange(clang::CharSourceRange::getTokenRange(range), sources, context.getLangOpts());
  if (written.isValid()) return written;
  return clang::Lexer::getAsCharRange(sources.getExpansionRange(range), sources, context.getLangOpts());
}

}  // namespace

AddressSpace space_of(clang::QualType type) {
  switch (type.getAddressSpace()) {
    case clang::LangAS::opencl_global:
    case clang::LangAS::opencl_global_device:
    case clang::LangAS::opencl_global_host:
      return AddressSpace::global;
    case clang::LangAS::opencl_constant:
      return AddressSpace::constant;
    case clang::LangAS::opencl_local:
      return AddressSpace::local;
    case clang::LangAS::opencl_generic:
      return AddressSpace::generic;
    default:
      break;
  }
  const clang::ArrayType* array = type->getAsArrayTypeUnsafe();
  return array ? space_of(array->getElementType()) : AddressSpace::private_;
}

uint64_t size_of(clang::QualType type, const clang::ASTContext& context) {
  if (type->isIncompleteType() || type->isFunctionType()) return 0;
  return context.getTypeSizeInChars(type).getQuantity();
}

TypeInfo describe_type(clang::QualType type, const clang::ASTContext& context) {
  TypeInfo info;
  info.name = spell_type(type.getUnqualifiedType(), context);
  info.size = size_of(type, context);
  if (info.size == 0) return info;
  info.alignment = context.getTypeAlignInChars(type).getQuantity();
  clang::QualType lane = type;
  if (const auto* atomic = lane->getAs<clang::AtomicType>()) lane = atomic->getValueType();
  if (const auto* vector = lane->getAs<clang::VectorType>()) lane = vector->getElementType();
  info.number = number_kind_of(lane);
  if (info.number != NumberKind::other) info.lane_size = size_of(lane, context);
  return info;
}

SourceSpan describe_span(clang::SourceRange range, const clang::ASTContext& context) {
  const clang::SourceManager& sources = context.getSourceManager();
  if (range.isInvalid()) return {};
  const clang::CharSourceRange written = written_range(range, context);
  if (written.isInvalid()) return {};
  const clang::SourceLocation begin = written.getBegin();
  const auto [file, offset] = sources.getDecomposedLoc(begin);
  const auto [end_file, end_offset] = sources.getDecomposedLoc(written.getEnd());

  SourceSpan span;
  span.file = shown_file_name(sources.getBufferName(begin));
  span.line = sources.getLineNumber(file, offset);
  span.column = sources.getColumnNumber(file, offset);
  if (const clang::PresumedLoc stated = sources.getPresumedLoc(begin);
      stated.isValid() && stated.getFileID().isInvalid()) {
    span.stated_file = stated.getFilename();
    span.stated_line = stated.getLine();
  }
  const llvm::StringRef text = sources.getBufferData(file);
  // No more of a line is read than could be quoted, or many statements on one line would take quadratic time.
  const auto rest_of_line = [&](size_t from) {
    return text.substr(from, SourceSpan::kLongestQuotedLine + 1).take_until([](char c) {
      return c == '\n' || c == '\r' || c == 0;
    });
  };
  span.length = rest_of_line(offset).size();
  if (end_file == file && end_offset >= offset) span.length = std::min<size_t>(span.length, end_offset - offset);
  const llvm::StringRef line = rest_of_line(offset - (span.column - 1));
  if (line.size() <= SourceSpan::kLongestQuotedLine) span.line_text = line.str();
  return span;
}

ImageType image_type_of(clang::QualType type) {
  if (!type->isImageType()) return ImageType::none;
  const std::string name = opaque_type_name(type);
  if (name.ends_with("image1d_t")) return ImageType::d1;
  if (name.ends_with("image1d_buffer_t")) return ImageType::d1_buffer;
  if (name.ends_with("image1d_array_t")) return ImageType::d1_array;
  if (name.ends_with("image2d_t") || name.ends_with("image2d_depth_t")) return ImageType::d2;
  if (name.ends_with("image2d_array_t") || name.ends_with("image2d_array_depth_t")) return ImageType::d2_array;
  return name.ends_with("image3d_t") ? ImageType::d3 : ImageType::other;
}

Parameter describe_parameter(const clang::ParmVarDecl& parameter) {
  const clang::ASTContext& context = parameter.getASTContext();
  const clang::QualType type = parameter.getType();
  Parameter described;
  described.name = parameter.getNameAsString();
  described.kind = parameter_kind_of(type);
  described.span = describe_span(parameter.getSourceRange(), context);
  described.declaration = spell_type(type, context);
  if (!described.declaration.ends_with('*')) described.declaration += ' ';
  described.declaration += described.name;

  if (described.kind == ParameterKind::pointer) {
    const clang::QualType pointee = type->getPointeeType();
    described.type = describe_type(pointee, context);
    described.layout = describe_layout(pointee, context);
    described.space = space_of(pointee);
    described.points_to_const = pointee.isConstQualified();
    described.is_restrict = type.isRestrictQualified();
    return described;
  }
  described.type = describe_type(type, context);
  described.layout = describe_layout(type, context);
  described.image = image_type_of(type);
  if (described.kind == ParameterKind::image || described.kind == ParameterKind::pipe) {
    described.access = image_access_of(type);
    described.space = AddressSpace::global;
  }
  return described;
}

}  // namespace clvet::compiler
