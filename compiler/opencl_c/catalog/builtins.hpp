// Describes how OpenCL C's built-in functions touch memory.
#pragma once

#include <clang/AST/ASTContext.h>
#include <clang/AST/Expr.h>

#include <optional>
#include <string>
#include <vector>

#include "common/kernel/kernel_info.hpp"
#include "compiler/opencl_c/catalog/catalog.hpp"

namespace clvet::compiler {

enum class Direction : uint8_t { read, write, both };

struct BuiltinAccess {
  SiteNode node;
  AccessSite site;
};

/// Gives the name of the called function, which is empty for a call to a block.
std::string callee_name(const clang::CallExpr& call);

/// Gives the name of the called built-in. It is empty for a function that the user declared, whatever its name.
std::string builtin_name(const clang::CallExpr& call);

/// Says whether all work-items of a group must make the call, or none.
bool is_group_function(const clang::CallExpr& call);
bool is_barrier(const clang::CallExpr& call);
bool is_async_copy(const clang::CallExpr& call);

/// Gives nothing for a function of the user, and for a built-in that can name memory and whose effect is not known.
std::optional<std::vector<BuiltinAccess>> accesses_of_builtin(const clang::CallExpr& call,
                                                              const clang::ASTContext& context);

}  // namespace clvet::compiler
