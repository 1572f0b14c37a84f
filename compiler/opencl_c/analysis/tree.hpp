// Answers small questions about Clang's tree, and spells types for a twin.
#pragma once

#include <clang/AST/ASTContext.h>
#include <clang/AST/Expr.h>
#include <llvm/ADT/STLFunctionalExtras.h>

#include <string>

#include "common/kernel/kernel_info.hpp"

namespace clvet::compiler {

/// Gives the children that can run: none of sizeof, and only the chosen one of _Generic.
llvm::SmallVector<const clang::Stmt*, 4> evaluated_children(const clang::Stmt* node);

/// Says whether the node or any evaluated node below it passes the test.
bool any_node(const clang::Stmt* node, llvm::function_ref<bool(const clang::Stmt*)> test);
void for_each_node(const clang::Stmt* node, llvm::function_ref<void(const clang::Stmt*)> visit);

/// Gives null for anything but a loop.
const clang::Stmt* loop_body(const clang::Stmt* node);
/// Gives null for anything but a loop that has a condition.
const clang::Expr* loop_condition(const clang::Stmt* node);

/// Gives null unless the expression is just the name of a variable.
const clang::VarDecl* variable_named(const clang::Expr* expression);
/// Gives the variable that the node itself assigns to, wholly or in part.
const clang::VarDecl* variable_changed_by(const clang::Stmt* node);

/// Gives the target of a compound assignment or an increment, and null for any other node.
const clang::Expr* lvalue_updated_by(const clang::Stmt& node);

/// Gives the variable that a value initialises, if `statement` declares it.
const clang::VarDecl* variable_initialized_by(const clang::Expr& value, const clang::Stmt* statement);

/// Gives null for a variable whose initialiser must stay a constant expression, and for one that has none.
const clang::Expr* run_time_initializer(const clang::VarDecl& variable);

/// Gives the lvalue whose value the expression is, or null if the expression is not a load.
const clang::Expr* lvalue_loaded_by(const clang::Stmt& node);

/// An array or a structure with a constant member cannot be assigned.
bool is_assignable(clang::QualType type);

/// Takes off the implicit conversions from one pointer type to another.
const clang::Expr* pointer_as_written(const clang::Expr* pointer);

/// Gives a keyword such as "__global", and nothing for the generic space, which not every driver has a keyword for.
const char* space_keyword(AddressSpace space);

/// Spells the type of an expression without its qualifiers and its address space. An array gives a pointer.
std::string unqualified_type_of(const std::string& expression);

/// Gives the name of a scalar or vector type, such as "uint4", and nothing for any other type.
std::string number_type_name(clang::QualType type, const clang::ASTContext& context);

}  // namespace clvet::compiler
