// Confines an obstacle to the function that holds it, so that the kernels which never call that function are checked.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "compiler/opencl_c/frontend/inquiry.hpp"
#include "compiler/opencl_c/frontend/token_stream.hpp"

namespace clang {
class ASTContext;
class FunctionDecl;
}  // namespace clang

namespace clvet::compiler {

/// Gives the reason for each function that could not be read.
using UnreadFunctions = std::map<const clang::FunctionDecl*, std::string>;

/// Empties the body of each function that holds an obstacle, and adds it to `unread`. Gives the first obstacle that
/// lies in no function's body, or null.
const Obstacle* set_aside_functions(clang::ASTContext& context, const TokenStream& stream,
                                    const std::vector<Obstacle>& obstacles, UnreadFunctions& unread);

}  // namespace clvet::compiler
