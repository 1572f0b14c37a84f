// Turns Clang's types and positions into the plain data of kernel_info.hpp.
#pragma once

#include <clang/AST/ASTContext.h>
#include <clang/AST/Decl.h>

#include "common/kernel/kernel_info.hpp"

namespace clvet::compiler {

/// Gives the space that an object of this type lives in.
AddressSpace space_of(clang::QualType type);
/// Gives bytes, and 0 for void and incomplete types.
uint64_t size_of(clang::QualType type, const clang::ASTContext& context);
TypeInfo describe_type(clang::QualType type, const clang::ASTContext& context);
SourceSpan describe_span(clang::SourceRange range, const clang::ASTContext& context);
Parameter describe_parameter(const clang::ParmVarDecl& parameter);
ImageType image_type_of(clang::QualType type);

}  // namespace clvet::compiler
