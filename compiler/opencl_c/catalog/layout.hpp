// Lists the members of a parameter's type, for comparison with the host's and for showing values.
#pragma once

#include <clang/AST/ASTContext.h>

#include "common/kernel/struct_layout.hpp"

namespace clvet::compiler {

/// The layout has no members unless the type is a struct or a vector of three.
StructLayout describe_layout(clang::QualType type, const clang::ASTContext& context);

}  // namespace clvet::compiler
