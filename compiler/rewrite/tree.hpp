// Small questions about Clang's tree, and the spelling of types in a twin.
#pragma once

#include <clang/AST/ASTContext.h>
#include <clang/AST/Expr.h>
#include <llvm/ADT/STLFunctionalExtras.h>

#include <string>

#include "common/kernel/kernel_info.hpp"

namespace clvet::compiler {

/// The children that can run: none of sizeof, and only the chosen one of _Generic.
llvm::SmallVector<const clang::Stmt*, 4> evaluated_children(const clang::Stmt* node);

/// Whether the node or any evaluated node below it passes the test.
bool any_node(const clang::Stmt* node, llvm::function_ref<bool(const clang::Stmt*)> test);
void for_each_node(const clang::Stmt* node, llvm::function_ref<void(const clang::Stmt*)> visit);

/// The variable that a value initialises, if `statement` declares it.
const clang::VarDecl* variable_given(const clang::Expr& value, const clang::Stmt* statement);

/// Takes off the implicit conversions from one pointer type to another.
const clang::Expr* pointer_as_written(const clang::Expr* pointer);

/// Such as "__global"; empty for the generic space, which not every driver has a keyword for.
const char* space_keyword(AddressSpace space);

/// The name of a scalar or vector type, such as "uint4"; empty for any other type.
std::string number_type_name(clang::QualType type, const clang::ASTContext& context);

}  // namespace clvet::compiler
